"""Fills a convention's seats with fresh read-only launches, up to the submission. It never decides (S5).

Each step is read from the ledger, so after a kill `drive` goes on and repeats no artifact that was handed in.
"""

import itertools
import os
import queue
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

import msgspec

from mandatemarshal.base import clock, config, home, text
from mandatemarshal.base.errors import Refusal
from mandatemarshal.base.records import Effort, HostName, Route, Usage
from mandatemarshal.conventions import briefing, moves, packets, seat_prompt, storage, table, turns, validate
from mandatemarshal.conventions.artifacts import Artifact
from mandatemarshal.conventions.convention import Admission, Charter, Convention, Task
from mandatemarshal.hosts.launch import Host, Launch, LaunchOutcome
from mandatemarshal.ledger import trace
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import budget
from mandatemarshal.runs.storage import spend
from mandatemarshal.worktree import lock


class SeatHost(NamedTuple):
    """A host that fills seats, and the route that it is asked for."""

    host: Host
    route: Route


class SeatResult(NamedTuple):
    task: Task
    route: Route
    outcome: LaunchOutcome
    answer: Artifact | str
    """The artifact, or the fault for which there is none."""


def seat_hosts(hosts: Sequence[Host], effort: Effort) -> dict[HostName, SeatHost]:
    return {host.name: SeatHost(host, host.route("seat", effort)) for host in hosts}


def forecast(charter: Charter, panel: dict[HostName, SeatHost]) -> str:
    """The seats and the number of launches, for the Owner to see before the first one."""
    count = charter.positions
    routes = ", ".join(
        f"{name} ({' at '.join(filter(None, msgspec.structs.astuple(seat_host.route)))})"
        for name, seat_host in panel.items()
    )
    return (
        f"Seats: {count} authors, {count} reviewers, a manager, a corrector if there are tickets, and the engineering,"
        f" product and design beats, on {routes}.\n"
        f"Launches: {2 * count + 5} a round and one for each ticket, {charter.bounds.concurrent} at a time;"
        f" at most {charter.bounds.ceilings['turns']:g} in all."
    )


def drive(
    ledger: Ledger, convention_id: str, panel: dict[HostName, SeatHost], say: Callable[[str], None]
) -> Convention:
    """Work until the gate is due, the convention closes, or only seats that people hold are left to answer."""
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.held(home.path("seats", convention_id)))
        except Refusal as locked:
            raise Refusal("CONVENTION_BUSY", f"{convention_id} is being convened already", "Wait for it.") from locked
        while True:
            # Refused between waves, so that it uses up no attempt.
            is_working = storage.load(ledger, convention_id).phase in table.WORKERS
            if is_working and (spent := budget.exceeded(ledger, config.load().budget, Usage())):
                next_step = f"Then go on with `mandatemarshal synthesis convene --resume {convention_id}`."
                raise Refusal(spent.code, spent.message, next_step)
            with storage.changing(ledger, convention_id) as convention:
                wave = _begin_turns(convention, list(panel))
            if not wave or not convention.live:
                return convention
            say(f"{convention.phase.capitalize()}: {', '.join(f'{task.holder} on {task.id}' for task in wave)}")
            _launch_wave(ledger, convention, wave, panel, say)


def _begin_turns(convention: Convention, hosts: list[HostName]) -> list[Task]:
    """Open as many turns as the bounds allow. One that a kill left open is paid for again, but is no new attempt."""
    if convention.phase not in table.WORKERS:
        return []
    _admit(convention, hosts)
    wave = []
    # Whoever has done least goes first, so that one reviewer does not take the position that the next was seated for.
    done = Counter(task.holder for task in convention.round.tasks if task.content)
    for member in sorted((member for member in convention.participants if member.host), key=lambda m: done[m.name]):
        try:
            if turns.current(convention, member.name):
                turns.pay(convention)
            wave.append(turns.begin(convention, member.name))
        except Refusal:  # The table and the bounds say whose turn it is.
            continue
    return wave + _further_tickets(convention, wave)


def _further_tickets(convention: Convention, wave: list[Task]) -> list[Task]:
    """Open the corrector's other tickets too. Each launch is fresh, so one seat can answer them side by side."""
    name = next((task.holder for task in wave if task.role == "corrector"), None)
    opened = []
    with suppress(Refusal):  # A bound has been reached.
        for task in convention.owed:
            if name and task not in wave and moves.may_take(convention, convention.member(name), task):
                if task.open:
                    turns.pay(convention)
                opened.append(task if task.open else turns.open_turn(convention, name, task))
    return opened


def _admit(convention: Convention, hosts: list[HostName]) -> None:
    """Admit the seats that the present phase lacks, giving them to the hosts in rotation."""
    wanted = moves.vacancies(convention)
    if convention.phase == "reviews" and "reviewer" in wanted:
        # One for each position, as far as the births allow once the beats and a corrector have theirs.
        spare = convention.charter.bounds.births - len(convention.participants) - len(table.BEATS) - 1
        wanted = ["reviewer"] * max(min(len(convention.owed), spare), 1)
    for role in wanted:
        taken = {member.name.lower() for member in convention.members}
        number = next(number for number in itertools.count(1) if f"{role}-{number}" not in taken)
        # A reviewer sits on the host of the position that they argue from, one on from the one that they review.
        place = {"author": number - 1, "reviewer": number}.get(role, len(convention.participants))
        moves.admit(convention, Admission(f"{role}-{number}", role, hosts[place % len(hosts)]))


def _launch_wave(
    ledger: Ledger,
    convention: Convention,
    wave: list[Task],
    panel: dict[HostName, SeatHost],
    say: Callable[[str], None],
) -> None:
    """Launch side by side, each in its own copy of the packet, so that none can leave a note for another (S2)."""
    sealed, copies = packets.verified(convention.round.packet.digest), home.folder("seats", convention.id)
    ended: queue.Queue[SeatResult | Exception] = queue.Queue()

    def fill(task: Task, seat_host: SeatHost, folder: str) -> None:
        try:
            outcome = seat_host.host.launch(_launch(briefing.compose(convention, task, folder), seat_host.route))
            ended.put(SeatResult(task, seat_host.route, outcome, _answer(convention, task, outcome)))
        except Exception as error:
            ended.put(error)

    fatal, limit = [], None
    try:
        for task in wave:
            seat_host = next(panel[name] for name in panel if name == convention.member(str(task.holder)).host)
            folder = shutil.copytree(sealed, os.path.join(copies, os.urandom(6).hex()))
            # A daemon, so that Ctrl-C or the deadline ends us at once. The children end with us.
            threading.Thread(target=fill, args=(task, seat_host, folder), daemon=True).start()
        for _ in wave:
            left = clock.seconds(convention.charter.bounds.deadline) - time.time()
            result = ended.get(timeout=min(max(left, 0), threading.TIMEOUT_MAX))
            if isinstance(result, Exception):
                raise result
            task, _, outcome, answer = result
            trace.keep(convention.id, f"{task.id}-{task.attempts}", outcome.log)
            if outcome.hold and outcome.hold.retry_at:
                limit = outcome.hold
                _record(ledger, convention.id, result)
                continue
            if isinstance(answer, str):
                cause = f"{answer}: {outcome.hold.message}" if outcome.hold else answer
                say(f"{task.holder} failed at {task.id}, attempt {task.attempts}: {text.excerpt(cause)}")
            if isinstance(answer, str) and task.attempts >= convention.charter.bounds.attempts:
                fatal.append(result)
            else:
                _record(ledger, convention.id, result)
    except queue.Empty:
        pass  # The deadline has passed, and the next look at the ledger closes the convention.
    finally:
        shutil.rmtree(copies, ignore_errors=True)
        for result in fatal:  # Last, since one closes the convention, and the others are then not missing.
            _record(ledger, convention.id, result)
    if limit:
        next_step = f"To go on, run `mandatemarshal synthesis convene --resume {convention.id}`."
        raise Refusal(limit.code, limit.message, next_step)


def _launch(brief: briefing.Brief, route: Route) -> Launch:
    return Launch(
        role="seat",
        subject=brief.convention,
        route=route,
        prompt=seat_prompt.for_seat(brief),
        result_schema=brief.result_schema,
        folder=brief.packet_folder,
        read_only=True,
        request=msgspec.to_builtins(brief),
    )


def _answer(convention: Convention, task: Task, outcome: LaunchOutcome) -> Artifact | str:
    if outcome.hold:
        return outcome.hold.code  # Its message may quote the host's log, which stays out of ledger and report (T5).
    try:
        return validate.read(convention, task, outcome.answer)
    except Refusal as refusal:
        return refusal.cause


def _record(ledger: Ledger, convention_id: str, result: SeatResult) -> None:
    task, route, outcome, answer = result
    name, usage = str(task.holder), outcome.usage
    spent = {"tokens": usage.tokens, "usd": usage.cost_usd, "minutes": usage.seconds / 60}
    with ledger.write() as tx:
        spend(tx, usage)
    with storage.changing(ledger, convention_id) as convention:
        moves.charge(convention, spent)
        turn = next((each for each in convention.owed if each.id == task.id and each.open), None)
        moves.retain_dissent(convention, task, None if outcome.hold else outcome.answer)
        if turn is None or not convention.live:  # It was closed or resealed meanwhile.
            return
        if outcome.hold and outcome.hold.retry_at:  # A usage limit is not the seat's fault, so its turn stays open.
            return
        turn.requested, turn.observed = route, outcome.observed
        if isinstance(answer, str):
            turns.fail(convention, turn, answer, None if outcome.hold else outcome.answer)
            return
        turns.finish(convention, turn, outcome.answer)
        for unit in ("tokens", "usd"):
            if unit in convention.charter.bounds.ceilings and not spent[unit] and convention.live:
                moves.exhaust(convention, f"{name}'s host reports no {unit}, so that ceiling cannot be kept")
