"""Secrets stay out of output and out of patches, and no code is hidden with them (T5)."""

import json

import pytest

from mandatemarshal.base import redaction, text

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


def with_dotenv(machine, name, value):
    machine.write({".env": f"{name}='{value}'\n"})
    return redaction.Secrets.around(str(machine.repo))


@pytest.mark.parametrize(
    "value", ["Sunshine", "made-up-horse", "made upab cdef ghij", "482913", "xKqPzWmRtYvB", "/Made/1Up", 'm(a;d"e\\9']
)
def test_a_password_of_any_look_is_kept_out_of_output_and_patches(machine, value):
    secrets = with_dotenv(machine, "DB_PASSWORD", value)
    assert secrets.in_output(f"{value} {json.dumps(value)}") == '[redacted] "[redacted]"'
    assert secrets.in_patch("a.py", f"+connect('{value}')") == "+connect('[secret: the value of DB_PASSWORD]')"
    assert value not in redaction.Secrets({}).in_patch(".env", f"+DB_PASSWORD='{value}'")


@pytest.mark.parametrize(
    "value", ["Server=db;Password=Made9@Up;", "db://app:Made9%40Up@db", "db?a=b&password=Made9@Up"]
)
def test_the_password_in_a_connection_string_is_known(machine, value):
    assert with_dotenv(machine, "DATABASE", value).in_output("bad Made9@Up") == "bad [redacted]"


@pytest.mark.parametrize(
    ("name", "value"),
    [("MODEL", "some-model-4-5-20250929"), ("AUTH_URL", "http://localhost:3000"), ("AUTH_KIND", "oauth2")],
)
def test_a_setting_in_a_dotenv_file_is_no_secret(machine, name, value):
    secrets, line = with_dotenv(machine, name, value), f'+{name}="{value}"'
    assert secrets.in_output(line) == secrets.in_patch("a.py", line) == secrets.in_patch(".env", line) == line


def test_a_password_that_is_the_projects_name_stays_in_paths(machine):
    output = "FAILED bookshop/test_bookshop.py::test_a"
    assert with_dotenv(machine, "DB_PASSWORD", "bookshop").in_output(output) == output


def test_a_key_is_blanked_but_not_the_words_after_a_mention_of_one(secrets):
    first = "-----BEGIN PRIVATE KEY-----"
    assert secrets.in_output(f"{first}\n{KEY_LINE}\n3 failed") == f"{first}\n[redacted]\n3 failed"
    assert text.without_tokens(f"Accept {first} and test it") == f"Accept {first} and test it"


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
        ("a.go", '+password := "made7up7made"', "made7up7made"),
        ("compose.yml", "+  - POSTGRES_PASSWORD=made7up7made", "made7up7made"),
        (".netrc", "+machine a login b password made7up7made", "made7up7made"),
        (".pgpass", "+db:5432:app:me:made7up", "made7up"),
        ("master.key", f"+{KEY_LINE}", KEY_LINE),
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
        ("a.py", "+H = '-----BEGIN PRIVATE KEY-----'\n+import deleteEverythingNow2x\n+rm -r /home/user1/all/the/files"),
        ("a.py", '+tokenizer = "cl100k_base"\n+secret_name = "prod-db-v2"\n+import hf_load_model_v2_from_cache'),
        ("a.py", "+a='http://localhost:3000',b=wipe,c='x@y'"),
        (".env", '+AUTH_ENABLED=false\n+DB_PASS="$(wipe)"\n+DB_PASS="a";wipe;B="c"'),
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
        ("mysql -uroot -pMade1up db", "mysql"),
        ("curl -u me:Made1up localhost", "curl"),
        ("curl -H 'Authorization: Bearer made1up' localhost", "Bearer"),
        ("mvn -Ddb.password=Made1up test", "Ddb.password"),
        ("PASSWORD_HASHER=md5 SECRET_KEY=not-a-secret mysql -p -P 3306", None),
        ("psql postgres://app:made8up@db/app", "a URL"),
        ('PGPASSWORD="$PW" SECRET_KEY=test SORT_KEY=name SKIP_AUTH=1 pytest -k password', None),
        ("DATABASE_URL=postgres://postgres:postgres@localhost/app pytest", None),
    ],
)
def test_a_password_typed_into_a_command_is_found(command, place):
    assert redaction.typed_password(command) == place


def test_a_request_names_its_secrets_and_keeps_its_words(machine):
    machine.write({".dev.vars": "DB_PASSWORD=shop_front\nAPP_SECRET='p@made3!w(rd'", ".env-example": "A_TOKEN=put1in2"})
    said = redaction.Secrets.around(str(machine.repo)).in_request(
        "In shop_front, drop `shop_front`, p@made3!w(rd, put1in2"
    )
    assert (
        said == "In shop_front, drop `[secret: the value of DB_PASSWORD]`, [secret: the value of APP_SECRET], put1in2"
    )
