"""Judges a value by its looks: is it a secret, or a placeholder, a name or a word?"""

import re

from .names import Grade, grade_of
from .text import ALPHANUMERIC, DIGITS, PRIVATE, REACH, REDACTED

_REFERENCES = (REDACTED, PRIVATE, "${", "$(", "{{", "#{", "%(", "<%", "process.env.", "op://", "arn:", "env(")
_NO_VALUES = set("none null nil undefined true false yes no on off required optional %r %v".split())
_PLACEHOLDER = (
    r"(?i:[\W_x]*|(%s|[:@])+|(your[_-]|\$env:).*)"  # ****, %s:%s, YOUR_KEY
    r"|[\^~][\d.]+|.{0,9}[_-][.…*]+"  # ^4.0.1, sk-…
    r"|\$([A-Z\d_]+|[A-Za-z_]+)"  # $TOKEN
)
_PATHS = ("./", "../", "~/", "http://", "https://", "file:")
_EXPRESSION = r"[&*!@$-]*[A-Za-z_][\w$]*(!?\(|[\[<]|::|->|[?!]?\.[A-Za-z_#])"
_PIECES = r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+"
_NO_JUMBLE = (
    r"""[ ,;"'\\\x1b]|&&|===|\(\)|\(\[|\]\)|>>|\*\*|^[@*]\w+[(\[]|a-z|0-9|%\w.{0,3}%\w"""  # Code or a format.
    r"|(\..*){3}|_.*_|\.[a-z]{2,3}$|[\da-f]{9}"  # A name, a file or a digest.
)
_NO_NOISE = r"[^!-~]|[aA]-[zZ]|0-9|\(\?:|\\[dsw][+*]|\\x[\da-f]{2}|%\w.{0,3}%\w.{0,3}%|://|\[redacted"
_JOINERS = frozenset(".,;:=/_-()[]\"'")  # Code and addresses have these in plenty.
_SYMBOLS = frozenset("!@#$%^&*")
# A symbol at the edge of a word is mostly an operator or punctuation, unless the word's case is jumbled.
_DIGIT_OR_SYMBOL = r"\d|\w[!@#$%^&*]+\w|^(?=.*[!@#$%^&*])(?=.*[a-z][A-Z]{2})(.*?[A-Z][a-z]){2}"
# Words whose digits are no sign of a password.
_TECHNICAL_TERM = (
    r"(?i:sha-?|md|utf-?|base|argon|pbkdf|aes-?|rsa-?|oauth|rfc-?|pkcs|tlsv?|sslv|ipv|int|float|secp|chacha"
    r"|poly|curve|blake|crc|http|sqlite|python|psycopg|varchar|win|arm|amd|iso-?|log|web|auth|neo|urllib|system|kernel|imap|pop|ssh|pkcs#)\d+([kr]1)?"
    r"|(?<![A-Za-z\d])(?i:[hre]s\d{3}|ed25519|x\d+(_64)?|[iuvf]\d+|s3|ec2|k8s|i18n|e2e|2fa|b64|1password)"
    r"(?![a-z\d])|[VUI](8|16|32|64|\d)(?![a-z\d])"
)
# What people do to make a password, one habit a line.
_CHOSEN_PASSWORD = (
    r"^(?=.*[A-Za-z]{3})(?=.*\d)(?!.*\*\w+\.)(?=.{6,40}$).+[!@#$%^&*]|^[A-Z][a-z]*[@$]+[a-z]{2}"  # P@ss1!
    r"|^([A-Za-z]{1,9}[034]|[A-Za-z][a-z]{1,8}1)[a-z]{2,9}\d*$|[A-Za-z]([013457][a-z]+){2}"  # s3cret
    r"|^([A-Z][a-z]+[_.-]?)+((19|20)\d\d|123\d*)$|^([A-Z][a-z]+-){2,}\d\d+$"  # Winter2024, Blue-Horse-42
    r"|^(?=.*[A-Z])(?=.*[a-z])[^_]{0,12}[A-Za-z]\d+[A-Za-z]{1,3}\d|^[A-Z][a-z]*\d\w*[-_.]\w+\d$"  # x7Kq2m
)
# Things with digits or symbols that are something else, one a line.
_NO_PASSWORD = (
    r"[\w.@*+-]*\.([a-z]{1,5}|7z|mp\d)(#L\d+)?|[\w.+-]+@[\w.-]+\.[A-Za-z]+"  # A file, host or e-mail address.
    r"|([\w.-]*[@_-])?[\^~v]?\d+(\.[\dx]+)+[\w.+-]*|[A-Za-z]+\d+\.\d+|.*@(v?\d+\.\d.*|latest)"  # A version.
    r"|[\d.,_+*%#-]+([A-Za-z]{1,5}|-[A-Za-z]+|[eT][\d.+Z-]+)?|0[xb]\w+|(%\w[T:.-]?)+Z?"  # A number or time.
    r"|[A-Z][A-Z\d]*([_-][A-Z\d*]+)+|[A-Z]{1,3}\d+|#\w+_\w+"  # A constant, ticket, error code or anchor.
    r"|[a-z]{2}-[a-z]{4,9}-\d[a-z]?|(text|bg|border|ring)-[a-z]+-\d+|#[\da-fA-F]+"  # A region or colour.
)


def is_secret(value: str, grade: Grade) -> bool:
    """Whether a literal is a secret, given the grade of its name. The vaguer the name, the more it takes."""
    is_path = value.startswith(_PATHS) or (value.startswith("/") and value.count("/") > 1 and value.islower())
    if is_path or is_placeholder(value):
        return False
    if grade is Grade.PASSWORD:
        return not _is_label(value)
    if grade is Grade.CREDENTIAL:
        return len(value) > 3 and not _is_label(value)
    if grade is Grade.KEY:
        return len(value) >= 16 and is_random(value) and not is_hex(value)
    return is_random(value) or (len(value) >= 8 and may_be_password(value))


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: `${VAR}`, `<token>`, `****`, `YOUR_KEY`."""
    if value.startswith(_REFERENCES) or value.lower() in _NO_VALUES or re.fullmatch(_PLACEHOLDER, value):
        return True
    return value[0] + value[-1] in ("<>", "{}", "%%") and not is_random(value[1:-1])


def may_be_password(value: str) -> bool:
    """Whether it is one word that mixes letters with digits or symbols, as `hunter2` and `server2` do."""
    if len(value) < 6 or not re.fullmatch(r"[^\s/()\[\]{}<>\\]+", value) or value.lower() == value.upper():
        return is_generated(value)
    if re.fullmatch(_NO_PASSWORD, value[:100]):
        return False
    rest = re.sub(_TECHNICAL_TERM, "", value[:64])
    return is_generated(value) or bool(re.search(_DIGIT_OR_SYMBOL, rest))


def is_password_like(value: str) -> bool:
    """Whether it is more like a password than a name, as `Summer2024!`, `Tr0ub4dor` and `x7Kq2mVw9z` are."""
    if is_generated(value) or is_base64(value):
        return True
    if not may_be_password(value) or is_hex(value):
        return False
    rest = re.sub(
        r"\b[\da-f]{7,}\b|\b[A-Z]&[A-Z]\b|%[\dA-F]{2}|%[sdr]\b", "-", re.sub(_TECHNICAL_TERM, "-", value[:64])
    )
    return (is_random(value) and is_random(rest)) or bool(re.search(_CHOSEN_PASSWORD, rest))


def is_base64(value: str) -> bool:
    is_encoded = (
        re.fullmatch(r"[A-Za-z0-9+/]{24,}=*|[A-Za-z0-9+/]{22}==", value) and value.count("/") < len(value) / 8
    )
    return bool(is_encoded) and is_random(value) and not is_hex(value)


def is_hex(value: str) -> bool:
    """Whether it could be a digest or a UUID. These mostly name things and open nothing."""
    return not value.strip(DIGITS + "abcdefABCDEF-")


def is_random(value: str) -> bool:
    """Whether it switches between digits, small and capital letters more often than words do."""
    if len(value) < 12 or re.search(r"[^!-~]|[{\\]", value) or not re.search(r"[A-Za-z0-9+/]{10}", value):
        return False
    pieces = re.findall(_PIECES, value[:200])
    words = [piece for piece in pieces if len(piece) > 3 and _has_vowels(piece)]
    return len(pieces) >= 5 and len("".join(words)) < 0.6 * len("".join(pieces))


def is_generated(value: str) -> bool:
    """Whether it is a password manager's jumble, whose brackets and dots would otherwise read as code."""
    if is_noise(value):
        return True
    if not 10 <= len(value) <= 64 or value.islower() or value.isupper() or re.search(_NO_JUMBLE, value):
        return False
    if _SYMBOLS.isdisjoint(value) and len(re.findall(r"[a-z][A-Z\d]|[A-Z\d][a-z]", value)) < 4:
        return False
    pieces = re.findall(_PIECES + "|.", value)
    return 2 * len(pieces) >= len(value) and max(map(len, pieces)) < 7


def is_noise(value: str) -> bool:
    """Whether it was drawn from the whole keyboard: it has many symbols, few repeats and hardly a word."""
    sample = value[:48]
    symbols = set(sample).difference(ALPHANUMERIC)
    if len(sample) < 12 or len(symbols) < 3 or len(set(sample)) < len(sample) / 2 + 2:
        return False
    if symbols <= _JOINERS or re.search(_NO_NOISE, value[:REACH]):
        return False
    pieces = re.findall(_PIECES, sample)
    words = [piece for piece in pieces if len(piece) > 2 and _has_vowels(piece)]
    return len(pieces) >= len(sample) / 4 + 2 and len("".join(words)) <= len(sample) / 3


def is_expression(value: str) -> bool:
    """Whether it begins as a call, subscript, attribute, path or generic type does."""
    if is_generated(value) or not re.match(_EXPRESSION, value):
        return False
    return "(" in value or not any(len(part) >= 16 and is_random(part) for part in value.split("."))


def _has_vowels(word: str) -> bool:
    return 4 * sum(map(word.lower().count, "aeiouy")) >= len(word) - 1


def _is_label(value: str) -> bool:
    """Whether it names or describes a secret: "X-Api-Key", "OPENAI_API_KEY", "Enter your password"."""
    if " " in value:
        words = value.lower().rstrip(":.?!").split()
        is_message = value[0].isupper() or value[-1] in ":.?"
        names_secret = not {"password", "passwords", "passphrase", "key", "token"}.isdisjoint(words)
        return is_message and names_secret and not words[-1].isdigit()
    is_name = re.fullmatch(r"[A-Za-z]*([_-][A-Za-z]*)+", value) and not value.islower()
    return value == "Password" or bool(is_name and grade_of(value))
