-- description: One row per pull request, with its state and when it ended.
-- empty without: stored_pull_sightings
-- returns: forge varchar, repo varchar, number bigint, state varchar, first_us bigint, opened_us bigint,
--   merged_us bigint, ended_us bigint, author varchar, ticket varchar, orchestrator varchar, project varchar,
--   branch varchar, directory varchar, "user" varchar, host varchar, agent varchar, source varchar,
--   labels map(varchar, varchar)

select
    forge,
    repo,
    number,
    case when is_merged then 'merged' when closed_us is not null then 'closed' else 'open' end as state,
    coalesce(opened_us, first_us) as first_us,
    opened_us,
    merged_us,
    case when is_merged then coalesce(merged_us, closed_us, seen_merged_us, first_us, $now_us) else closed_us end
        as ended_us,
    author, ticket, orchestrator, project, branch, directory, "user", host, agent, source, labels
from witnessed_pulls
