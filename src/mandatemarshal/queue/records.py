"""What the ledger keeps of a queue and its tasks. Everything else about a task is in its runs."""

from mandatemarshal.base.records import Effort, Hold, HostName, Record

USUAL_JOBS = 3


class StartPoint(Record):
    """The commit that tasks start from, and the branch that was checked out at it."""

    commit: str
    branch: str | None = None


class TaskCommit(Record):
    """A task's work as one commit, with that commit's parent."""

    base: str
    commit: str


class ChangeSize(Record):
    files: int
    added: int
    removed: int


class QueuedTask(Record):
    name: str
    objective: str
    after: list[str] = []
    own: list[str] = []
    checks: list[str] = []
    files: list[str] = []
    """The entries of `own` that name one file. Tasks that share one are not run together for `--into`."""
    of_owner: bool = False
    """Whether the Owner added it. If so, nobody else may drop or reword it (T3)."""
    agent: str | None = None
    confined: bool = False
    """Whether it came from a caller in a sandbox, so that its checks may run only in one (T4)."""
    backlog: str | None = None
    """The file that it was read from."""
    dropped: bool = False

    origin: StartPoint | None = None
    runs: list[str] = []
    """Every run that was opened for it, in order: the first, then those that mend a landing or a sync."""
    open_run: str | None = None
    """The run whose result has not been taken yet."""
    passed_checks: list[str] = []
    """Its own checks and its packet's, which each later task on the same branch must pass too."""
    change: TaskCommit | None = None
    """Its latest commit. This is stored before any branch is moved to it."""
    size: ChangeSize | None = None
    placed: TaskCommit | None = None
    """The commit that was last put on its branch."""
    placed_before: list[str] = []
    """The commits that were there earlier. Tasks that follow it may still stand on one."""
    to_land: bool = False
    """Whether it was finished before `--into` was given, and has yet to land there."""
    into: str | None = None
    position: int = 0
    """Its place in the order in which tasks landed."""
    merged: bool = False
    """Whether the branch that it grew from has taken its work in."""
    sync_to: StartPoint | None = None
    """Set while it is being rebased."""
    hold: Hold | None = None
    """Why it cannot go on, if its run does not say."""
    note: str | None = None
    """Why the last sync left it where it was."""

    @property
    def branch(self) -> str:
        return f"task/{self.name}"

    @property
    def title(self) -> str:
        return self.objective.partition("\n")[0].strip()

    def take_as_placed(self) -> None:
        """Note that its branch has been moved to its latest commit."""
        if self.placed and self.placed != self.change:
            self.placed_before = [*self.placed_before, self.placed.commit]
        self.placed = self.change

    def take_as_merged(self, note: str | None = "Merged: its target has its work") -> None:
        """Note that nothing is left to rebase or land."""
        self.merged, self.note, self.sync_to, self.to_land, self.hold = True, note, None, False, None

    def afresh(self) -> "QueuedTask":
        """The task as it was added. Its runs stay on record."""
        asked = self.name, self.objective, self.after, self.own, self.checks, self.files
        return QueuedTask(*asked, self.of_owner, self.agent, self.confined, self.backlog, runs=self.runs)

    @property
    def finished(self) -> bool:
        return self.placed is not None and not (self.to_land or self.dropped)


class Queue(Record):
    worktree: str = ""
    """Where it was last run from. Checks get the ignored files of that checkout."""
    origin: StartPoint | None = None
    into: str | None = None
    branches: dict[str, list[str]] = {}
    """The `--into` branches that we made, each with the commit that we put there, or two while it is being moved."""
    jobs: int = USUAL_JOBS
    host: HostName | None = None
    effort: Effort | None = None
    confined: bool = False
    """Whether a caller in a sandbox started it, so that every check may run only in one (T4)."""
    unreviewed: list[str] = []
    """Commits that tasks would start from, and that no review covers yet."""
    open_run: str | None = None
    """The review of the first of those, if it did not pass."""
    hold: Hold | None = None
    """Why no task can start: the review of such a commit did not pass."""
    only: list[str] | None = None
    """The tasks that the runner is to work on, if not all."""
    until: str | None = None
    stopping: bool = False
