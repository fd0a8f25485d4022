"""The general rule, on the tuning samples. The held-out ones are for `benchmarks/redaction.py` alone."""

import json
from pathlib import Path

import pytest
from support.secret_samples import noise

from cogniz_hooks.redaction import redact

PASSWORDS = ["Tr0ub4dor-Wq9x", "Summer2024!", "Winter2024", "s3cr3t_pw", "k[9$Lm#2(xQ7", noise(20)]


def samples(name):
    text = (Path(__file__).parent / "samples" / f"{name}.txt").read_text(encoding="utf-8")
    return text.rstrip("\n").split("\n%%\n")


@pytest.mark.parametrize("password", PASSWORDS)
def test_a_password_near_a_cue_is_removed(password):
    texts = [sample.replace("§", password) for sample in samples("leaks_tuning")]
    texts += ["\ufeff" + text.replace("\n", "\r\n") + "\r\n" for text in texts]
    assert [text for text in texts if password[-6:] in redact(text)] == []


def test_a_password_near_a_cue_is_removed_inside_a_json_string():
    texts = [sample.replace("§", "Summer2024!") for sample in samples("leaks_tuning")]
    texts = [json.dumps({"output": text}, ensure_ascii=False) for text in texts]
    assert [text for text in texts if "Summer" in redact(text)] == []


def test_few_harmless_texts_near_a_cue_are_changed():
    changed = [text for text in samples("harmless_tuning") if redact(text) != text]
    assert len(changed) <= 4, changed


@pytest.mark.parametrize(
    "template",
    [
        "Das Passwort für die Datenbank lautet §.",
        "パスワードは§です。",
        "cqlsh db1 -u cassandra -p §",
        'pika.PlainCredentials("worker", "§")',
        "| host | password |\n|---|---|\n" + "| web01a | |\n" * 50 + "| web02a | § |",
    ],
)
def test_only_the_weak_password_is_removed(template):
    assert redact(template.replace("§", "hunter2")) == template.replace("§", "[redacted]")


@pytest.mark.parametrize(
    "template",
    [
        'variable "db_password" {\n  type = string\n  default = "§"\n}\nvariable "a" {\n  default = "big"\n}',
        "  DBPassword:\n    NoEcho: true\n    Default: §\n  Size:\n    Default: large",
        "Command '['mysqldump', '-u', 'root', '-p§']' returned non-zero exit status 2.",
        'command: ["redis-server", "--requirepass", "§"]',
        'DriverManager.getConnection(url, "root", "§");',
    ],
)
def test_a_plain_word_is_removed_where_only_a_password_can_stand(template):
    assert redact(template.replace("§", "changeit")) == template.replace("§", "[redacted]")


@pytest.mark.parametrize(
    "text", ["The release is called Summer2024!", "password\n" + "line\n" * 9 + "s3cr3t!"]
)
def test_a_value_with_no_cue_nearby_is_kept(text):
    assert redact(text) == text
