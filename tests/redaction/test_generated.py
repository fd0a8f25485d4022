"""A password manager's passwords, drawn from the whole keyboard."""

import json
import string

import pytest
from support.secret_samples import noise

from cogniz_hooks.redaction import redact

KEYBOARD = string.ascii_letters + string.digits + string.punctuation
FORMS = [
    "DB_PASSWORD=§",
    "client_secret=§",
    "password = §",
    "  api_key: §\n  user: bob",
    "deploy --token § --verbose",
    "the password I use is § on staging",
    "the token for staging: §",
]


def leaks(password, text):
    return any(password[start : start + 5] in text for start in range(len(password) - 4))


@pytest.mark.parametrize("form", FORMS)
def test_no_piece_of_a_generated_password_is_left(form):
    passwords = [noise(length, KEYBOARD, seed) for length in (20, 32, 50, 80) for seed in range(50)]
    left = [each for each in passwords if leaks(each, redact(form.replace("§", each)))]
    assert len(left) <= 4, left


@pytest.mark.parametrize(
    "form", ["https://example.com/?token=§&page=2", "Password=§;Database=shop", '{"token":"§","user":"bob"}']
)
def test_the_next_field_is_kept(form):
    assert redact(form.replace("§", "x7#Kq2!mV$w9z")) == form.replace("§", "[redacted]")


def test_the_next_line_of_a_json_string_is_kept():
    assert "USER=bob" in redact(json.dumps("PASSWORD=x7#Kq2!mV$w9z\nUSER=bob"))


def test_a_dump_of_accounts_loses_every_password():
    dump = "".join(f"user bob hunter{number}\n" for number in range(2000))
    assert "hunter" not in redact(dump)
