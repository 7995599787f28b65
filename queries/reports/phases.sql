-- description: How long Catalyst's runs stay in each phase.
-- dimensions: phase, outcome, team, project, ticket, orchestrator, repo, branch, directory, user, host, agent, source, day, week, month, attributed_by, label
-- default: phase
-- remarks: no_runs
-- column count: Visits that ended in the window.
-- column open: Visits that were open when the window ended.
-- column abandoned: Visits that were given up for lost in the window.
-- column p50_seconds: The median length of the ended visits.
-- column p90_seconds: Their 90th percentile.
-- column max_seconds: The longest of them.
-- column total_seconds: Their sum.
-- column oldest_open_seconds: The age of the oldest open visit.

select
    {by},
    count(seconds) as count,
    count(open_seconds) as open,
    count(abandoned_at) as abandoned,
    percentile_cont(0.5) within group (order by seconds) as p50_seconds,
    percentile_cont(0.9) within group (order by seconds) as p90_seconds,
    max(seconds) as max_seconds,
    sum(seconds) as total_seconds,
    max(open_seconds) as oldest_open_seconds
from phase_visits
where state = 'open' or coalesce(ended_at, abandoned_at) >= $since
group by {by}
