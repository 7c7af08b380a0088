"""The skills and profiles say what is true of the program that ships them."""

import json
import re
import shlex
import tomllib

import pytest

from mandatemarshal.base.config import Config
from mandatemarshal.cli import parser
from mandatemarshal.hosts.charters import charter
from mandatemarshal.runs import escalation, packet
from mandatemarshal.setup import kit

SKILL = "skills/mandatemarshal/SKILL.md"


def test_codex_has_a_profile_for_each_route():
    profiles = [tomllib.loads(content) for content in kit.profiles("codex", Config(effort="xhigh")).values()]
    routes = {
        it["name"].removeprefix("mandatemarshal_"): (it["model"], it["model_reasoning_effort"]) for it in profiles
    }
    assert routes == {
        "routine_implementer": ("gpt-5.6-luna", "max"),
        "complex_implementer": ("gpt-5.6-terra", "high"),
        "fresh_reviewer": ("gpt-6-astra", "xhigh"),
        "fresh_reviewer_astra": ("gpt-6-astra", "high"),
        "fresh_reviewer_sol_compat": ("gpt-5.6-sol", "high"),
        **{f"fresh_reviewer_astra_{it}": ("gpt-6-astra", it) for it in ("low", "medium", "high", "xhigh", "max")},
    }
    for profile in profiles:
        part = "reviewer" if "reviewer" in profile["name"] else "implementer"
        assert profile["developer_instructions"].startswith(charter(part))
        assert profile.get("sandbox_mode") == ("read-only" if part == "reviewer" else None)


def test_claude_codes_reviewer_has_the_same_charter_and_can_only_read():
    profile = kit.profiles("claude", Config())["agents/mandatemarshal_fresh_reviewer.md"]
    assert charter("reviewer") in profile and '\ntools: "Read, Grep, Glob"\n' in profile


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_the_skill_has_its_triggers_its_references_and_the_hosts_profiles(host):
    made = kit.skills(host, Config())
    description = json.loads(re.search(r"(?m)^description: (.*)", made[SKILL])[1])
    assert all(
        trigger in description for trigger in ("Use MandateMarshal", "MandateMarshalを使って", "$mandatemarshal")
    )
    assert all(f"skills/mandatemarshal/{name}" in made for name in re.findall(r"references/[\w.-]+md", made[SKILL]))
    assert all(f"`{name.split('/')[1].split('.')[0]}`" in made[SKILL] for name in kit.profiles(host, Config()))
    assert all(map(kit.is_untouched, made.values()))


def test_every_command_in_the_skill_exists_and_is_an_agents_to_run():
    lines = re.findall(r"`mandatemarshal ([^`]+)`", kit.skills("codex", Config())[SKILL].rpartition("<!--")[0])
    assert len(lines) > 10
    assert not any(parser.parse(shlex.split(line)).declared.owner for line in lines)


def test_every_tool_in_the_skill_is_the_one_for_its_command():
    pairs = re.findall(r"`mandatemarshal ([^`]+)`\s\[`(\w+)`\]", kit.skills("codex", Config())[SKILL])
    assert len(pairs) > 10
    assert all(parser.parse(shlex.split(line)).declared.tool in (tool, None) for line, tool in pairs)


def test_the_skills_packet_and_escalation_are_accepted():
    reference = kit.skills("codex", Config())["skills/mandatemarshal/references/role-contracts.md"]
    first, second = map(json.loads, re.findall(r"(?s)```json\n(.*?)```", reference))
    assert packet.from_document(first).routing.lane == "routine-implementer"
    assert len(escalation.from_document(second).options) == 2


def test_other_line_ends_are_no_edit():
    assert kit.is_untouched("\ufeff" + kit.skills("codex", Config())[SKILL].replace("\n", "\r\n"))
