"""Finds the names that announce a secret, and grades how sure a sign each is."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from .text import ALPHANUMERIC, DIGITS, line_after, line_before, mask, occurrences


class Grade(Enum):
    """How sure a sign a name is. `values.is_secret` says what each grade asks of a value."""

    PASSWORD = "password"
    CREDENTIAL = "credential"
    TOKEN = "token"
    KEY = "key"
    AUTHORIZATION = "authorization"
    COOKIE = "cookie"


class Name(NamedTuple):
    """A secret's name in a text, with the rest of its line."""

    word: str
    end: int
    grade: Grade
    before: str
    after: str


# The first ending that fits decides, separators and case aside.
_ENDINGS = {
    None: "publickey pubkey publishablekey sitekey hostkey cachekey primarykey foreignkey sortkey "
    "partitionkey idempotencykey publickeytoken pagetoken nexttoken continuationtoken",
    Grade.PASSWORD: "password passwd passphrase passcode storepass keypass sshpass dbpass passwort kennwort "
    "wachtwoord motdepasse contrasena senha",
    Grade.CREDENTIAL: "secret apikey secretkey secretkeybase accesskey privatekey accountkey masterkey "
    "signingkey authkey encryptionkey licensekey subscriptionkey sharedkey clientkeydata apitoken authtoken "
    "accesstoken refreshtoken bearertoken sessiontoken securitytoken privatetoken secrettoken bottoken",
    Grade.TOKEN: "token auth credential credentials creds sessionid sessid passwordhash",
    Grade.KEY: "key keys tokens secrets",
    Grade.AUTHORIZATION: "authorization",
    Grade.COOKIE: "cookie cookies",
}
_GRADES = {tuple(endings.split()): grade for grade, endings in _ENDINGS.items()}
# Too short to trust inside a longer word: "bypass", "compat".
_LAST_WORDS = {
    "pwd": Grade.PASSWORD,
    "pass": Grade.CREDENTIAL,
    "pw": Grade.CREDENTIAL,
    "psk": Grade.CREDENTIAL,
    "salt": Grade.TOKEN,
    "pat": Grade.KEY,
}
# Every name that has a grade contains one of these.
_STEMS = "pass pw secret token key auth cred cookie salt sessi _pat psk wort woord senha contrasena".split()
_LONGEST_NAME = 80
_QUALIFIERS = set(
    "value val str string text b64 base64 hex raw plain prod production dev staging test live local old "
    "new default primary secondary backup confirm confirmation".split()
)
_SWITCHES = set(
    "no is has use ask show hide allow require need needs without skip first second render".split()
)


def secret_names(text: str, lowered: str) -> Iterator[Name]:
    """The names of secrets in the text, in order."""
    words = mask(lowered, ALPHANUMERIC + "_-")
    end = 0
    for position in sorted(each for stem in _STEMS for each in occurrences(lowered, stem)):
        if position < end:
            continue
        start, end = words.rfind(b" ", 0, position) + 1, words.find(b" ", position)
        if start > 0 and text.startswith(("\\n", "\\r", "\\t"), start - 1):
            start += 1
        word = text[max(start, end - _LONGEST_NAME) : end]
        if grade := grade_of(word):
            name = Name(word, end, grade, line_before(text, start), line_after(text, end))
            if not _is_ordinary_word(name):
                yield name._replace(grade=_grade_in_place(name))


def _is_ordinary_word(name: Name) -> bool:
    """Whether it is a token or key with only words after it, or "pass" as a verb, statement or result."""
    if name.word in ("key", "keys", "token", "tokens", "auth") and len(name.after) > 8:
        return set(name.after[:100]).isdisjoint(DIGITS + "!@#$%^&*") and name.after[:100].islower()
    if name.word == "PASS" and name.after.startswith(":"):
        return True
    return name.word.lower() == "pass" and not name.after.startswith(("=", " =", ": ", '"', "'", "\\", ">"))


def _grade_in_place(name: Name) -> Grade:
    """`GITHUB_TOKEN=`, `OPENAI_KEY`, `?key=` and "API key" say more than a plain token or key does."""
    if name.grade is Grade.TOKEN and name.word.endswith("TOKEN") and name.after.startswith("="):
        return Grade.CREDENTIAL
    if name.grade is Grade.KEY and ("_KEY" in name.word or name.before.lower().endswith(("?", "&", "api "))):
        return Grade.TOKEN
    return name.grade


def grade_of(name: str) -> Grade | None:
    words = split_words(name)
    while len(words) > 1 and (words[-1] in _QUALIFIERS or words[-1].isdigit()):
        words.pop()
    if not words or (len(words) > 1 and words[0] in _SWITCHES):
        return None
    joined = "".join(words).rstrip(DIGITS)
    for endings, grade in _GRADES.items():
        if joined.endswith(endings):
            return grade
    return _LAST_WORDS.get(words[-1].rstrip(DIGITS))


def split_words(name: str) -> list[str]:
    """The lower-case words of a snake_case, kebab-case or camelCase name."""
    spaced = ""
    for letter in name:
        if letter.isupper() and not spaced[-1:].isupper():
            spaced += " "
        spaced += letter
    return spaced.lower().replace("-", " ").replace("_", " ").split()
