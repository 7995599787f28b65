-- description: Tool calls, and how often they fail.
-- dimensions: tool, team, project, ticket, orchestrator, repo, branch, directory, user, host, agent, source, session, day,
--   week, month, attributed_by, label
-- default: tool
-- sort: -calls
-- column calls: Calls made in the window, each once however many records tell of it.
-- column failures: Those that any record calls an error.
-- column failure_share: The failure rate.
-- column sessions: Sessions that made the calls.

select
    {by},
    coalesce(sum(calls), 0) as calls,
    coalesce(sum(failures), 0) as failures,
    sum(failures) / sum(calls) as failure_share,
    count(distinct session) as sessions
from tool_sums
group by {by}
