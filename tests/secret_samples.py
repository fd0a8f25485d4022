"""Made-up secrets, put together at run time so that no scanner finds one in the repository."""

import random
import string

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


# By the name of the rule that must find each.
TOKEN_SAMPLES = {
    "age": "AGE-SECRET-KEY-1" + noise(58, CAPITALS),
    "alibaba": "LTAI" + noise(20),
    "atlassian": "ATATT3" + noise(180),
    "aws-bedrock": "ABSK" + noise(110),
    "aws-key-id": "AKIA" + noise(16, CAPITALS),
    "aws-session": "IQoJb3JpZ2lu" + noise(300, ALPHANUMERIC + "+/"),
    "azure-client": "abc8Q~" + noise(34),
    "azure-key": noise(52) + "JQQJ99" + noise(26),
    "base64-pem": "LS0tLS1CRUdJTi" + "BSU0EgUFJJ" + noise(200),
    "cogniz": "mp_" + noise(32),
    "databricks": "dapi" + noise(32, HEX),
    "digitalocean": "dop_v1_" + noise(64, HEX),
    "discord-bot": f"MT{noise(24)}.{noise(6)}.{noise(38)}",
    "docker": "dckr_pat_" + noise(27),
    "doppler": "dp.pt." + noise(43),
    "github": "ghp_" + noise(36),
    "gitlab": "glpat-" + noise(20),
    "google-api": "AIza" + noise(35),
    "google-oauth": "ya29." + noise(120),
    "grafana": "glsa_" + noise(41),
    "hugging-face": "hf_" + noise(34, string.ascii_letters),
    "jwt": f"eyJ{noise(33)}.eyJ{noise(70)}.{noise(43)}",
    "mem0": "m0sk_" + noise(43),
    "model-hosts": "gsk_" + noise(52),
    "new-relic": "NRAK-" + noise(27, CAPITALS),
    "npm": "npm_" + noise(36),
    "openai-anthropic": "sk-ant-" + "api03-" + noise(95, ALPHANUMERIC + "_-"),
    "pypi": "pypi-Ag" + noise(150),
    "sendgrid": f"SG.{noise(22)}.{noise(43)}",
    "services": "lin_api_" + noise(40),
    "shopify": "shpat_" + noise(32, HEX),
    "slack": "xoxb-" + f"{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "square": "sq0atp-" + noise(22),
    "stripe": "sk_live_" + noise(24),
    "telegram": f"{noise(10, string.digits)}:AA{noise(33)}",
    "terraform": f"{noise(14)}.atlasv1.{noise(67)}",
    "twilio-mailgun": "SK" + noise(32, HEX),
    "vault": "hvs." + noise(90),
}
