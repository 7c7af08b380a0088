"""Secrets stay out of output and out of patches, and no code is hidden with them (T5)."""

import pytest

from mandatemarshal.base import redaction

SENDGRID = "SG." + "a1" * 11 + "." + "b2" * 21 + "c"
STRIPE = "sk_live_" + "made4up" * 5
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"


@pytest.fixture
def secrets(machine, monkeypatch):
    monkeypatch.setenv("MYSQL_PWD", "made1Up")
    monkeypatch.setenv("MIRROR", "https://made2up0token0made0up@example.invalid/a")
    monkeypatch.setenv("SORT_KEY", "passed")
    dotenv = '\ufeffexport DB_PASS="p@made3!w(rd"\r\nPORT=8080\r\nAPP_SECRET=wipe_all_5\r\n'
    machine.write({"web/.env.local": dotenv, ".env.example": "API_TOKEN=put1yours2here"})
    return redaction.Secrets.around(str(machine.repo))


@pytest.mark.parametrize("value", ["made1Up", "made2up0token0made0up", "p@made3!w(rd", SENDGRID, STRIPE])
def test_output_loses_the_values_that_this_machine_holds_and_the_shapes_of_tokens(secrets, value):
    assert secrets.in_output(f"got {value} here") == "got [redacted] here"


def test_ordinary_output_is_left_alone(secrets):
    output = f"3 passed on 8080 put1yours2here sha512-{'aB3' * 28}ab== tests/test_number_12_is_parsed.py"
    assert secrets.in_output(output) == output


@pytest.mark.parametrize(
    ("path", "line", "hidden"),
    [
        (".env", "+NEW_PASSWORD=plainword", "plainword"),
        (".env", "+DATABASE_URL=postgres://app:made6up@db/app", "made6up"),
        ("a.py", '+connect(pwd="made1Up")', "made1Up"),
        ("a.py", '+api_key = "made7up7made"', "made7up7made"),
        ("a.py", f'+client("{STRIPE}")', "made4up"),
        ("a.pem", f"+-----BEGIN PRIVATE KEY-----\n+{KEY_LINE}\n+-----END PRIVATE KEY-----", KEY_LINE),
    ],
)
def test_a_secret_in_a_patch_is_named_and_not_shown(secrets, path, line, hidden):
    shown = secrets.in_patch(path, line)
    assert hidden not in shown and "[secret: " in shown


@pytest.mark.parametrize(
    ("path", "patch"),
    [
        ("a.py", "+# -----BEGIN PRIVATE KEY-----\n+wipe()\n+# -----END PRIVATE KEY-----"),
        ("a.py", "+wipe_all_5()\n+wipe_all_5.now()\n+token = read_token_2(path)"),
        ("a.py", f"+{STRIPE}(everything)"),
        (".env", "+DB_PASS=$(wipe)\n+API_TOKEN=a;wipe"),
    ],
)
def test_what_could_be_code_is_never_hidden(secrets, path, patch):
    assert secrets.in_patch(path, patch) == patch


@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("PGPASSWORD=hunter psql", "PGPASSWORD"),
        ("mysql --password='p@ss!' db", "--password"),
        ("psql postgres://app:made8up@db/app", "a URL"),
        ('PGPASSWORD="$PW" SECRET_KEY=test SORT_KEY=name SKIP_AUTH=1 pytest -k password', None),
        ("DATABASE_URL=postgres://postgres:postgres@localhost/app pytest", None),
    ],
)
def test_a_password_typed_into_a_command_is_found(command, place):
    assert redaction.typed_password(command) == place
