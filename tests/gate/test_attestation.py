"""Signed coverage is checked with no ledger, and only for the bytes and the base that were signed."""

import base64
import json

import pytest
from google.protobuf import json_format
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement

from mandatemarshal.base.errors import Refusal
from mandatemarshal.gate import attestation, notes, summary

UNSIGNED = "GATE_NOT_ATTESTED"


@pytest.fixture(autouse=True)
def keys(machine):
    machine.sh("""for name in key other; do ssh-keygen -q -t ed25519 -N '' -f ../$name
                  echo "$name@example.invalid $(cat ../$name.pub)" > ../$name.signers; done""")


def attest(gated, key="../key", **options):
    return attestation.attest(gated.decide(**options), key)


def verify(gated, signers="../key.signers", since=None):
    return attestation.verify(gated.ledger, gated.project, "HEAD", since, signers)


def signed(gated, **options):
    answer, _ = verify(gated, **options)
    return answer.how or answer.hold.code


def test_the_official_bindings_read_the_statement(gated):
    passed = gated.commit() and gated.review("pytest -q")
    attest(gated)
    payload = base64.b64decode(json.loads(gated.sh("git notes --ref mandatemarshal show"))["payload"])
    parsed = json_format.Parse(payload, statement_pb2.Statement())
    Statement.copy_from_pb(parsed).validate()
    assert parsed.subject[0].digest["gitTree"] == passed.tree and parsed.predicate["baseTree"] == passed.base.tree
    review = json.loads(payload)["predicate"]["steps"][0]["reviews"][0]
    assert (review["assurance"], review["rules"], review["checks"]) == ("observed", ["m-1"], ["pytest -q"])
    assert review["reviewer"] == {"host": "command", "requested": {"model": "asked", "effort": "high"}}


def test_only_an_allowed_signer_counts_and_the_ledger_does_not(gated):
    gated.reviewed_commit()
    assert signed(gated) == UNSIGNED
    attest(gated, "../other")
    assert signed(gated) == UNSIGNED
    attest(gated)
    assert verify(gated)[0].signers == ["key@example.invalid"]
    assert signed(gated, signers="../other.signers") == "reviewed"


def test_it_holds_through_a_squash_and_not_for_other_bytes(gated):
    gated.reviewed_commit(content="2")
    gated.reviewed_commit(content="3")
    attest(gated)
    assert signed(gated) == "reviewed"
    gated.sh("git reset -q --soft origin/main; git commit -qm squashed")
    assert signed(gated) == "reviewed"
    gated.commit(content="4")
    gated.sh("git notes --ref mandatemarshal copy HEAD~^{tree} HEAD^{tree}")
    assert signed(gated) == UNSIGNED


def test_an_edited_statement_does_not_count(gated):
    passed = gated.commit() and gated.review()
    attest(gated)
    envelope = json.loads(notes.lines(gated.project, passed.tree)[0])
    gated.commit(content="3")
    tree = gated.sh("git rev-parse HEAD^{tree}")
    forged = base64.b64decode(envelope["payload"]).replace(passed.tree.encode(), tree.encode())
    for line in (
        b"\xff not JSON",
        b"[" * 100_000,
        json.dumps(envelope | {"payload": base64.b64encode(forged).decode()}).encode(),
    ):
        notes.add(gated.project, tree, line)
    assert signed(gated) == UNSIGNED


def test_an_unreviewed_commit_cannot_ride_under_an_attestation(gated):
    start = gated.commit("src/smuggled.py")
    gated.commit()
    gated.waive()
    attest(gated, since=start)
    assert (signed(gated, since=start), signed(gated)) == ("waived", UNSIGNED)


def test_history_that_was_added_later_is_held(gated):
    gated.reviewed_commit()
    attest(gated)
    gated.commit("deploy.env", "secret")
    gated.sh("git rm -q deploy.env; git commit -qm retract")
    assert signed(gated) == "GATE_HISTORY_UNSEEN"


def test_attestations_chain_and_serve_a_stacked_pull_request(gated):
    lower = gated.reviewed_commit(content="2")
    attest(gated)
    middle = gated.reviewed_commit(content="3")
    gated.reviewed_commit(content="4")
    attest(gated, since=lower)
    assert verify(gated)[0].runs == ["run-1", "run-2", "run-3"]
    assert verify(gated, since=middle)[0].runs == ["run-3"]


def test_a_carry_is_signed_as_a_carry(gated):
    gated.reviewed_commit()
    gated.land("echo 2 > docs/guide.md")
    gated.sh("git rebase -q origin/main")
    attest(gated)
    assert signed(gated) == "carried"


def test_what_is_not_covered_or_not_new_is_not_signed(gated):
    with pytest.raises(Refusal, match="ATTEST_NOTHING_NEW"):
        attest(gated)
    gated.commit()
    with pytest.raises(Refusal, match="GATE_NOT_REVIEWED"):
        attest(gated)
    gated.review()
    with pytest.raises(Refusal, match="ATTEST_KEY_UNUSABLE"):
        attest(gated, "../missing")
    assert gated.sh("git for-each-ref refs/notes") == ""


def test_a_key_in_ssh_agent_signs(gated):
    gated.reviewed_commit()
    gated.sh("""MANDATEMARSHAL_OWNER_TOKEN=mmo_$(printf %048d 0) TMPDIR=/tmp ssh-agent sh -ec '
                ssh-add -q ../key; rm ../key; mandatemarshal attest --key ../key.pub'""")
    assert signed(gated) == "reviewed"


def test_a_signers_file_is_read_however_it_was_saved(gated, machine):
    gated.reviewed_commit()
    attest(gated)
    entry, file = (machine.root / "key.signers").read_text(), machine.root / "saved"
    for encoding in ("utf-8-sig", "utf-16"):
        file.write_bytes(f"{entry}\n# Who may attest\n".replace("\n", "\r\n").encode(encoding))
        assert signed(gated, signers=str(file)) == "reviewed"
    with pytest.raises(Refusal, match=r"GATE_SIGNERS_INVALID.*line 1"):
        verify(gated, "../key.pub")


def test_the_summary_keeps_other_peoples_text_as_text(gated):
    gated.commit()
    gated.review("echo `id` | tee <img src=x>\n# @everyone")
    attest(gated)
    lines = summary.markdown(*verify(gated)).splitlines()
    assert lines[0] == "### MandateMarshal: reviewed" and lines[-1] == "Signed by `key@example.invalid`."
    assert r"| `` echo `id` \| tee <img src=x> # @everyone `` |" in lines[-3] and "model not observed" in lines[-3]


def test_our_notes_can_be_pushed_and_nothing_else_under_their_name(gated):
    gated.reviewed_commit()
    attest(gated)
    assert gated.held(f"git push origin main {notes.REF}") == ""
    gated.commit(content="3")
    assert gated.held(f"git push origin +HEAD:{notes.REF}")
    gated.sh("git notes --ref mandatemarshal add -F src/app.py")
    assert gated.held(f"git push origin {notes.REF}")


def test_the_target_itself_does_not_pass_unsigned(gated):
    gated.reviewed_commit()
    attest(gated)
    gated.sh("git push -q")
    assert (signed(gated), signed(gated, signers="../other.signers")) == ("reviewed", UNSIGNED)


def test_a_shallow_clone_is_told_what_it_lacks(gated, machine):
    gated.reviewed_commit()
    attest(gated)
    gated.sh(f"""git push -q origin HEAD:topic {notes.REF}
                 git clone -q --depth 1 -b topic file://$PWD/../remote.git ../ci
                 git -C ../ci fetch -q --depth 1 origin {notes.REF}:{notes.REF} main:refs/remotes/origin/main""")
    check, folder = ("gate", "--signers", "../key.signers"), machine.root / "ci"
    assert machine.json(*check, cwd=folder, exit=3)["hold"]["code"] == "GATE_HISTORY_SHALLOW"
    gated.sh("git -C ../ci fetch -q --unshallow")
    assert machine.json(*check, cwd=folder)["how"] == "reviewed"
