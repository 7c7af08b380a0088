"""Roles are semantic, and their routes are data that the Owner can override (R11)."""

import pytest

from mandatemarshal.base.config import HostSettings
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import EFFORTS, Route
from mandatemarshal.hosts import models


@pytest.mark.parametrize("effort", EFFORTS)
def test_those_with_authority_run_at_the_authority_effort_and_implementers_at_their_own(effort):
    def route(role):
        return models.route("codex", HostSettings(), role, effort)

    for role in ("parent", "packet-planner", "seat", "fresh-reviewer"):
        assert route(role) == Route("gpt-6-astra", effort)
    assert route("routine-implementer") == Route("gpt-5.6-luna", "max")
    assert route("complex-implementer") == Route("gpt-5.6-terra", "high")


def test_an_override_replaces_only_what_it_names_and_the_parents_reaches_planner_and_seats():
    own = HostSettings(routes={"parent": Route("next"), "routine-implementer": Route(effort="low")})
    assert models.route("codex", own, "seat", "high") == Route("next", "high")
    assert models.route("codex", own, "fresh-reviewer", "high") == Route("gpt-6-astra", "high")
    assert models.route("codex", own, "routine-implementer", "high") == Route("gpt-5.6-luna", "low")


def test_a_profile_replaces_only_the_reviewer():
    own = HostSettings(profile="sol-high-compat")
    assert models.route("codex", own, "fresh-reviewer", "high") == Route("gpt-5.6-sol", "high")
    assert models.route("codex", own, "parent", "high") == Route("gpt-6-astra", "high")


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        (HostSettings(profile="sol-high-compat"), 'exactly the authority effort, medium.*set effort = "high"'),
        (HostSettings(profile="sol"), "choose sol-high-compat"),
        (HostSettings(profile="sol-high-compat", routes={"fresh-reviewer": Route("other")}), "keep only one"),
        (HostSettings(routes={"fresh-reviewer": Route(effort="low")}), "exactly the authority effort"),
        (HostSettings(routes={"fresh-reviewer": Route(effort="ultra")}), "the effort 'ultra'"),
    ],
)
def test_a_reviewer_that_cannot_be_given_exactly_is_refused(own, cause):
    with pytest.raises(Refusal, match=f"ROUTE_UNAVAILABLE: .*{cause}"):
        models.route("codex", own, "fresh-reviewer", "medium")


def test_the_role_profiles_keep_the_names_that_skills_use():
    routes = {agent.name: agent.route for agent in models.agents("codex", HostSettings(), "medium")}
    assert routes == {
        "mandatemarshal_routine_implementer": Route("gpt-5.6-luna", "max"),
        "mandatemarshal_complex_implementer": Route("gpt-5.6-terra", "high"),
        "mandatemarshal_fresh_reviewer": Route("gpt-6-astra", "medium"),
        "mandatemarshal_fresh_reviewer_astra": Route("gpt-6-astra", "high"),
        "mandatemarshal_fresh_reviewer_sol_compat": Route("gpt-5.6-sol", "high"),
        **{f"mandatemarshal_fresh_reviewer_astra_{effort}": Route("gpt-6-astra", effort) for effort in EFFORTS},
    }


@pytest.mark.parametrize(
    ("spelled", "model", "is_same"),
    [
        ("us.anthropic.claude-opus-5-6-v1:0", "claude-opus-5-6", True),
        (
            "arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-6-v1[1m]",
            "claude-opus-5-6",
            True,
        ),
        ("claude-opus-5-6@20261101", "claude-opus-5-6-20261101", True),
        ("openai.gpt-5.6-luna", "gpt-5.6-luna", True),
        ("openai/gpt-6-astra", "gpt-6-astra", True),
        ("claude-opus-5-6-20261101", "claude-opus-5-6-20261202", False),
        ("openai.gpt-6.3-astra", "gpt-6-astra", False),
        ("gpt-6.1-sol", "gpt-5.1-sol", False),
        ("deepseek-v3", "deepseek-v4", False),
    ],
)
def test_a_providers_spelling_is_the_same_model_and_nothing_else_is(spelled, model, is_same):
    assert (models.mismatch("parent", Route(model), Route(spelled)) is None) == is_same
