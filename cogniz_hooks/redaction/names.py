"""Finds the names that announce a secret, and grades how sure a sign each is."""

from __future__ import annotations

from .text import ALPHANUMERIC, DIGITS, mask, word_set

# The grades. `values.is_secret` says what each asks of a value.
PASSWORD = "password"
CREDENTIAL = "credential"
TOKEN = "token"
KEY = "key"
AUTHORIZATION = "authorization"
COOKIE = "cookie"

_LONGEST_NAME = 80

# The first ending that fits decides, separators and case aside.
_ENDINGS = (
    (
        None,
        "publickey pubkey publishablekey sitekey hostkey cachekey primarykey foreignkey sortkey "
        "partitionkey idempotencykey publickeytoken pagetoken nexttoken continuationtoken",
    ),
    (PASSWORD, "password passwd passphrase passcode storepass keypass sshpass dbpass"),
    (
        CREDENTIAL,
        "secret apikey secretkey secretkeybase accesskey privatekey accountkey masterkey signingkey authkey "
        "encryptionkey licensekey subscriptionkey sharedkey clientkeydata apitoken authtoken accesstoken "
        "refreshtoken bearertoken sessiontoken securitytoken privatetoken secrettoken bottoken",
    ),
    (TOKEN, "token auth credential credentials creds sessionid sessid passwordhash"),
    (KEY, "key keys tokens secrets"),
    (AUTHORIZATION, "authorization"),
    (COOKIE, "cookie cookies"),
)
_GRADES = [(grade, tuple(endings.split())) for grade, endings in _ENDINGS]
# Too short to trust inside a longer word: "bypass", "compat".
_LAST_WORDS = {
    "pass": CREDENTIAL,
    "pwd": PASSWORD,
    "pw": CREDENTIAL,
    "psk": CREDENTIAL,
    "pat": KEY,
    "salt": TOKEN,
}
_QUALIFIERS = word_set(
    "value val str string text b64 base64 hex raw plain prod production dev staging test live local old "
    "new default primary secondary backup confirm confirmation"
)
_BEFORE_SECRET_KEYS = ("api ", "secret ", "access ", "private ", "license ", "auth ", "encryption ", "?", "&")
_UNLIKE_WORDS = frozenset(DIGITS + "!@#$%^&*")
_SWITCHES = word_set("no is has use ask show hide allow require need needs without skip first second render")


def secret_names(text: str, lowered: str, stems: list[str]) -> list[tuple[int, int, str]]:
    """The start, end and grade of each such name among the words that contain one of `stems`, in order."""
    words = mask(lowered, ALPHANUMERIC + "_-")
    grades: dict[str, str | None] = {}
    found = set()
    for stem in stems:
        end = 0
        while (position := lowered.find(stem, end)) >= 0:
            start, end = words.rfind(b" ", 0, position) + 1, words.find(b" ", position)
            if start and text.startswith(("\\n", "\\r", "\\t"), start - 1):
                start += 1
            name = text[max(start, end - _LONGEST_NAME) : end]
            if name not in grades:
                grades[name] = grade_of(name)
            if (grade := grades[name]) and (grade := _grade_in_place(text, start, end, grade)):
                found.add((start, end, grade))
    return sorted(found)


def _grade_in_place(text: str, start: int, end: int, grade: str) -> str | None:
    name = text[start:end]
    if name.lower() == "pass" and not text.startswith(("=", " =", ": ", '"', "'", "\\", ">"), end):
        return None
    if name == "PASS" and text.startswith(":", end):
        return None
    if grade == TOKEN and name.isupper() and name.endswith("TOKEN") and text.startswith("=", end):
        return CREDENTIAL
    if grade not in (KEY, TOKEN):
        return grade
    # "api key" and OPENAI_KEY say more than a variable called key does.
    before = text[max(start - 12, 0) : start].lower()
    if (name.isupper() and "_KEY" in name) or before.endswith(_BEFORE_SECRET_KEYS):
        grade = TOKEN
    # These names are everywhere in code and prose, and only count before a value that is more than words.
    line, _, below = text[end : end + 160].partition("\n")
    ahead = line if len(line) > 8 else line + below
    if _UNLIKE_WORDS.isdisjoint(ahead) and (ahead.islower() or sum(map(str.isupper, ahead)) < 3):
        return None
    return grade


def grade_of(name: str) -> str | None:
    words = split_words(name)
    while len(words) > 1 and (words[-1] in _QUALIFIERS or words[-1].isdigit()):
        words.pop()
    if not words or (len(words) > 1 and words[0] in _SWITCHES):
        return None
    joined = "".join(words).rstrip(DIGITS)
    for grade, endings in _GRADES:
        if joined.endswith(endings):
            return grade
    return _LAST_WORDS.get(words[-1].rstrip(DIGITS))


def split_words(name: str) -> list[str]:
    """The lower-case words of a snake_case, kebab-case or camelCase name."""
    if not (name.islower() or name.isupper()):
        name = "".join(
            f"_{letter}" if letter.isupper() and not before.isupper() else letter
            for before, letter in zip(f"_{name}", name, strict=False)
        )
    return name.lower().replace("-", " ").replace("_", " ").split()
