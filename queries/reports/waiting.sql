-- description: Time that runs spent waiting for a person.
-- dimensions: team, phase, project, ticket, orchestrator, repo, branch, directory, user, host, agent, day, week, month,
--   attributed_by, label
-- default: team
-- sort: -total_seconds
-- column waits: Waits that ended in the window.
-- column open: Waits that were open when the window ended.
-- column total_seconds: The length of the ended ones together.
-- column p50_seconds: Their median length.
-- column p90_seconds: Their 90th percentile.
-- column max_seconds: The longest of them.
-- column oldest_open_seconds: The age of the oldest open wait.

select
    {by},
    count(seconds) as waits,
    count(open_seconds) as open,
    round(sum(seconds), 6) as total_seconds,
    percentile_cont(0.5) within group (order by seconds) as p50_seconds,
    percentile_cont(0.9) within group (order by seconds) as p90_seconds,
    max(seconds) as max_seconds,
    max(open_seconds) as oldest_open_seconds
from person_waits
group by {by}
