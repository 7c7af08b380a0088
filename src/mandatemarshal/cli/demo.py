"""`demo`."""

from argparse import Namespace

from mandatemarshal.cli import output, progress
from mandatemarshal.cli.command import Reply, command
from mandatemarshal.service.demo import play
from mandatemarshal.service.narrative import Line

_NOTICE = "The agents here are scripted, so no key is needed. Git, the checks and every decision are real."


@command("demo", example="demo")
def demo(arguments: Namespace) -> Reply:
    """Watch the whole story in a scratch folder, with scripted agents."""
    story: list[str] = []
    watching = output.for_person(arguments.json)

    def say(part: Line | str) -> None:
        story.append(part if isinstance(part, str) else progress.marked(part))
        if watching:
            progress.show(part) if isinstance(part, Line) else print(f"\n{part}")

    if watching:
        print(_NOTICE)
    play(say)
    return Reply(None if watching else {"notice": _NOTICE, "story": story}, str)
