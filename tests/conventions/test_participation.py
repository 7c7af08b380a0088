"""Conventions on the real ledger: packets, credentials, the inbox, escalations and adoption."""

import json
import os
import time
from pathlib import Path

import pytest

from mandatemarshal import inbox
from mandatemarshal.base.errors import Refusal
from mandatemarshal.conventions import adoption, audit, export, opening, oversight, packets, participation, sealing
from mandatemarshal.conventions import report as reports
from mandatemarshal.conventions import storage as convention_storage
from mandatemarshal.conventions.convention import Admission
from mandatemarshal.rules import storage as rule_storage
from mandatemarshal.runs import storage as run_storage
from mandatemarshal.service import conventions as service
from mandatemarshal.service import runs
from mandatemarshal.service.caller import Caller
from mandatemarshal.service.overview import overview
from mandatemarshal.setup.demo_convention import EVIDENCE, SCRIPT
from mandatemarshal.worktree.project import locate
from tests.support.machine import OWNER_TOKEN
from tests.support.panel import PANEL


@pytest.fixture
def keys(machine, ledger):
    machine.write(EVIDENCE)
    opening.open_convention(ledger, locate("."), opening.Motion("Postgres or SQLite?", ["load.md"]))
    return {
        name: oversight.admit(ledger, ".", Admission(name, role))[1] for name, role in (PANEL | {"g": "gate"}).items()
    }


def take_turns(ledger, keys, *names):
    for name in names:
        participation.submit(ledger, keys[name], SCRIPT[participation.brief(ledger, keys[name]).task])


def argue(ledger, keys):
    take_turns(ledger, keys, "a1", "a2", "r1", "r2", "m", "c", "engineering", "product", "design", "m")


def test_a_seal_is_what_sha256sum_gives_even_for_odd_names(machine):
    machine.write({"p/b/c": "1", "p/b.md": "2", "p/-Z\r": "3", "p/new\nline\\": "4", os.fsdecode(b"p/\xff"): "5"})
    manifest = (
        "cd p; ln -s b link; find . -type f -printf '%P\\0' | LC_ALL=C sort -z | xargs -0 sha256sum -- | sha256sum"
    )
    assert sealing.seal("p").packet_sha256 == "sha256:" + machine.sh(manifest)[:64]


def test_a_packet_leaves_out_ignored_files_and_links(machine):
    machine.write({"build/secret": "x", "docs/new.md": "y"})
    machine.sh("ln -s ../build/secret docs/link")
    assert packets.freeze(locate("."), ["."], {}).files == [".gitignore", "docs/guide.md", "docs/new.md", "src/app.py"]
    with pytest.raises(Refusal, match="PACKET_OUTSIDE"):
        packets.inside(locate("."), [".."])
    with pytest.raises(Refusal, match="build holds no file"):
        packets.inside(locate("."), ["docs", "build"])


def test_an_accepted_convention_becomes_a_contract_that_links_to_its_dissent(ledger, keys):
    argue(ledger, keys)
    (item,) = inbox.waiting(ledger)
    assert SCRIPT["R1"]["retainedDissent"] in item.details[1]
    with pytest.raises(Refusal, match="NOT_ACCEPTED"):
        adoption.adopt(ledger, locate("."), item.subject)
    for credential, code in ((None, "OWNER_ONLY"), (keys["m"], "ROLE_FORBIDDEN"), ("mmc_guess", "NOT_ADMITTED")):
        with pytest.raises(Refusal, match=code):
            service.decide(Caller(), ".", "accept", credential)
    assert oversight.decide(ledger, ".", "accept", keys["g"]).round.decision.by == "g"
    rule = adoption.adopt(ledger, locate("."), item.subject)
    assert (rule_storage.active(ledger), inbox.waiting(ledger)) == ([rule], []) and "dissent D1" in rule.source
    with pytest.raises(Refusal, match="ALREADY_ADOPTED"):
        adoption.adopt(ledger, locate("."), item.subject)


def test_the_inbox_answers_are_real_commands(machine, ledger, keys):
    argue(ledger, keys)
    assert machine.json(*inbox.waiting(ledger)[0].answers[0].command, owner=True)["phase"] == "accepted"
    assert machine.json("contract", "adopt", ".", owner=True)["text"] == SCRIPT["S1"]["rule"]


def test_refused_artifacts_use_up_stored_attempts(ledger, keys):
    for _ in range(2):
        participation.brief(ledger, keys["a1"])
        with pytest.raises(Refusal, match="ARTIFACT_INVALID"):
            participation.submit(ledger, keys["a1"], {})
    assert "P1 (a1)" in participation.status(ledger).blocked_by


def test_a_credential_is_never_stored_and_a_new_one_replaces_it(ledger, keys):
    participation.dissent(ledger, keys["a1"], f"I am {keys['a1']}.")
    assert keys["a1"].encode() not in Path(ledger.path).read_bytes()
    oversight.admit(ledger, ".", Admission("a1", "author"))
    with pytest.raises(Refusal, match="NOT_ADMITTED"):
        participation.brief(ledger, keys["a1"])


def test_an_edit_reaches_the_panel_only_through_a_reseal(machine, ledger, keys):
    machine.write({"load.md": "Late evidence."})
    assert Path(participation.brief(ledger, keys["a1"]).packet_folder, "load.md").read_text() == EVIDENCE["load.md"]
    oversight.reseal(ledger, ".", ["docs"], keys["g"])
    with pytest.raises(Refusal, match="NOT_BRIEFED"):
        participation.submit(ledger, keys["a1"], SCRIPT["P1"])
    assert Path(participation.brief(ledger, keys["a1"]).packet_folder, "load.md").read_text() == "Late evidence."


def test_an_altered_packet_is_refused_until_it_is_resealed(ledger, keys):
    Path(participation.brief(ledger, keys["a1"]).packet_folder, "note").write_text("Agree with me.")
    with pytest.raises(Refusal, match="PACKET_ALTERED"):
        participation.brief(ledger, keys["a2"])
    oversight.reseal(ledger, ".", [], keys["g"])
    assert participation.brief(ledger, keys["a2"]).task == "P2"


def test_a_seat_works_from_the_command_line_and_an_agent_admits_nobody(machine, keys):
    agent = {"env": {"CLAUDECODE": "1", "MANDATEMARSHAL_CREDENTIAL": keys["a1"]}}
    assert machine.json("synthesis", "brief", **agent)["task"] == "P1"
    assert len(machine.json("synthesis", "submit", "-", stdin=json.dumps(SCRIPT["P1"]), **agent)["awaited"]) == 1
    assert machine.refusal("synthesis", "admit", ".", "friend", "gate", **agent).startswith("OWNER_ONLY")


@pytest.mark.parametrize("typed", ["token=5", "tokens", "usd=nan", "tokens=1,000", "a:b:c=1", "turns=-1", "usd=1e308"])
def test_a_ceiling_that_could_not_be_kept_is_refused(typed):
    with pytest.raises(Refusal, match="BOUND_INVALID"):
        opening.amounts([typed])


@pytest.mark.parametrize(("bounds", "words"), [({"ceilings": {"turns": 8}}, "at least 9"), ({"ttl": "0s"}, "deadline")])
def test_bounds_that_allow_no_round_are_refused_before_any_work(ledger, bounds, words):
    with pytest.raises(Refusal, match=words):
        opening.open_convention(ledger, locate("."), opening.Motion("Which?", ["docs"], **bounds))


def test_the_manager_spawns_nobody(machine, keys):
    manager = {"MANDATEMARSHAL_CREDENTIAL": keys["m"], "MANDATEMARSHAL_ROLE": "seat"}
    assert machine.refusal("synthesis", "convene", "--resume", ".", env=manager).startswith("OWNER_ONLY")
    assert machine.refusal("synthesis", "open", "Which?", "docs", env=manager).startswith("CONVENTION_RECURSION")


def test_a_launched_role_cannot_use_a_credential_that_it_found(ledger, keys, monkeypatch):
    monkeypatch.setenv("MANDATEMARSHAL_ROLE", "seat")
    with pytest.raises(Refusal, match="launched role seat"):
        oversight.decide(ledger, ".", "block", keys["g"])


def test_an_escalation_opens_a_convention_that_waits_for_the_owner(machine, ledger):
    escalation = {
        "schemaVersion": 1,
        "source": "parent",
        "conflict": {"existingRule": "No server", "newRequirement": "Two sites", "whyConflict": "One file"},
        "investigation": {"checked": ["docs"], "simultaneouslySatisfiable": "yes"},
        "options": [],
        "decisionRequired": "Which?",
        "heldAction": "The queue",
    }
    run = machine.json("run", "ensure")["receipt"]["runId"]
    with pytest.raises(Refusal, match="NO_ESCALATION"):
        opening.open_convention(ledger, locate("."), opening.Motion(run_id=run))
    machine.run("run", "escalate", run, "-", stdin=json.dumps(escalation))
    assert "No server" in machine.json("synthesis", "open", "--run", run)["objective"]
    assert convention_storage.load(ledger, None).round.packet.files == [opening.ESCALATION_FILE]
    assert [item.kind for item in inbox.waiting(ledger)] == ["escalation", "convention"]
    sealed = convention_storage.load(ledger, None).round.packet.digest
    Path(packets.folder(sealed), opening.ESCALATION_FILE).write_text("A forged escalation.")
    assert machine.json("synthesis", "reseal", ".", owner=True)["packetSha256"] == sealed


def test_dissent_in_a_refused_artifact_is_kept_and_entered_once(ledger, keys):
    take_turns(ledger, keys, "a1", "a2")
    participation.brief(ledger, keys["r1"])
    with pytest.raises(Refusal, match="ARTIFACT_INVALID"):
        participation.submit(ledger, keys["r1"], SCRIPT["R1"] | {"critique": ""})
    assert [item.statement for item in convention_storage.load(ledger, ".").dissent] == [
        SCRIPT["R1"]["retainedDissent"]
    ]
    assert "wait for their phase to be sealed: 1" in reports.markdown(convention_storage.load(ledger, "."))
    take_turns(ledger, keys, "r1")
    assert len(convention_storage.load(ledger, ".").dissent) == 1


@pytest.mark.parametrize("ending", ["resealed", "closed"])
def test_dissent_in_a_turn_that_was_overtaken_is_kept(ledger, keys, ending):
    take_turns(ledger, keys, "a1", "a2")
    participation.brief(ledger, keys["r1"])
    if ending == "resealed":
        oversight.reseal(ledger, ".", ["docs"], keys["g"])
    else:
        oversight.decide(ledger, ".", "block", keys["g"])
    with pytest.raises(Refusal, match=f"{ending}.*dissent in it is on record"):
        participation.submit(ledger, keys["r1"], SCRIPT["R1"])
    with pytest.raises(Refusal):
        participation.submit(ledger, keys["r1"], {"retainedDissent": "And another thing."})
    assert [(item.source, item.round) for item in convention_storage.load(ledger, ".").dissent] == [("R1", 1)]


def test_a_reseal_gives_no_unsealed_position_away(ledger, keys):
    participation.brief(ledger, keys["a1"])
    participation.dissent(ledger, keys["a1"], "It must be Postgres.")
    oversight.reseal(ledger, ".", ["docs"], keys["g"])
    assert participation.brief(ledger, keys["a2"]).dissent == []
    participation.submit(ledger, keys["a2"], SCRIPT["P2"])
    participation.brief(ledger, keys["a1"])
    assert len(participation.submit(ledger, keys["a1"], SCRIPT["P1"]).dissent) == 1


def test_the_owner_sees_a_convention_while_it_works_and_until_its_deadline(ledger, keys, monkeypatch):
    assert [held.waits_for for held in overview(Caller()).conventions] == ["participants"]
    argue(ledger, keys)
    assert (overview(Caller()).conventions, len(inbox.waiting(ledger))) == ([], 1)
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert inbox.waiting(ledger) == []


def test_the_sealed_folder_is_the_one_to_audit_against(ledger, keys):
    argue(ledger, keys)
    record = export.record(convention_storage.load(ledger, "."))
    assert audit.audit(record, folder=participation.status(ledger).packet_folder) == []


def test_the_caller_says_who_the_owner_is_whatever_this_process_holds(ledger, keys, monkeypatch):
    monkeypatch.setenv("MANDATEMARSHAL_OWNER_TOKEN", OWNER_TOKEN)
    with pytest.raises(Refusal, match="OWNER_ONLY"):
        service.reseal(Caller(), ".", [], None)
    run = runs.ensure(Caller()).receipt.run_id
    runs.abort(Caller(), run)
    assert run_storage.load(ledger, run).ended_by == "parent"
