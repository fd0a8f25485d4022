"""Finds the tokens of cloud and service providers by their own shape."""

import re
from collections.abc import Iterator

from .text import ALPHANUMERIC, DIGITS, Span, mask, word_matches

_SHORTEST_TOKEN = 20
_TOKEN_ALPHABET = ALPHANUMERIC + "_-.:+/=~\\%"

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
_BODIES = {prefix: body for prefixes, body in TOKENS.values() for prefix in prefixes.split()}

# Name: (what a long word must contain, pattern), for tokens with no fixed beginning.
SHAPES = {
    "azure-client": ("Q~", r"[\w~.-]{3}\dQ~[\w~.-]{31,34}"),
    "azure-key": ("JQQJ99", r"[\w+/]{52}JQQJ99[\w+/=]{18,}"),
    "telegram": (":AA", r"\d{6,12}:AA[\w-]{30,}"),
    "terraform": (".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{40,}"),
}


def token_spans(text: str) -> Iterator[Span]:
    for start, end in _long_words(text):
        word = text[start:end]
        for prefix, body in _BODIES.items():
            if prefix in word:
                for match in word_matches(word, word, prefix, re.escape(prefix) + body):
                    yield start + match.start(), start + match.end()
        for literal, pattern in SHAPES.values():
            if literal in word:
                for match in re.finditer(pattern, word):
                    yield start + match.start(), start + match.end()


def _long_words(text: str) -> Iterator[Span]:
    """The words that could hold a token. Those made of short pieces with no digit are names and paths."""
    words, pieces, digits = mask(text, _TOKEN_ALPHABET), mask(text, ALPHANUMERIC), mask(text, DIGITS)
    end = 0
    while (start := words.find(b"x" * _SHORTEST_TOKEN, end)) >= 0:
        end = words.find(b" ", start)
        if b"x" in digits[start:end] or b"x" * 14 in pieces[start:end]:
            yield start, end
