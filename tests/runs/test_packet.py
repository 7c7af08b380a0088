"""What makes a packet complete, and what it owns."""

import pytest

from mandatemarshal.base.errors import Refusal
from mandatemarshal.runs import packet
from tests.support import packets


def test_every_missing_or_blank_field_is_named_at_once():
    partial = packets.packet(owns=()) | {"routing": {"lane": "routine-implementer"}, "returnContract": "  "}
    del partial["interfaces"]
    with pytest.raises(Refusal, match="PACKET_INCOMPLETE") as refusal:
        packet.from_document(partial)
    for field in ("routing.reason", "ownership.allowedPaths", "returnContract", "interfaces"):
        assert field in refusal.value.cause


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        (packets.packet(forbidenCommands=["rm"]), "forbidenCommands is not a known field"),
        (packets.packet(lane="quick"), "must be one of complex-implementer, routine-implementer"),
        (packets.packet(owns=["../other"]), "outside the project"),
        (packets.packet(owns=["src\\app"]), "backslash"),
        (packets.packet(forbiddenCommands=["re:("]), "cannot be read"),
        (packets.packet(requiredFlags=[{"command": "pytest", "flag": "'"}]), "cannot be read"),
        (packets.packet() | {"constraints": "none"}, "must be a list"),
    ],
)
def test_a_mistake_is_refused_before_it_can_cost_a_rule(document, complaint):
    with pytest.raises(Refusal, match=complaint):
        packet.from_document(document)


@pytest.mark.parametrize(
    ("owns", "contract", "unowned"),
    [
        (["src/"], {}, ["vendor/src/a.py", "README.md", "docs/README.md", ".github/ci.yml"]),
        (["./src", "README.md", ".github"], {}, ["vendor/src/a.py", "docs/README.md"]),
        (["*.md", "*.py", "!src/keys.py"], {}, ["src/keys.py", ".github/ci.yml"]),
        (["."], {"forbiddenWritePaths": ["KEYS.py"]}, ["src/keys.py"]),
        (["."], {"allowedWritePaths": ["src/", "**/*.md", "vendor"]}, [".github/ci.yml"]),
    ],
)
def test_ownership_is_from_the_top_level_and_forbidding_wins(owns, contract, unowned):
    paths = ["src/a.py", "src/keys.py", "vendor/src/a.py", "README.md", "docs/README.md", ".github/ci.yml"]
    assert packet.from_document(packets.packet(owns=owns, **contract)).unowned(paths) == unowned


@pytest.mark.parametrize("typed", [".", "app.py", "./app.py", "../src", "src/", "*.py", "{repo}/src"])
def test_a_path_typed_in_a_subfolder_owns_what_was_meant(machine, monkeypatch, typed):
    monkeypatch.chdir(machine.repo / "src")
    given = packet.compose("Do it", [packet.as_pattern(typed.format(repo=machine.repo), str(machine.repo))])
    assert given.unowned(["src/app.py", "docs/guide.md"]) == ["docs/guide.md"]


def test_a_file_with_brackets_in_its_name_can_be_owned(machine):
    machine.write({"app/[id].tsx": ""})
    given = packet.compose("Do it", [packet.as_pattern("app/[id].tsx", str(machine.repo))])
    assert given.unowned(["app/[id].tsx", "app/i.tsx"]) == ["app/i.tsx"]


@pytest.mark.parametrize(("typed", "meant"), [("new.py", "src/new.py"), ("app/[slug]/", "src/app/[slug]/page.tsx")])
def test_a_path_that_does_not_exist_yet_is_from_the_current_folder(machine, monkeypatch, typed, meant):
    monkeypatch.chdir(machine.repo / "src")
    given = packet.compose("Do it", [packet.as_pattern(typed, str(machine.repo))])
    assert given.unowned([meant, "new.py"]) == ["new.py"]
