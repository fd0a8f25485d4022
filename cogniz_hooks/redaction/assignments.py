"""Finds the value that is given to a secret's name, in code, configuration, commands and headers."""

import re
from collections.abc import Iterator
from itertools import islice

from .literals import bare_end, block_lines, opening_quote, string_end
from .names import Grade, Name, grade_of, secret_names, split_words
from .text import REACH, Span, line_after
from .values import (
    is_expression,
    is_generated,
    is_noise,
    is_placeholder,
    is_random,
    is_secret,
    may_be_password,
)

# What stands between a name and its value. Each is matched at the end of the name.
_OPERATOR = (
    r"""(?:[\\"'`*]{1,8}[\])]?|\])?[ \t]{0,99}"""
    r"([=!]==?(?![^\W_])|\|\|=?|\?\?=?|=>|[:?]?=|<-|or |:(?!:))(?:\*\* )?[ \t]{0,99}"
)
_TYPE = r"""(?:: ?[^=,()"'\[\n]{1,40}(?:\[[^=\n]{1,40})? =| string =|: ?str=) *"""
_WRAPPER = r"(?:(?:SecretStr|Secret|Field|Some|String::from|\[\]byte)\()?(?:default=)?"
_PAIRED_VALUE = r"""[\\"']{0,4},?(?:\s|\\n|\n[+-]){1,99}?[\\"']{0,4}(?:[vV]alue|default)[\\"']{0,4} *[:=] *"""
_NESTED_VALUE = r"""(?i)[\\"']{0,4}(?:default|value|defaultvalue)[\\"']{0,4} {0,40}[:=] *"""
_ELEMENT_TEXT = r"\W?>\s{0,99}(?:<!\[CDATA\[)?([^<\s](?:[^<]{0,4000}?[^<\s])??)(?:]]>)?\s{0,99}</"
_NEXT_ARGUMENT = r"""\\{0,4}["'], *"""
_SPOKEN = r"(?: (?:for|of|to|on|I|we)(?: \S{1,30}){1,4}?)?(?::| is| was| to| be| now| as| [=:→-]){1,4} | "
_LINK = rf"""(?:\\?["']?[ \t]{{0,9}}[:=]\s{{0,40}}|{_SPOKEN})"""
_WORD_AFTER = rf"""{_LINK}(?:\\?(?P<quote>["'`]))?(?P<word>[!-~]{{1,{REACH}}})"""
# The next field of a query or connection string, or the end of the string that all this stands in.
_END_OF_NOISE = r"""[;&,][A-Za-z][a-z_]{3,}=|["'][,;)\]}]*$|","\w+":|\\n(?=[A-Z_]{4}|[a-z_]{4}|$)"""

_ACCESSORS = ("get", "env", "set", "put", "add", "define", "header", "fetch", "config", "fill")
_DIRECTIVES = ("ENV ", "#define ", "setenv ", "SetEnv ", "set -x ", "setx ")
_SCHEMES = set("basic bearer token bot digest negotiate ntlm apikey oauth".split())
_CODE_WORDS = set(
    "str string bytes int bool boolean number any unknown object text char self this new await not lambda "
    "function async typeof yield value val data input result arg args option secretstr varchar".split()
)
_PROSE_WORDS = set(
    "a an the to of for is are if in and or with that when from as be it by on not will can used password "
    "flag option argument parameter switch instead required optional options flags requires takes was "
    "has via must should token tokens header headers auth authentication scheme".split()
)


def assigned_secrets(text: str, lowered: str) -> Iterator[Span]:
    covered = 0
    for name in secret_names(text, lowered):
        if name.end <= covered:
            continue
        for span in (_value_of(text, name) or _nested_value(text, name), _noise_after(text, name)):
            if span:
                covered = max(covered, span[1])
                yield span


def _noise_after(text: str, name: Name) -> Span | None:
    """A generated password runs to the next space, whatever quotes, commas and brackets are in it."""
    if name.grade is Grade.KEY or not (found := re.compile(_WORD_AFTER).match(text, name.end)):
        return None
    value = found["word"]
    if found["quote"]:
        value = re.split(rf"\\?{found['quote']}(?![^,;./>)\]}}\\])", value)[0]
    value = re.split(_END_OF_NOISE, value)[0]
    if not is_noise(value):
        return None
    return found.start("word"), found.start("word") + len(value)


def _value_of(text: str, name: Name) -> Span | None:
    """Tell the form by what follows the name, and read the value as that form writes it."""

    def link(pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(text, name.end)

    if name.before.endswith("${") and (default := link(r":[-=]?(?!\?)")):
        return _literal(text, name, default.end())
    if name.before.endswith(('? "', "? '")):
        return None  # One arm of `a ? "password" : "text"`.
    if "=" in name.after and (typed := link(_TYPE)) and (span := _string(text, name, typed.end())):
        return span
    if operator := link(_OPERATOR):
        return _assigned(text, name, operator[1], operator.end())
    if name.after.startswith((">", '">')) and "<" in name.before and not name.before.endswith("/"):
        element = link(_ELEMENT_TEXT)
        return element and _judged(text, name, *element.span(1))
    is_declared = name.before.rstrip("\\\"' :=").lower().endswith(("name", "key", "variable"))
    if is_declared and (pair := link(_PAIRED_VALUE)):
        return _literal(text, name, pair.end())
    if name.after.startswith(('"', "'", "\\")) and (comma := link(_NEXT_ARGUMENT)):
        return _argument(text, name, comma.end())
    if (
        name.after.startswith("(")
        and name.word.lower().startswith(("set", "with"))
        and ", " not in name.after
    ):
        return _string(text, name, name.end + 1)
    if name.after.startswith((" ", "\t")):
        return _after_space(text, name)
    return None


def _nested_value(text: str, name: Name) -> Span | None:
    """The `default` or `value` in a block that the name heads, as in Terraform and CloudFormation."""
    if not name.after.endswith(("{", ":")) or name.after.strip("\\\"' :={"):
        return None
    column = len(name.before) - len(name.before.lstrip("+- \t"))
    for start, _ in islice(block_lines(text, column, name.end + len(name.after)), 12):
        if key := re.compile(_NESTED_VALUE).match(text, start):
            read = _string if name.after.endswith("{") else _literal
            return read(text, name, key.end())
    return None


def _assigned(text: str, name: Name, operator: str, position: int) -> Span | None:
    rest = line_after(text, position)
    if rest in ("", "(", "\\", "["):
        return _on_next_line(text, name, position + len(rest))
    if operator == ":" and rest[0] in "|>" and not rest.partition("#")[0].strip("|>+-123456789 "):
        return _yaml_block(text, name, position + len(rest))
    if name.before.endswith(", ") and name.after.startswith(" = ") and ", " in rest:
        # In `user, password = "…", "…"` the secret is the second value.
        second = position + rest.index(", ") + 2
        return _string(text, name, second) or _string(text, name, position)
    span = _string(text, name, position)
    if span or opening_quote(text, position) or operator not in ("=", ":", ":=", "?="):
        return span
    if name.grade in (Grade.AUTHORIZATION, Grade.COOKIE):
        if operator == ":" or name.word.isupper():
            return _unquoted_header(text, name, position)
        return _literal(text, name, position)
    end = bare_end(text, position, position + REACH)
    if name.grade is Grade.KEY and not is_random(text[position:end]):
        return None
    following = line_after(text, end).partition(" #")[0].rstrip()
    link = text[name.end : position]
    if _is_passphrase(name, text[position:end] + following):
        return _judged(text, name, position, end + len(following))
    if _is_bare_literal(name, link, text[position:end], following):
        return _literal(text, name, position)
    return None


def _is_passphrase(name: Name, value: str) -> bool:
    """Whether it is several words under a key of YAML. Prose after a colon has its small words."""
    words = value.split()
    if name.grade is not Grade.PASSWORD or name.before.strip("+- \t") or len(words) < 2:
        return False
    if not "".join(words).isalnum() or not _PROSE_WORDS.isdisjoint(words) or words[0] in _CODE_WORDS:
        return False
    return words[0].islower() or (name.word.islower() and any(map(str.isdigit, value)))


def _is_bare_literal(name: Name, link: str, value: str, following: str) -> bool:
    """Whether an unquoted value is the secret itself, rather than code or prose."""
    if not value or (value[0] in "[({" and not is_generated(value)):
        return False
    is_variable = name.word.isupper() and not following.startswith((",", ")"))
    if link == "=" and (is_variable or name.word[0] == "-" or name.before.endswith(("?", "&", ";"))):
        # An environment variable, flag or query. A constant in code looks the same, but its brackets close.
        is_call = is_expression(value) and re.search(r"[(\[].*[)\]]", value + following)
        return not is_call and not (value.isupper() and grade_of(value))
    if is_expression(value) or value.lower() in _CODE_WORDS:
        return False
    is_yaml = ":" in link and not following and "_" in value and value.islower() and value != name.word
    if _refers_to_secret(name, value) and not is_yaml:
        return False
    is_sure = name.grade in (Grade.PASSWORD, Grade.CREDENTIAL)
    if link == " = " and value.isidentifier() and not is_sure:
        return is_random(value)
    if is_random(value) or may_be_password(value) or (value.isdigit() and len(value) > 3):
        return True
    return is_sure and _is_setting(name, link, value, following)


def _is_setting(name: Name, link: str, word: str, following: str) -> bool:
    """Whether a word like `changeit` stands in a setting. In code it is a variable, and in prose a word."""
    lead = name.before.lstrip("+-#> \t")
    if len(word) < 3 or word.isdigit() or word.lower() in _PROSE_WORDS:
        return False
    if lead.endswith(("self.", "this.", "(", "const ", "let ", "var ", "$", "@", ":param ")):
        return False
    if following.startswith((",", ")", ";", ":", "]", ".")) or ("_" in word and link.strip() == "="):
        return False
    if (link == " = " and name.before.lstrip("+-")) or (link == ":" and lead):
        return False
    return not following or following[0] in "\\\"'`&" or link == "="


def _refers_to_secret(name: Name, value: str) -> bool:
    """Whether it is a variable that holds the secret, as in `api_key=key` or `password=new_password`."""
    if not value.isidentifier() or (name.word.isupper() and value.islower()):
        return False
    words = split_words(value)
    if len(words) == 1:
        return words[0] in (*split_words(name.word), "pw", "pwd", "passwd", "key", "token")
    return not any(map(str.isdigit, value.rstrip("12"))) and any(map(grade_of, words))


def _argument(text: str, name: Name, position: int) -> Span | None:
    """`getenv("NAME", "…")`, `setHeader("Name", "…")` and `["--name", "…"]`."""
    call = name.before.rstrip("\\\"'# ").lower()[-20:]
    is_accessor = call.endswith("(") and any(verb in call for verb in _ACCESSORS)
    is_flag = name.word.startswith("--") and not line_after(text, position).lstrip("\\\"'").startswith("-")
    if is_accessor or is_flag or name.grade is Grade.AUTHORIZATION or text.startswith("default=", position):
        return _string(text, name, position)
    return None


def _spoken(text: str, name: Name, position: int) -> Span | None:
    """`the password is "…"` and `the token for staging is …`."""
    value = text[position : bare_end(text, position + 1, position + REACH)].lstrip("`\"'")
    if position == name.end + 1:
        return _literal(text, name, position) if is_random(value) and not is_expression(value) else None
    if opening_quote(text, position) and not text.startswith("`", position):
        return _string(text, name, position)
    is_pin = name.grade is Grade.PASSWORD and value.isdigit() and len(value) > 3
    is_long_enough = name.grade is Grade.PASSWORD or len(value) >= 8
    if is_pin or (
        is_long_enough and (is_random(value) or may_be_password(value)) and not is_expression(value)
    ):
        return _literal(text, name, position)
    return None


def _after_space(text: str, name: Name) -> Span | None:
    """`--password …`, `ENV PASSWORD …`, SQL's `PASSWORD '…'`, and sentences."""
    rest = name.after.lstrip(" \t")
    position = name.end + len(name.after) - len(rest)
    is_flag = name.word.startswith("--") or (name.word.startswith("-") and name.word.endswith("pass"))
    if is_flag or name.before.lstrip("+- \t") in _DIRECTIVES:
        word = rest.partition(" ")[0].rstrip(".,;:)]")
        is_metavariable = word.isupper() and word.replace("_", "").isalpha()
        if word.startswith(("-", "[", "(")) or word in _PROSE_WORDS or is_metavariable:
            return None
        return _literal(text, name, position)
    is_sql = name.word == "PASSWORD" or any(
        word in name.before.lower() for word in ("user ", "role ", "with ")
    )
    if is_sql and name.word.lower() == "password" and rest.startswith("'"):
        return _string(text, name, position)
    link = re.compile(_SPOKEN).match(text, name.end)
    return link and _spoken(text, name, link.end())


def _yaml_block(text: str, name: Name, position: int) -> Span | None:
    lines = block_lines(text, len(name.before), position)
    first = next(lines, None)
    if first and _judged(text, name, *first):
        return first[0], max([first, *lines])[1]
    return None


def _on_next_line(text: str, name: Name, position: int) -> Span | None:
    ahead = text[position : position + REACH].replace("\\n", "  ")
    position += len(ahead) - len(ahead.lstrip())
    if re.fullmatch(r"[\w-]+", line_after(text, position)):
        return _spoken(text, name, position)
    span = _string(text, name, position)
    # A string with more after it is the first entry of a mapping or an expression.
    if span and not line_after(text, span[1]).strip("\\\"'`,;)"):
        return span
    return None


def _literal(text: str, name: Name, position: int) -> Span | None:
    """A value, quoted or not, where it cannot be code."""
    if opening_quote(text, position):
        return _string(text, name, position)
    # A bare value is judged by its beginning, and only then read to its end.
    span = _judged(text, name, position, bare_end(text, position, position + REACH))
    if not span or (text.startswith("{", position) and not is_generated(text[position : span[1]])):
        return None
    return span[0], max(span[1], bare_end(text, position, len(text)))


def _string(text: str, name: Name, position: int) -> Span | None:
    if wrapper := re.compile(_WRAPPER).match(text, position):
        position = wrapper.end()
    opening = opening_quote(text, position)
    if not opening:
        return None
    quote, start = opening[1], opening.end()
    # In input("Password: ") the quote ends the string that the name is in.
    is_inside = (name.before + text[name.end : position]).count(quote) % 2 == 1
    if is_inside and text[start : start + 1] in " \t\r\n),;+.]}%:":
        return None
    end = string_end(text, start, quote)
    if text[position] in "fF`" and "{" in text[start:end]:
        return None
    return _judged(text, name, start, end)


def _judged(text: str, name: Name, start: int, end: int) -> Span | None:
    value = text[start:end].strip()
    if name.grade in (Grade.AUTHORIZATION, Grade.COOKIE) or value.startswith(("Bearer ", "Basic ")):
        return _header_secret(text, name, start, end)
    return (start, end) if is_secret(value, name.grade) else None


def _unquoted_header(text: str, name: Name, start: int) -> Span | None:
    """The value runs to the end of its line, or of the string that holds the header, as in `curl -H`."""
    stop = r"[\r\n]|\\[rn]|\Z"
    if quote := re.search(r"""\\?["'`]$""", name.before):
        stop += rf"|(?<!\\){re.escape(quote[0])}"
    span = None
    for limit in (start + REACH, len(text)):  # As with a bare value, the beginning decides.
        end = re.compile(stop).search(text, start, limit)
        span = end and _header_secret(text, name, start, end.start())
        if not span:
            break
    return span


def _header_secret(text: str, name: Name, start: int, end: int) -> Span | None:
    """All of a list of cookies, or what follows the scheme of an Authorization header."""
    first, _, rest = text[start:end].partition(" ")
    if name.grade is Grade.COOKIE and "=" in first.rstrip("="):
        cookie, _, content = first.partition("=")
        is_code = any(mark in cookie for mark in "([{") or (not rest and is_placeholder(content.rstrip(";")))
        return None if is_code else (start, end)
    scheme, credential = "", first
    if rest and first.replace("-", "").isalnum() and not is_random(first):
        scheme, credential = first, rest.partition(" ")[0]
        start += len(scheme) + 1
    credential = credential.rstrip("\"'`,;.)\\")
    if scheme[:1].isupper() and "=" in credential.rstrip("="):
        return start, end  # A list of parameters, as Digest and AWS signatures have.
    if is_placeholder(credential) or is_expression(credential) or credential[0] in "<[{":
        return None
    is_announced = scheme.lower() in _SCHEMES and credential.lower() not in _PROSE_WORDS
    if is_announced or is_secret(credential, Grade.TOKEN):
        return start, start + len(credential)
    return None
