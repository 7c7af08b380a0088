"""`demo`."""

from argparse import Namespace

from mandatemarshal.cli import output, progress, queue_words
from mandatemarshal.cli.command import Reply, command
from mandatemarshal.service.demo import Part, play
from mandatemarshal.service.narrative import Line

_NOTICE = "The agents here are scripted, so no key is needed. Git, the checks and every decision are real."


@command("demo", example="demo")
def demo(arguments: Namespace) -> Reply:
    """Watch three tasks become reviewed branches in a scratch folder, with scripted agents."""
    story: list[str] = []
    watching = output.for_person(arguments.json)

    def say(part: Part) -> None:
        if isinstance(part, Line):
            story.append(progress.marked(part))
        else:
            story.append(part if isinstance(part, str) else queue_words.outcomes(part))
        if watching and isinstance(part, Line):
            progress.show(part)
        elif watching:
            print(f"\n{part}" if isinstance(part, str) else output.wrapped(story[-1]))

    if watching:
        print(_NOTICE)
    play(say)
    return Reply(None if watching else {"notice": _NOTICE, "story": story}, str)
