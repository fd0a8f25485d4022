"""Made-up secrets, put together at run time so that no scanner finds one in the repository."""

import random
import string
from functools import partial

ALPHANUMERIC = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
CAPITALS = string.ascii_uppercase + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{length}:{seed}").choices(alphabet, k=length))


def key_marker(edge, kind="RSA PRIVATE KEY"):
    return f"-----{edge} {kind}-----"


KEY_BODY = [*(noise(64, ALPHANUMERIC + "+/", seed) for seed in range(3)), noise(10) + "=="]


def private_key_lines(kind="RSA PRIVATE KEY"):
    return [key_marker("BEGIN", kind), *KEY_BODY, key_marker("END", kind)]


def token_samples(seed=0):
    """By the name of the rule that must find each."""
    drawn = partial(noise, seed=seed)
    return {
        "age": "AGE-SECRET-KEY-1" + drawn(58, CAPITALS),
        "alibaba": "LTAI" + drawn(20),
        "atlassian": "ATATT3" + drawn(180),
        "aws-bedrock": "ABSK" + drawn(110),
        "aws-key-id": "AKIA" + drawn(16, CAPITALS),
        "aws-session": "IQoJb3JpZ2lu" + drawn(300, ALPHANUMERIC + "+/"),
        "azure-client": "abc8Q~" + drawn(34),
        "azure-key": drawn(52) + "JQQJ99" + drawn(26),
        "base64-pem": "LS0tLS1CRUdJTi" + "BSU0EgUFJJ" + drawn(200),
        "cogniz": "mp_" + drawn(32),
        "databricks": "dapi" + drawn(32, HEX),
        "digitalocean": "dop_v1_" + drawn(64, HEX),
        "discord-bot": f"MT{drawn(24)}.{drawn(6)}.{drawn(38)}",
        "docker": "dckr_pat_" + drawn(27),
        "doppler": "dp.pt." + drawn(43),
        "github": "ghp_" + drawn(36),
        "gitlab": "glpat-" + drawn(20),
        "google-api": "AIza" + drawn(35),
        "google-oauth": "ya29." + drawn(120),
        "grafana": "glsa_" + drawn(41),
        "hugging-face": "hf_" + drawn(34, string.ascii_letters),
        "jwt": f"eyJ{drawn(33)}.eyJ{drawn(70)}.{drawn(43)}",
        "mem0": "m0sk_" + drawn(43),
        "model-hosts": "gsk_" + drawn(52),
        "new-relic": "NRAK-" + drawn(27, CAPITALS),
        "npm": "npm_" + drawn(36),
        "openai-anthropic": "sk-ant-" + "api03-" + drawn(95, ALPHANUMERIC + "_-"),
        "pypi": "pypi-Ag" + drawn(150),
        "sendgrid": f"SG.{drawn(22)}.{drawn(43)}",
        "services": "lin_api_" + drawn(40),
        "shopify": "shpat_" + drawn(32, HEX),
        "slack": "xoxb-" + f"{drawn(12, string.digits)}-{drawn(13, string.digits)}-{drawn(24)}",
        "square": "sq0atp-" + drawn(22),
        "stripe": "sk_live_" + drawn(24),
        "telegram": f"{drawn(10, string.digits)}:AA{drawn(33)}",
        "terraform": f"{drawn(14)}.atlasv1.{drawn(67)}",
        "twilio-mailgun": "SK" + drawn(32, HEX),
        "vault": "hvs." + drawn(90),
    }


TOKEN_SAMPLES = token_samples()


# Values that only their surroundings give away.
SETTINGS = (
    "DB_PASSWORD={}",
    "export SERVICE_API_TOKEN='{}'",
    'client_secret = "{}"',
    'const apiKey = "{}";',
    "password: {}",
    '{{"access_token": "{}"}}',
    "postgres://app:{}@db.example/shop",
    "https://api.example/v1?api_key={}",
    "Authorization: Bearer {}",
    "X-Api-Key: {}",
    "deploy --password {}",
    "curl -u admin:{} https://api.example",
    "<private>{}</private>",
    key_marker("BEGIN") + "\n{}\n" + key_marker("END"),
)


def generated_secrets(count):
    """Pairs of a text and the part of it that must be kept nowhere, going through every shape in turn."""
    found = []
    for seed in range(1, count):
        found += [(f"it is {token} now", token) for token in token_samples(seed).values()]
        values = (noise(20 + at, seed=f"setting {seed}") for at in range(len(SETTINGS)))
        found += [(shape.format(value), value) for shape, value in zip(SETTINGS, values, strict=True)]
        if len(found) >= count:
            break
    return found[:count]
