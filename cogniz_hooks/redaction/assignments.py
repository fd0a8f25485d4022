"""Finds the value that belongs to a secret's name, in code, configuration, commands, headers and prose."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .headers import header_secret, unquoted_header_secret
from .literals import REACH, bare_end, block_lines, line_after, line_before, opening_quote, string_end
from .names import AUTHORIZATION, COOKIE, CREDENTIAL, PASSWORD, grade_of, split_words
from .text import word_set
from .values import is_expression, is_generated, is_password_like, is_random, is_secret

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .text import Span

_OPERATORS = ("===", "!==", "||=", "??=", ":=", "=>", "==", "!=", "?=", "<-", "||", "??", "or ", "=", ":")
_WRAPPERS = (
    "SecretStr(",
    "Secret(",
    "Field(default=",
    "Field(",
    "Some(",
    "String::from(",
    "[]byte(",
    "default=",
)
_PAIRED_VALUE = r"""[\\"']{0,4},?(?:\s|\\n|\n[+-]){1,99}?[\\"']{0,4}(?:[vV]alue|default)[\\"']{0,4} *[:=] *"""
_ELEMENT_TEXT = r">\s{0,99}(?:<!\[CDATA\[)?([^<\s](?:[^<]{0,4000}?[^<\s])??)(?:]]>)?\s{0,99}</"
_LINKS = word_set("is was to be now as = : - -> → of")
_CODE_WORDS = word_set(
    "str string bytes int bool boolean number any unknown object text char self this new await not lambda "
    "function async typeof yield value val data input result arg args option secretstr varchar"
)
_PROSE_WORDS = word_set(
    "a an the to of for is are if in and or with that when from as be it by on not will can used password "
    "flag option argument parameter switch instead required optional options flags requires takes was "
    "has via must should"
)


def assigned_secrets(text: str, names: list[tuple[int, int, str]]) -> Iterator[Span]:
    covered = 0
    for start, end, grade in names:
        if start >= covered and (span := _Name(text, start, end, grade).secret()):
            covered = span[1]
            yield span


class _Name:
    """One occurrence of a secret's name, with its surroundings."""

    def __init__(self, text: str, start: int, end: int, grade: str) -> None:
        self.text, self.start, self.end = text, start, end
        self.name = text[start:end]
        self.before = line_before(text, start)
        self.after = line_after(text, end)
        self.grade = grade

    def secret(self) -> Span | None:
        is_quoted = self.after.startswith(('"', "'", "\\"))
        rest = self.after.lstrip("\\\"'`*").lstrip("])" if is_quoted else "]").lstrip(" \t")
        position = self.end + len(self.after) - len(rest)
        if self.before.endswith("${") and rest.startswith((":-", ":=", ":")) and rest[1:2] != "?":
            return self._literal(position + (2 if rest[1:2] in "-=" else 1))
        if rest.startswith(_OPERATORS) and not rest.startswith("::"):
            if self.before.endswith(('? "', "? '")):
                return None  # One arm of `a ? "password" : "text"`.
            operator = next(operator for operator in _OPERATORS if rest.startswith(operator))
            if self.name.isupper() and self.after.startswith("==") and self.after[2:3].isalnum():
                operator = "="
            return self._assigned(operator, self._skip_spaces(position + len(operator)))
        if rest.startswith(">") and "<" in self.before and not self.before.endswith("/"):
            element = re.compile(_ELEMENT_TEXT).match(self.text, position)
            return element and self._judged(*element.span(1))
        if self.before.rstrip("\\\"' :=").lower().endswith(("name", "key", "variable")) and (
            pair := re.compile(_PAIRED_VALUE).match(self.text, self.end)
        ):
            return self._literal(pair.end())
        if is_quoted and rest.startswith(","):
            return self._argument(self._skip_spaces(position + 1))
        if rest.startswith("(") and self.name.lower().startswith(("set", "with")):
            return self._string(position + 1)
        if self.after.startswith((" ", "\t", "` ")):
            return self._after_space(rest, position)
        return None

    def _assigned(self, operator: str, position: int) -> Span | None:
        rest = line_after(self.text, position)
        if rest in ("", "(", "\\", "["):
            return self._on_next_line(position + len(rest))
        if operator == ":":
            if rest.startswith(("|", ">")) and not rest.partition("#")[0].strip("|>+-123456789 "):
                return self._block(position + len(rest))
            if span := self._after_type(rest, position):
                return span
        elif operator == "=" and self.before.endswith(", ") and self.after.startswith(" = "):
            # In `user, password = "…", "…"` the secret is the second value.
            _, comma, second = rest.partition(", ")
            if comma and (span := self._string(position + len(rest) - len(second))):
                return span
        for wrapper in _WRAPPERS:
            if rest.startswith(wrapper):
                return self._string(position + len(wrapper))
        if opening_quote(self.text, position)[0] or operator not in ("=", ":", ":=", "?="):
            return self._string(position)
        if self.grade in (AUTHORIZATION, COOKIE):
            if operator == ":" or self.name.isupper():
                return unquoted_header_secret(self.text, position, self.before, self.grade)
            return self._literal(position)
        return self._bare(operator, position)

    def _block(self, position: int) -> Span | None:
        lines = block_lines(self.text, len(self.before), position)
        first = next(lines, None)
        return (first[0], max([first, *lines])[1]) if first and self._judged(*first) else None

    def _after_type(self, rest: str, position: int) -> Span | None:
        """`password: str = "…"`."""
        annotation, equals, _ = rest.partition("=")
        outside_brackets = annotation.partition("[")[0]
        if equals and not any(mark in outside_brackets for mark in ",()\"'") and len(annotation) < 60:
            value = self._skip_spaces(position + len(annotation) + 1)
            wrapper = next((wrapper for wrapper in _WRAPPERS if self.text.startswith(wrapper, value)), "")
            if annotation.endswith(" ") or annotation in _CODE_WORDS:
                return self._string(value + len(wrapper))
        return None

    def _on_next_line(self, position: int) -> Span | None:
        ahead = self.text[position : position + REACH]
        position += len(ahead) - len(ahead.replace("\\n", "  ").lstrip())
        line = line_after(self.text, position)
        quote, _ = opening_quote(self.text, position)
        if quote:
            # A string with more after it is the first entry of a mapping or an expression.
            span = self._string(position)
            return None if not span or line_after(self.text, span[1] + len(quote)).strip(",;)") else span
        return self._spoken(position) if line.replace("-", "").replace("_", "").isalnum() else None

    def _argument(self, position: int) -> Span | None:
        """`getenv("NAME", "…")`, `setHeader("Name", "…")` and `["--name", "…"]`."""
        call = self.before.rstrip("\\\"'#").rstrip().lower()
        if self.text.startswith("default=", position):
            return self._string(position + len("default="))
        if self.name.startswith("--"):
            span = self._string(position)
            return span if span and self.text[span[0]] != "-" else None
        verbs = ("get", "env", "set", "put", "add", "define", "header", "fetch", "config", "fill")
        if call.endswith("(") and any(verb in call[-20:] for verb in verbs):
            return self._string(position)
        return self._string(position) if self.grade == AUTHORIZATION else None

    def _after_space(self, rest: str, position: int) -> Span | None:
        is_flag = self.name.startswith("--") or (self.name.startswith("-") and self.name.endswith("pass"))
        if is_flag or self.before.lstrip("+- \t") in ("ENV ", "#define ", "setenv ", "set -x ", "setx "):
            word = rest.partition(" ")[0].rstrip(".,;:)]")
            is_metavariable = word.isupper() and word.replace("_", "").isalpha()
            if word.startswith(("-", "[", "(")) or word in _PROSE_WORDS or is_metavariable:
                return None
            return self._literal(position)
        if self.name.lower() == "password" and rest.startswith("'"):
            statement = self.before.lower()
            if self.name.isupper() or any(word in statement for word in ("user ", "role ", "with ")):
                return self._string(position)
        if rest.startswith("string = "):
            return self._string(position + len("string = "))
        return self._in_sentence(rest, position)

    def _in_sentence(self, rest: str, position: int) -> Span | None:
        """As people type it: `the password is …`, `the token for staging: …`, `with password …`."""
        words = rest.split(" ", 7)[:7]
        is_linked = True
        for word in words:
            is_link = word in _LINKS or word.endswith(":")
            if (
                is_linked
                and not is_link
                and not word.rstrip(".,").isalpha()
                and (span := self._spoken(position))
            ):
                return span
            if not is_link and (words[0] not in ("for", "of", "to", "on", "I", "we") or word.endswith(".")):
                return (
                    self._spoken(position)
                    if is_linked and (len(word) >= 20 or not word[1:].islower())
                    else None
                )
            is_linked = is_link and word != "of"
            position += len(word) + 1
        return None

    def _spoken(self, position: int) -> Span | None:
        """A value in prose, where only its looks tell it from the next word."""
        quote, start = opening_quote(self.text, position)
        end = string_end(self.text, start, quote) if quote else self._bare_end(start)
        value = self.text[start:end]
        is_linked = position > self.end + 1
        if self.grade == PASSWORD:
            likely = is_password_like(value) or (
                is_linked and (quote in ('"', "'", "“") or (value.isdigit() and len(value) > 3))
            )
        else:
            likely = (is_linked or self.grade == CREDENTIAL) and len(value) >= 8 and is_password_like(value)
        if not (likely or is_random(value)) or (not quote and is_expression(value)):
            return None
        return self._judged(start, end) if quote else self._judged_bare(start, end)

    def _literal(self, position: int) -> Span | None:
        """A value, quoted or not, where it cannot be code."""
        if opening_quote(self.text, position)[0]:
            return self._string(position)
        if self.text.startswith("{", position):
            return None
        return self._judged_bare(position, self._bare_end(position))

    def _string(self, position: int) -> Span | None:
        quote, start = opening_quote(self.text, position)
        if not quote:
            return None
        # In input("Password: ") the quote ends the string that the name is in.
        is_inside = (self.before + self.text[self.end : position]).count(quote) % 2
        if is_inside and self.text[start : start + 1] in " \t\r\n),;+.]}%:":
            return None
        end = string_end(self.text, start, quote)
        if self.text[position] in "fF`" and "{" in self.text[start:end]:
            return None
        return self._judged(start, end)

    def _bare(self, operator: str, start: int) -> Span | None:
        end = self._bare_end(start)
        value = self.text[start:end]
        if not value or (value[0] in "[({" and not is_generated(value)):
            return None
        following = line_after(self.text, end).partition(" #")[0].rstrip()
        is_tight = operator == "=" and start == self.end + 1
        is_setting = is_tight and (
            (self.name.isupper() and not following.startswith((",", ")")))
            or self.name.startswith("-")
            or self.before.endswith(("?", "&", ";"))
        )
        # An upper-case keyword argument or constant can look like a setting, but its brackets close.
        is_call = ("(" in value or "[" in value) and (
            ")" in following or "]" in value + following or ")" in value
        )
        if is_expression(value) and (is_call or not is_setting):
            return None
        if is_setting:
            is_reference = value.isupper() and grade_of(value)
            return None if is_reference else self._judged_bare(start, end)
        if value.lower() in _CODE_WORDS:
            return None
        # A snake_case value with no comma after it is YAML, not a variable in JavaScript.
        is_yaml = (
            operator == ":" and not following and "_" in value and value.islower() and value != self.name
        )
        if value.replace("_", "").isalnum() and _refers_to_secret(value, self.name) and not is_yaml:
            return None
        is_variable = operator == "=" and not is_tight and value.isidentifier()
        if is_variable and self.grade not in (PASSWORD, CREDENTIAL) and not is_random(value):
            return None
        # Several words under a key of YAML. Prose after a colon is longer, or has its small words.
        words = [value, *following.split()]
        is_a_key = operator == ":" and self.grade == PASSWORD and not self.before.lstrip("+- \t")
        is_phrase = 1 < len(words) < 6 and "".join(words).isalnum() and _PROSE_WORDS.isdisjoint(words)
        has_digits = any(map(str.isdigit, "".join(words)))
        if is_a_key and is_phrase and has_digits and following.startswith(" ") and self.name.islower():
            return self._judged(start, end + len(following))
        if is_random(value) or is_password_like(value) or (value.isdigit() and len(value) > 3):
            return self._judged_bare(start, end)
        return self._plain_words(operator, start, end, following)

    def _plain_words(self, operator: str, start: int, end: int, following: str) -> Span | None:
        """A value like `changeit`: a variable in code, a word in prose, a secret in a setting."""
        value = self.text[start:end]
        lead = self.before.lstrip("+-#> \t")
        if self.grade not in (PASSWORD, CREDENTIAL) or len(value) < 3 or value.lower() in _PROSE_WORDS:
            return None
        if lead.endswith(("self.", "this.", "(", "const ", "let ", "var ", "$", "@", ":param ")):
            return None
        if following.startswith((",", ")", ";", ":", "]", ".")) or value.isdigit():
            return None
        separator = self.text[self.end : start]
        if (separator == " = " and self.before.lstrip("+-")) or (separator == ":" and lead):
            return None
        if value.isidentifier() and "_" in value and operator == "=":
            return None
        if not following or following[0] in "\\\"'`&" or separator == "=":
            return self._judged(start, end)
        words = following.split()
        if not lead and self.grade == PASSWORD and value.islower() and "".join(words).isalnum():
            is_passphrase = _PROSE_WORDS.isdisjoint(words)
            return self._judged(start, end + len(following)) if is_passphrase else None
        return None

    def _judged(self, start: int, end: int) -> Span | None:
        value = self.text[start:end].strip()
        if self.grade in (AUTHORIZATION, COOKIE) or value.startswith(("Bearer ", "Basic ")):
            return header_secret(self.text, start, end, self.grade)
        return (start, end) if is_secret(value, self.grade) else None

    def _judged_bare(self, start: int, end: int) -> Span | None:
        """Judge a bare value by its beginning, and only then read to its end."""
        span = self._judged(start, end)
        return span and (span[0], max(span[1], bare_end(self.text, start, len(self.text))))

    def _bare_end(self, start: int) -> int:
        return bare_end(self.text, start, start + REACH)

    def _skip_spaces(self, position: int) -> int:
        ahead = self.text[position : position + REACH]
        spaces = len(ahead) - len(ahead.removeprefix("** ").lstrip(" \t"))
        return position + spaces


def _refers_to_secret(value: str, name: str) -> bool:
    """Whether it is a variable that holds the secret, as in `api_key=key` or `password=new_password`."""
    words = split_words(value)
    if value == name and not name.isupper():
        return True
    if name.isupper() and value.islower():
        return False
    if len(words) == 1:
        return words[0] in (*split_words(name), "pw", "pwd", "passwd", "key", "token")
    return not any(map(str.isdigit, value.rstrip("12"))) and any(map(grade_of, words))
