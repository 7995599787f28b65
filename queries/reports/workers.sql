-- description: What Catalyst is running now, in which phase and for how long, and what is stalled or dead.
-- dimensions: state, phase, team, project, ticket, orchestrator, repo, branch, directory, user, host, agent, label
-- remarks: no_runs
-- column state: `running`, `waiting`, `stalled` after 15 minutes of silence, or `dead` if its process is gone.
-- column started_at: When the run entered its phase.
-- column phase_seconds: How long it has been there.
-- column silent_seconds: The time since its last heartbeat, signal change, event or request.
-- column waiting_for: `merge` or `person`.
-- column pid: The process that its signal file names.

select ticket, state, phase, phase_seconds, silent_seconds, waiting_for, team, orchestrator, host, pid, started_at
from open_runs
order by
    case state when 'dead' then 0 when 'stalled' then 1 when 'running' then 2 else 3 end,
    started_at,
    ticket,
    orchestrator
