"""What the invented fleet did: its tickets, their phases and their pull requests. Times are epoch seconds."""

from dataclasses import dataclass, field
from itertools import count
from random import Random

MINUTE, HOUR, DAY = 60, 3600, 86_400
DAYS = 28


@dataclass(frozen=True)
class Project:
    key: str
    repo: str
    pipeline: bool  # one agent for each phase, rather than one worker for the ticket
    rework: float  # the chance that a verification fails
    review_minutes: int
    tickets: int


PROJECTS = (
    Project("PAY", "acme/billing", pipeline=False, rework=0.4, review_minutes=150, tickets=24),
    Project("WEB", "acme/storefront", pipeline=False, rework=0.2, review_minutes=35, tickets=20),
    Project("DATA", "acme/warehouse", pipeline=True, rework=0.3, review_minutes=70, tickets=14),
    Project("INF", "acme/platform", pipeline=True, rework=0.15, review_minutes=300, tickets=10),
)
PEOPLE = ("ana", "bo", "chen", "dara", "eli")

# A step's name in a status run and in a pipeline run, and its usual minutes.
_RESEARCH, _PLAN = ("researching", "research", 8), ("planning", "plan", 6)
_IMPLEMENT, _VERIFY, _SHIP = ("implementing", "implement", 24), ("validating", "verify", 9), ("shipping", "pr", 2)


@dataclass
class Stay:
    phase: str
    start: int
    end: int | None  # None while it lasts
    failed: bool = False
    wait: tuple[int, int | None] | None = None  # for a person


@dataclass
class Pull:
    number: int
    opened: int
    reviewed: int | None = None
    ended: int | None = None
    merged: bool = False


@dataclass
class Run:
    project: Project
    ticket: str
    author: str
    dispatched: int
    stays: list[Stay] = field(default_factory=list)
    pull: Pull | None = None
    last_seen: int = 0  # its agent's last sign of life

    @property
    def orchestrator(self) -> str:
        return self.ticket if self.project.pipeline else f"{self.project.key.lower()}-backlog"

    @property
    def branch(self) -> str:
        return f"{self.author}/{self.ticket.lower()}"

    @property
    def directory(self) -> str:
        return f"/srv/fleet/wt/{self.project.repo.split('/')[1]}/{self.ticket}"

    @property
    def pull_url(self) -> str | None:
        return f"https://github.com/{self.project.repo}/pull/{self.pull.number}" if self.pull else None


def invent(random: Random, now: int) -> list[Run]:
    """Four weeks of finished work in each project, and one ticket in each that is under way."""
    runs = []
    for project in PROJECTS:
        numbers = count(1)
        for age in sorted((random.randint(14 * HOUR, DAYS * DAY) for _ in range(project.tickets)), reverse=True):
            number = next(numbers)
            run = _worked(random, project, number, now - age)
            _open_pull(random, run, 100 + number, now, left_open=number == project.tickets - 1)
            runs.append(run)
        runs.append(_under_way(random, project, next(numbers), now))
    return runs


def invent_chats(random: Random, now: int) -> list[Stay]:
    """Sessions that belong to no ticket, and so to no team."""
    starts = [now - random.randint(3 * HOUR, DAYS * DAY) for _ in range(7)]
    return [Stay("exploring", start, start + random.randint(15, 60) * MINUTE) for start in starts]


def quiet_hours(runs: list[Run], chats: list[Stay], now: int) -> list[int]:
    """The start of an hour on each of the last ten days in which no other agent worked."""
    busy = [(run.dispatched, run.last_seen) for run in runs] + [(chat.start, chat.end or now) for chat in chats]

    def is_quiet(hour: int) -> bool:
        return all(end < hour or hour + HOUR < start for start, end in busy)

    return [next(filter(is_quiet, count(now - day * DAY - 6 * HOUR, -HOUR))) for day in range(10)]


def _worked(random: Random, project: Project, number: int, start: int) -> Run:
    run = Run(project, f"{project.key}-{number}", random.choice(PEOPLE), start)
    rounds = 1 + sum(random.random() < project.rework**attempt for attempt in (1, 2))
    steps = [_RESEARCH, _PLAN, *[_IMPLEMENT, _VERIFY] * rounds, _SHIP]
    clock = start if project.pipeline else start + random.randint(10, 45)
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        status, phase, minutes = step
        seconds = round(minutes * MINUTE * random.lognormvariate(0, 0.5))
        failed = step is _VERIFY and following is _IMPLEMENT
        stay = Stay(phase if project.pipeline else status, clock, None, failed)
        if step is _PLAN and random.random() < 0.2:
            waited = random.randint(10, 70) * MINUTE
            stay.wait = (clock + seconds - 20, clock + seconds - 20 + waited)
            seconds += waited
        clock = stay.end = run.last_seen = clock + seconds
        run.stays.append(stay)
    return run


def _open_pull(random: Random, run: Run, number: int, now: int, left_open: bool) -> None:
    pull = run.pull = Pull(number, run.last_seen)
    latency = round(run.project.review_minutes * MINUTE * random.lognormvariate(0, 0.8))
    merged = random.random() > 0.08
    if not left_open and pull.opened + latency < now:
        pull.reviewed, pull.ended, pull.merged = pull.opened + latency * 2 // 3, pull.opened + latency, merged


def _under_way(random: Random, project: Project, number: int, now: int) -> Run:
    """PAY's and DATA's are being implemented, WEB's has gone silent and INF's waits for a person."""
    run = Run(project, f"{project.key}-{number}", random.choice(PEOPLE), 0, last_seen=now - 30)
    if project.key in ("WEB", "INF"):
        run.last_seen = now - random.randint(25, 50) * MINUTE
    clock = run.dispatched = run.last_seen - 26 * MINUTE
    for status, phase, minutes in (_RESEARCH, _PLAN, _IMPLEMENT):
        run.stays.append(Stay(phase if project.pipeline else status, clock, clock + minutes * MINUTE))
        clock += minutes * MINUTE
    run.stays[-1].end = None
    if project.key == "INF":
        run.stays[-1].wait = (run.last_seen, None)
    return run
