"""Finds secrets by their place in a URL, command, call or manifest, where even a plain word is one."""

import re
from collections.abc import Iterator

from .literals import block_lines
from .text import Span, occurrences, word_matches
from .values import is_placeholder

# In every pattern here, the last group that matches is the secret.
_STRING = r"""(?:\\?"([^"\n]{1,300}?)\\?"|'([^'\n]{1,300})')"""
_ARGUMENT = rf"""(?:{_STRING}|([^\s"'`\\,-][^\s"'`\\]*))"""
# These two fit a command line and a list of arguments alike.
_ARGUMENTS = r"""(?:[^\n|;&]|(?<=\w)&|(?<=\\)\n|(?<=\\\r)\n){0,250}?[\s"']"""
_GAP = r"""(?:[ =]+|["'], *)"""

# Commands or words: the pattern from that word on.
PHRASES = {
    "mysql mariadb": rf"""{_ARGUMENTS}-p(?!\d+:\d|["'][,\]]){_ARGUMENT}""",
    "mongo": rf"{_ARGUMENTS}-p{_GAP}(?!\d+:\d){_ARGUMENT}",
    "sshpass": rf"\w+{_GAP}(?:-\w +)?-p{_GAP}?{_ARGUMENT}",
    "sqlcmd zip unzip": rf"(?:sqlcmd|zip|unzip)\b{_ARGUMENTS}-P{_GAP}?{_ARGUMENT}",
    "redis-cli valkey-cli": rf"{_ARGUMENTS}-a{_GAP}{_ARGUMENT}",
    "login": rf"(?<=\w )login(?= ){_ARGUMENTS}-p[ =]*{_ARGUMENT}",
    "secret": rf"secret +set\b{_ARGUMENTS}(?:-b|--body|--value)[ =]*{_ARGUMENT}",
    "openssl": rf"{_ARGUMENTS}pass:{_ARGUMENT}",
    "htpasswd": rf"\w+ +-\w{{0,5}}b\w{{0,5}} +(?:\S{{1,200}} +){{1,2}}{_ARGUMENT}",
    "curl": rf"{_ARGUMENTS}(?:-b +(?=\S{{1,100}}=){_ARGUMENT}"
    rf"|(?:-[a-zA-Z]{{0,5}}[uU]|--(?:proxy-)?user){_GAP}?"
    r"""(?:\\?"[^":\n]{0,99}:([^"\\\n]+)|'[^':\n]{0,99}:([^'\n]+)|[^\s:"']{0,99}:([^\s"'`\\]+)))""",
    "echo printf": r"\w+ +(?:-\w +|'%s' +)?"
    r"""(?:["']?[\w.-]{1,64}:([^\s"'|]{1,300})["']? *\| *(?:sudo +)?chpasswd"""
    rf"""|(?:{_STRING}|([^\s"'|]{{1,300}})) *\| *"""
    r"""(?:sudo +-S|[^\n|]{0,200}?--(?:password-|token-)?stdin))""",
    "auth=( auth=[ basicauth( httpbasicauth( httpdigestauth( setbasicauth( basic_auth( login( sign(": (
        rf"\w+=?[(\[]\s*[^\s,()]{{1,100}},\s*{_STRING}\s*[),\]]"
    ),
    "pdo( getconnection(": rf"\w+\([^\n()]{{1,300}}?,\s*[^\s,]{{1,100}},\s*{_STRING}\s*[),]",
    "identified": r"(?i)\w+ +(?:with +\w+ +)?by +(?:password +)?"
    r"""(?:'((?:[^'\n]|''){1,300})'|"([^"\n]{1,300})"|(?-i:(?<=BY ))(\w+))""",
    "bearer": r"(?i)bearer +(?=[\w.~+/-]{0,60}\d)([\w.~+/-]{11,}[\w=-]=*)",
    "machine": r"machine +\S{1,200}\s+login +\S{1,200}\s+password +(\S+)",
    "requirepass masterauth": rf"""\w{{10,11}}{_GAP}{_ARGUMENT}(?![^\r\n,\]]| (?!-))""",
    "jdbc:oracle:": r"jdbc:oracle:\w{1,9}:\w{1,128}/([^\s@]{1,200})@",
    "private-lines:": r"\S{14} \d+\s+([\w+/=]+(?:\s+[\w+/=]+(?![^\r\n]))*)",
}

# What a URL must contain, and the pattern from its `://` on.
_URLS = (
    # The password may hold `@` and `/`, so it runs to the last `@` but never past a plain host.
    (
        "@",
        r"""://[^\s:/?#"<>]{0,200}:(?!\d+[/?#,])"""
        r"""((?:(?!://|@(?:localhost|[\w-]{1,63}[.:][\w.:-]{1,99})[/?,'])[^\s"<>]){1,500})@(?=[\w\[${/])""",
    ),
    ("@", r"://(?=[\w-]{0,60}\d)([\w-]{20,300})(?::|:x-oauth-basic)?@"),
    ("sig", r"(?i)://[^\s\"<>]{1,1000}?[?&;](?:sig|[\w-]{0,9}signature)=([\w%+/=-]{8,})"),
    (
        "hook",
        r"://(?:hooks\.slack\.com/\w+|[\w.]{0,20}discord(?:app)?\.com/api/webhooks|hooks\.zapier\.com/hooks"
        r"|[\w.-]{0,80}\.office\.com/webhook\w*)/([\w/@-]{16,})",
    ),
)
_GO_ADDRESS = r"""(?<![^\s"'`=/])[\w.-]{1,64}:([^\s"'`]{1,100})@(?:tcp|unix)\("""


def placed_secrets(text: str, lowered: str) -> Iterator[Span]:
    for match in _matches(text, lowered):
        group = match.lastindex or 0
        if not is_placeholder(match[group]):
            yield match.span(group)
    if "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


def _matches(text: str, lowered: str) -> Iterator[re.Match[str]]:
    for words, pattern in PHRASES.items():
        for word in words.split():
            yield from word_matches(text, lowered, word, pattern)
    for start in occurrences(text, "://"):
        url = lowered[start : start + 1000].split(None, 1)[0]
        for literal, pattern in _URLS:
            if literal in url and (match := re.compile(pattern).match(text, start)):
                yield match
    if "@tcp(" in text or "@unix(" in text:
        yield from re.finditer(_GO_ADDRESS, text)


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """The values in a Kubernetes Secret, whatever their names."""
    offset = 0
    for document in text.split("\n---"):
        if re.search(r"(?m)^[+-]? ?kind: Secret\r?$", document):
            for key in re.finditer(r"(?m)^([+-]? ?)(?:data|stringData):(?=\r?$)", document):
                for start, end in block_lines(document, len(key[1]), key.end()):
                    value = document[start:end].split(": ", 1)[-1]
                    if not is_placeholder(value.strip("\"'")):
                        yield offset + end - len(value), offset + end
        offset += len(document) + len("\n---")
