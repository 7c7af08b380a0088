"""The one procedure for an agent in a session, as the skill, the hooks, the MCP server and the holds all word it."""


def review_command(options: str = "") -> str:
    """Return the command that has a change reviewed, in backticks. `options` starts with a space."""
    return f'`mandatemarshal review{options} "OBJECTIVE" --brief`'


REVIEW = f"run {review_command()}, or in a sandbox call the MCP tool `run_review` with that `objective`"
PROCEDURE = f"Make the change, then {REVIEW}. The objective says what was asked for."
