"""Other people's text stays text."""

import json

import pytest

from mandatemarshal.base import text


def test_nothing_can_steer_a_terminal():
    assert text.printable("a\x1b[2J\rb\u202ec\x9b\r\n日本語\t") == "a\\x1b[2J\\rb\\u202ec\\x9b\n日本語\t"


def test_json_reads_back_the_same_once_it_is_printable():
    value = ["\x7f\x9b\u202e", "caf\udce9", "🚧"]
    assert json.loads(text.printable(json.dumps(value, ensure_ascii=False), as_json=True).encode()) == value


@pytest.mark.parametrize(
    "line",
    [
        "Authorization: Bearer s3cr3ts3cr3t",
        "postgres://app:s3cr3t@db/app",
        'API_KEY="s3cr3ts3cr3t"',
        "password: ABC-defgh-s3cr3t",
        "TOKENS=12345678-s3cr3t",
        "API_KEY_HEADER=s3cr3ts3cr3t",
        "sk-ant-s3cr3ts3cr3ts3cr3t",
        "-----BEGIN RSA PRIVATE KEY-----\ns3cr3t\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_what_has_the_shape_of_a_secret_is_blanked(line):
    assert "s3cr3t" not in text.redact(line)


def test_ordinary_words_about_secrets_are_left_alone():
    line = "Bearer authentication: the token: rotation is not checked in tests/test_password.py:12: see https://example.invalid:8080/a@b"
    assert text.redact(line) == line


def test_settings_about_secrets_are_left_alone():
    line = "Keep max_tokens=10000000, token_store=postgres and secret_backend=vault-kv2. Token: JWT-based auth."
    assert text.redact(line) == line
