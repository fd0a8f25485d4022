"""Secrets that one pattern can find: by their own shape, or by their place in a URL, command or query."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .text import ALPHANUMERIC, DIGITS, long_words, mask, occurrences, starts_word

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .text import Span

_SHORTEST_TOKEN = 20

# Name: (prefixes, what follows them). Where a repeat can be followed by a failure it has an upper bound,
# which keeps the time linear.
TOKENS = {
    "age": ("AGE-SECRET-KEY-1", r"\w{50,}"),
    "alibaba": ("LTAI", r"\w{16,}"),
    "atlassian": ("ATATT3 ATCTT3 ATBB", r"[\w=-]{28,}"),
    "aws-bedrock": ("ABSK bedrock-api-key-", r"[\w+/=]{60,}"),
    "aws-key-id": ("AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    "aws-session": ("IQoJb3JpZ2lu FwoGZXIvYXdz", r"[\w+/=]{40,}"),
    "base64-pem": ("LS0tLS1CRUdJTi", r"(?:BQUklW|BSU0EgUFJJ|BFQyBQUklW|BPUEVOU1NI)[\w+/=]+"),
    "cogniz": ("mp_", r"(?=[\w-]{0,40}[A-Z0-9])(?=[\w-]{0,40}[A-Za-z0-9]{14})[\w-]{17,}"),
    "databricks": ("dapi", r"[0-9a-f]{32}[\w-]*"),
    "digitalocean": ("dop_v1_ doo_v1_ dor_v1_", r"\w{40,}"),
    "discord-bot": ("MT Mj Mz ND NT Nj Nz OD OT", r"[\w-]{22,26}\.[\w-]{6}\.[\w-]{27,}"),
    "docker": ("dckr_pat_ dckr_oat_", r"[\w-]{20,}"),
    "doppler": ("dp.pt. dp.st. dp.sa. dp.ct.", r"[\w.-]{39,}\w"),
    "github": ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    "gitlab": ("glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- GR1348941", r"[\w.-]{19,}[\w-]"),
    "google-api": ("AIza", r"[\w-]{30,}"),
    "google-oauth": ("ya29. GOCSPX- 1//0", r"[\w.-]{23,}[\w-]"),
    "grafana": ("glsa_ glc_", r"[\w+/=]{32,}"),
    "hugging-face": ("hf_ api_org_", r"[A-Za-z0-9]{30,}"),
    "jwt": ("eyJ", r"[\w=-]{8,1000}(?:\.\.?[\w=-]+){1,4}"),
    "mem0": ("m0sk_ m0-", r"(?=[\w-]{0,40}[A-Za-z0-9]{10})[\w-]{16,}"),
    "model-hosts": (
        "gsk_ xai- pplx- r8_ nvapi- tvly- pcsk_ lsv2_pt_ lsv2_sk_",
        r"(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{28,}",
    ),
    "new-relic": ("NRAK- NRII-", r"[\w-]{25,}"),
    "npm": ("npm_", r"[A-Za-z0-9]{30,}"),
    "openai-anthropic": ("sk-", r"(?:ant-|proj-|(?=[\w-]{0,40}[A-Za-z0-9]{16}))[\w-]{16,}"),
    "pypi": ("pypi-Ag", r"[\w-]{30,}"),
    "sendgrid": ("SG.", r"[\w-]{16,40}\.[\w-]{16,}"),
    "services": (
        "lin_api_ ntn_ figd_ sbp_ sb_secret_ pul- nfp_ rubygems_ PMAK- xkeysib- bkua_ CCIPAT_ sntryu_ "
        "sntrys_ tskey- pscale_tkn_ pscale_pw_ HRKU- ops_eyJ",
        r"(?=[\w+/-]{0,60}\d)[\w+/=-]{30,}",
    ),
    "shopify": ("shpat_ shpca_ shppa_ shpss_", r"\w{32,}"),
    "slack": ("xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-", r"\d[\w-]{14,}"),
    "square": ("sq0atp- sq0csp-", r"[\w-]{22,}"),
    "stripe": ("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{12,}"),
    "twilio-mailgun": ("SK key-", r"[0-9a-f]{32}\b"),
    "vault": ("hvs. hvb. hvr.", r"[\w-]{20,}"),
}

# Name: (what a long word must contain, pattern), for tokens with no fixed beginning.
SHAPES = {
    "azure-client": ("Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    "azure-key": ("JQQJ99", r"[\w+/]{52}JQQJ99[\w+/=]{18,}"),
    "telegram": (":AA", r"\d{6,12}:AA[\w-]{30,}"),
    "terraform": (".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{40,}"),
}

_ARGUMENTS = r"(?:[^\n|;&]|(?<=\w)&|(?<=\\)\n|(?<=\\\r)\n){0,250}?\s"
_ARGUMENT = r"""(?:\\?"([^"\n]{1,300}?)\\?"|'([^'\n]{1,300})'|([^\s"'`\\-][^\s"'`\\]*))"""
_PIPED = r"""\w+ +(?:-n +|'%s' +)?(?:"([^"\n]{1,300})"|'([^'\n]{1,300})'|([^\s"'|]{1,300})) *\| *"""

# Name: (commands or words, what the text must also contain, pattern from that word on). The last group that
# matches is the secret.
PHRASES = {
    "basic-auth-call": (
        "auth=( auth=[ basicauth( httpbasicauth( httpdigestauth(",
        "",
        r"""(?i)\w+=?[(\[]\s*[^\s,()]{1,100},\s*(?:"([^"\n]{1,300})"|'([^'\n]{1,300})')\s*[)\]]""",
    ),
    "bearer": ("bearer", "", r"(?i)bearer +(?=[\w.~+/-]{0,60}\d)([\w.~+/-]{11,}[\w=-]=*)"),
    "chpasswd": (
        "echo printf",
        "chpasswd",
        r"""\w+ +(?:-\w +)?["']?[\w.-]{1,64}:([^\s"'|]{1,300})["']? *\| *(?:sudo +)?chpasswd""",
    ),
    "curl-cookie": ("curl", " -b", _ARGUMENTS + r"""-b +(?=\S{1,100}=)""" + _ARGUMENT),
    "curl-user": (
        "curl",
        " -",
        _ARGUMENTS + r"""(?:-[a-zA-Z]{0,5}[uU] *|--(?:proxy-)?user[ =]+)"""
        r"""(?:\\?"[^":\n]{0,99}:([^"\\\n]+)|'[^':\n]{0,99}:([^'\n]+)|[^\s:"']{0,99}:([^\s"'`\\]+))""",
    ),
    "gh-secret": ("gh", " secret set ", r"gh +secret +set\b" + _ARGUMENTS + "(?:-b|--body)[ =]*" + _ARGUMENT),
    "htpasswd": ("htpasswd", " -", r"\w+ +-\w{0,5}b\w{0,5} +(?:\S{1,200} +){1,2}" + _ARGUMENT),
    "login": (
        "docker podman helm buildah skopeo oras az oc",
        " login ",
        r"\w+ +(?:registry +)?login\b" + _ARGUMENTS + "-p[ =]*" + _ARGUMENT,
    ),
    "login-call": (
        "login( setbasicauth( basic_auth( sign(",
        "",
        r"""(?i)\w+\(\s*[^\s,()]{1,100},\s*(?:"([^"\s]{4,300})"|'([^'\s]{4,300})')\s*[),]""",
    ),
    "mongo": ("mongo", " -p", _ARGUMENTS + "-p +" + _ARGUMENT),
    "mysql": ("mysql mariadb", " -p", _ARGUMENTS + r"-p(?!\d+:\d)" + _ARGUMENT),
    "netrc": ("machine", "login ", r"machine +\S{1,200}\s+login +\S{1,200}\s+password +(\S+)"),
    "openssl": ("openssl", " pass:", _ARGUMENTS + "pass:" + _ARGUMENT),
    "oracle-jdbc": ("jdbc:oracle:", "@", r"jdbc:oracle:\w{1,9}:\w{1,128}/([^\s@]{1,200})@"),
    "pdo": (
        "pdo(",
        "",
        r"""PDO\([^\n()]{1,300}?,\s*[^\s,]{1,100},\s*(?:"([^"\n]{1,300})"|'([^'\n]{1,300})')\s*[),]""",
    ),
    "piped-password": ("echo printf", "stdin", _PIPED + r"[^\n|]{0,200}?--(?:password-|token-)?stdin"),
    "piped-sudo": ("echo printf", "sudo -s", _PIPED + "sudo +-S"),
    "putty-key": ("private-lines:", "", r"\S{14} \d+\s+([\w+/=]+(?:\s+[\w+/=]+(?![^\r\n]))*)"),
    "redis-cli": ("redis-cli valkey-cli", " -a ", _ARGUMENTS + "-a +" + _ARGUMENT),
    "redis-conf": ("requirepass masterauth", "", r"\w{10,11} +" + _ARGUMENT + r"(?![^\r\n])"),
    "sql-identified": (
        "identified",
        " by ",
        r"""(?i)identified +(?:with +\w+ +)?by +(?:password +)?"""
        r"""(?:'((?:[^'\n]|''){1,300})'|"([^"\n]{1,300})"|(?-i:(?<=BY ))(\w+))""",
    ),
    "sqlcmd": ("sqlcmd", " -p", _ARGUMENTS + "-P *" + _ARGUMENT),
    "sshpass": ("sshpass", " -p", r"sshpass +(?:-\w +)?-p *" + _ARGUMENT),
    "zip": ("zip unzip", " -p ", r"\w{3,5}(?= )" + _ARGUMENTS + "-P +" + _ARGUMENT),
}

# Name: (what the URL must contain, pattern from its `://` on).
URLS = {
    "url-password": (
        "@",
        r"""://[^\s:/?#"<>]{0,200}:(?!\d+[/?#,])"""
        # The password may hold `@` and `/`, so it runs to the last `@` but never past a plain host.
        r"""((?:(?!://|@(?:localhost|[\w-]{1,63}[.:][\w.:-]{1,99})[/?,'])[^\s"<>]){1,500})@(?=[\w\[${/])""",
    ),
    "url-token": ("@", r"://(?=[\w-]{0,60}\d)([\w-]{20,300})(?::|:x-oauth-basic)?@"),
    "url-signature": ("sig", r"(?i)://[^\s\"<>]{1,1000}?[?&;](?:sig|[\w-]{0,9}signature)=([\w%+/=-]{8,})"),
    "webhook": (
        "hook",
        r"://(?:hooks\.slack\.com/\w+|[\w.]{0,20}discord(?:app)?\.com/api/webhooks|hooks\.zapier\.com/hooks"
        r"|[\w.-]{0,80}\.office\.com/webhook\w*)/([\w/@-]{16,})",
    ),
}


def rule_matches(text: str, lowered: str) -> Iterator[Span]:
    yield from _tokens(text)
    if "kind: secret" in lowered:
        from .manifests import secret_data

        yield from secret_data(text)
    for match in (*_phrases(text, lowered), *_urls(text, lowered), *_go_addresses(text)):
        from .values import is_placeholder

        secret = match.lastindex or 0
        if not is_placeholder(match[secret]):
            yield match.span(secret)


def _tokens(text: str) -> Iterator[Span]:
    # Long words are a small part of most text, so the many prefixes are looked for only there.
    # Those made of short pieces with no digit are names and paths.
    pieces, digits = mask(text, ALPHANUMERIC), mask(text, DIGITS)
    spans = [
        (start, end)
        for start, end in long_words(text, ALPHANUMERIC + "_-.:+/=~\\%", _SHORTEST_TOKEN)
        if digits.find(b"x", start, end) >= 0 or pieces.find(b"x" * 14, start, end) >= 0
    ]
    if not spans:
        return
    words = " ".join(text[start:end] for start, end in spans)
    found = sorted([*_prefixed_tokens(words), *_shaped_tokens(words)], reverse=True)
    offset = 0
    for start, end in spans:
        while found and found[-1][0] < offset + end - start:
            first, last = found.pop()
            yield start + first - offset, start + last - offset
        offset += end - start + 1


def _prefixed_tokens(words: str) -> Iterator[Span]:
    for prefixes, body in TOKENS.values():
        for prefix in prefixes.split():
            if prefix not in words:
                continue
            end = 0
            for start in occurrences(words, prefix):
                if start < end or not starts_word(words, start):
                    continue
                if match := re.compile(body).match(words, start + len(prefix)):
                    end = match.end()
                    yield start, end


def _shaped_tokens(words: str) -> Iterator[Span]:
    for literal, pattern in SHAPES.values():
        if literal in words:
            yield from (match.span() for match in re.finditer(pattern, words))


def _phrases(text: str, lowered: str) -> Iterator[re.Match[str]]:
    for words, companion, pattern in PHRASES.values():
        if companion not in lowered:
            continue
        for word in words.split():
            end = 0
            for start in occurrences(lowered, word):
                if start < end or not starts_word(text, start):
                    continue
                if match := re.compile(pattern).match(text, start):
                    end = match.end()
                    yield match


def _urls(text: str, lowered: str) -> Iterator[re.Match[str]]:
    for start in occurrences(text, "://"):
        url = lowered[start : start + 1000].split(None, 1)[0]
        for literal, pattern in URLS.values():
            if literal in url and (match := re.compile(pattern).match(text, start)):
                yield match


def _go_addresses(text: str) -> Iterator[re.Match[str]]:
    """`user:password@tcp(host)` has no scheme to look for."""
    for ending in ("@tcp(", "@unix("):
        for end in occurrences(text, ending):
            pattern = re.compile(
                r"""[\s"'`=/][\w.-]{1,64}:([^\s"'`]{1,100})$|^[\w.-]{1,64}:([^\s"'`]{1,100})$"""
            )
            if match := pattern.search(text, max(end - 170, 0), end):
                yield match
