"""The kinds of `RunMark`, and Catalyst's words for statuses and phases. `queries/models/` turns marks into visits."""

# Status runs
STATUS = "status"  # the run entered the status `detail`, from `previous` if that is stated

# Pipeline runs. Events keep their phase out of the context, because every report pays for each context.
LAUNCH = "launch"  # of the phase `detail`
END = "end"  # of the phase `previous`, with the outcome `detail`; `started_us` comes from its duration
FILE_OPEN = "file-open"  # the file of the context's phase, for the attempt begun at `started_us`, had not ended
FILE_END = "file-end"  # it had, with the outcome `detail`

# Both
WAIT = "wait"  # the run began to wait for a person
RESUME = "resume"  # it no longer does
SIGNAL = "signal"  # a worker last wrote its signal file, which names its `pid`
ALIVE = "alive"  # the run logged something in the hour that begins at `started_us`
SESSION = "session"  # `detail` is Catalyst's own id for a session of the run
VERIFICATION_FAILED = "verification-failed"
ORCHESTRATOR_END = "orchestrator-end"  # the context names no ticket

ENDED_STATUSES = frozenset(
    ("done", "merged", "failed", "deploy-failed", "turn-cap-exhausted", "stalled", "canceled", "superseded")
)
PHASES = frozenset(
    (
        *("triage", "research", "plan", "implement", "verify", "review", "pr"),
        *("monitor-merge", "monitor-deploy", "teardown", "remediate", "recovery-pass"),
    )
)


def needs_person(status: str) -> bool:
    return status.startswith(("needs-", "waiting-for-"))


def awaits_person(attention_type: object) -> bool:
    """Every attention item asks for a person, but one that reports a lost worker must not make it look alive."""
    return not any(fault in str(attention_type) for fault in ("stall", "stale", "stuck", "dead", "crash", "context"))
