"""Finds the value that belongs to a secret's name, in code, configuration, commands, headers and prose."""

from __future__ import annotations

import re

from .literals import REACH, bare_end, block_scalar, line_after, line_before, opening_quote, string_end
from .names import AUTHORIZATION, COOKIE, CREDENTIAL, KEY, PASSWORD, TOKEN, grade_of, split_words
from .values import is_password_like, is_placeholder, is_random, is_secret

TYPE_CHECKING = False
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
_SCHEMES = ("basic", "bearer", "token", "bot", "digest", "negotiate", "ntlm", "apikey", "oauth")
_LINKS = frozenset(["is", "was", "to", "be", "now", "as", "=", ":", "-", "->", "→", "of"])
_CODE_WORDS = frozenset(
    [
        "str",
        "string",
        "bytes",
        "int",
        "bool",
        "boolean",
        "number",
        "any",
        "unknown",
        "object",
        "text",
        "char",
        "self",
        "this",
        "new",
        "await",
        "not",
        "lambda",
        "function",
        "async",
        "typeof",
        "yield",
        "value",
        "val",
        "data",
        "input",
        "result",
        "arg",
        "args",
        "option",
        "secretstr",
        "varchar",
        "pass",
        "p",
    ]
)
_PROSE_WORDS = frozenset(
    [
        "a",
        "an",
        "the",
        "to",
        "of",
        "for",
        "is",
        "are",
        "if",
        "in",
        "and",
        "or",
        "with",
        "that",
        "when",
        "from",
        "as",
        "be",
        "it",
        "by",
        "on",
        "not",
        "will",
        "can",
        "used",
        "password",
        "flag",
        "option",
        "argument",
        "parameter",
        "switch",
        "instead",
    ]
)
_KEY_QUALIFIERS = ("api ", "secret ", "access ", "private ", "license ", "auth ", "encryption ")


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
        # OPENAI_KEY, "api key" and ?key= say more than a variable called key does.
        if grade == KEY and (
            (self.name.isupper() and "_" in self.name)
            or self.before.lower().endswith((*_KEY_QUALIFIERS, "?", "&"))
        ):
            grade = TOKEN
        self.grade = grade

    def secret(self) -> Span | None:
        rest = self.after.lstrip("\\\"'`*").lstrip("])").lstrip(" \t")
        position = self.end + len(self.after) - len(rest)
        is_quoted = self.after.startswith(('"', "'", "\\"))
        if self.before.endswith("${") and rest.startswith((":-", ":=", ":")) and rest[1:2] != "?":
            return self._literal(position + (2 if rest[1:2] in "-=" else 1))
        if rest.startswith(_OPERATORS) and not rest.startswith("::"):
            operator = next(operator for operator in _OPERATORS if rest.startswith(operator))
            return self._assigned(operator, self._skip_spaces(position + len(operator)))
        if rest.startswith(">") and "<" in self.before and not self.before.endswith("/"):
            value, tag, _ = rest[1:].partition("</")
            is_text = tag and "<" not in value.removeprefix("<![CDATA[")
            return self._judged(position + 1, position + 1 + len(value)) if is_text else None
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
                block = block_scalar(self.text, self.start, position + len(rest))
                return block and self._judged(*block, first_line=True)
            if span := self._after_type(rest, position):
                return span
        for wrapper in _WRAPPERS:
            if rest.startswith(wrapper):
                return self._string(position + len(wrapper))
        if opening_quote(self.text, position)[0] or operator not in ("=", ":", ":=", "?="):
            return self._string(position)
        if self.grade in (AUTHORIZATION, COOKIE):
            return self._bare_header(position)
        return self._bare(operator, position)

    def _after_type(self, rest: str, position: int) -> Span | None:
        """`password: str = "…"` and `var password string = "…"`."""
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
        position += len(ahead) - len(ahead.lstrip())
        line = line_after(self.text, position)
        if opening_quote(self.text, position)[0]:
            is_whole_line = line.rstrip(",;").endswith(line[0]) and line.count(line[0]) == 2
            return self._string(position) if is_whole_line else None
        return self._spoken(position) if line.replace("-", "").replace("_", "").isalnum() else None

    def _argument(self, position: int) -> Span | None:
        """`getenv("NAME", "…")`, `setHeader("Name", "…")` and `["--name", "…"]`."""
        call = self.before.rstrip("\\\"'").lower()
        if self.text.startswith("default=", position):
            return self._string(position + len("default="))
        if self.name.startswith("--"):
            span = self._string(position)
            return span if span and self.text[span[0]] != "-" else None
        verbs = ("get", "env", "set", "put", "add", "define", "header", "fetch", "config")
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
        """ "The password is …", "the token for staging: …", "log in with password …"."""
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
                return self._spoken(position) if is_linked and len(word) >= 20 else None
            is_linked = is_link and word != "of"
            position += len(word) + 1
        return None

    def _spoken(self, position: int) -> Span | None:
        """A value in prose, where only its looks tell it from the next word."""
        quote, start = opening_quote(self.text, position)
        end = string_end(self.text, start, quote) if quote else self._bare_end(start)
        value = self.text[start:end]
        if self.grade == PASSWORD:
            is_linked = position > self.end + 1
            likely = is_password_like(value) or (
                is_linked and (quote in ('"', "'", "“") or (value.isdigit() and len(value) > 3))
            )
        else:
            likely = self.grade == CREDENTIAL and len(value) >= 8 and is_password_like(value)
        if not (likely or is_random(value)) or (not quote and _is_expression(value)):
            return None
        return self._judged(start, end) if quote else self._judged_bare(start, end)

    def _literal(self, position: int) -> Span | None:
        """A value, quoted or not, where it cannot be code."""
        if opening_quote(self.text, position)[0]:
            return self._string(position)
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
        if not value or value[0] in "[({" or value.lower() in _CODE_WORDS:
            return None
        following = line_after(self.text, end).partition(" #")[0]
        is_tight = operator == "=" and start == self.end + 1
        is_setting = is_tight and (
            (self.name.isupper() and not following.startswith((",", ")")))
            or self.name.startswith("-")
            or self.before.endswith(("?", "&", ";"))
        )
        if _is_expression(value) and not (is_setting and "(" not in value and "[" not in value):
            return None
        if is_setting:
            is_reference = value.isupper() and grade_of(value)
            return None if is_reference else self._judged_bare(start, end)
        if value.replace("_", "").isalnum() and _refers_to_secret(value, self.name):
            return None
        if is_random(value) or is_password_like(value) or (value.isdigit() and len(value) > 3):
            return self._judged_bare(start, end)
        return self._plain_words(operator, start, end, following)

    def _plain_words(self, operator: str, start: int, end: int, following: str) -> Span | None:
        """A value like `changeit`, which is a variable in code, a word in prose and a secret in a setting."""
        value = self.text[start:end]
        lead = self.before.lstrip("+-#> \t")
        if self.grade not in (PASSWORD, CREDENTIAL) or len(value) < 3 or value.lower() in _PROSE_WORDS:
            return None
        if lead.endswith(("self.", "this.", "(", "const ", "let ", "var ", "$", "@", ":param ")):
            return None
        if following.startswith((",", ")", ";", ":", "]", ".")) or value.isdigit():
            return None
        if value.isidentifier() and "_" in value and operator == "=":
            return None
        if not following or following[0] in "\\\"'`&" or self.text[self.end : start] == "=":
            return self._judged(start, end)
        words = following.split()
        if not lead and self.grade == PASSWORD and value.islower() and "".join(words).isalnum():
            is_passphrase = _PROSE_WORDS.isdisjoint(words)
            return self._judged(start, end + len(following)) if is_passphrase else None
        return None

    def _bare_header(self, start: int) -> Span | None:
        if self.text[self.end] != ":" and not self.name.isupper():
            return self._judged_bare(start, self._bare_end(start))
        enclosing = self.before[-1:] if self.before.endswith(("'", '"', "`")) else ""
        is_escaped = self.before.endswith("\\" + enclosing)
        stop = rf"[\r\n]|\\[rn]|{'.' * is_escaped}{enclosing}" if enclosing else r"[\r\n]|\\[rn]"
        if not self._header(start, start + len(line_after(self.text, start))):
            return None
        match = re.compile(stop).search(self.text, start)
        return self._header(start, match.start() if match else len(self.text))

    def _header(self, start: int, end: int) -> Span | None:
        """The secret part of an Authorization or Cookie header's value."""
        value = self.text[start:end]
        first, _, rest = value.partition(" ")
        if self.grade == COOKIE and "=" in first.rstrip("="):
            name, _, content = first.partition("=")
            is_cookie = not any(mark in name for mark in "([{") and not is_placeholder(content.rstrip(";"))
            return (start, end) if is_cookie else None
        has_scheme = bool(rest) and first.replace("-", "").isalnum() and not is_random(first)
        if has_scheme:
            start += len(first) + 1
        credential = self.text[start:end].partition(" ")[0].rstrip("\"'`,;.)\\")
        if has_scheme and "=" in credential.rstrip("="):
            return start, end
        if is_placeholder(credential) or _is_expression(credential):
            return None
        is_known = has_scheme and first.lower() in _SCHEMES and credential.lower() not in _PROSE_WORDS
        if (is_known and credential.lower() not in ("token", "header", "auth")) or is_secret(
            credential, TOKEN
        ):
            return start, start + len(credential)
        return None

    def _judged(self, start: int, end: int, first_line: bool = False) -> Span | None:
        if self.grade in (AUTHORIZATION, COOKIE):
            return self._header(start, end)
        value = self.text[start:end].strip()
        if first_line:
            value = value.partition("\n")[0].rstrip()
        if self.name.lower().endswith(("auth", "token")) and value.lower().startswith(("bearer ", "basic ")):
            return self._header(start, end)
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


def _is_expression(value: str) -> bool:
    """Whether it begins as a call, subscript, attribute, path or generic type does."""
    match = re.match(r"[&*!@$-]*[A-Za-z_][\w$]*(!?\(|[\[<]|::|->|[?!]?\.[A-Za-z_#])", value)
    return match is not None and not (match[1][0] == "." and "(" not in value and is_random(value))


def _refers_to_secret(value: str, name: str) -> bool:
    """Whether it is another variable that holds the secret, as in `api_key=key` or `password=new_password`."""
    words = split_words(value)
    if name.isupper() and value.islower():
        return False
    if len(words) == 1:
        return words[0] in (*split_words(name), "pw", "pwd", "passwd", "key", "token")
    return not any(map(str.isdigit, value.rstrip("12"))) and any(map(grade_of, words))
