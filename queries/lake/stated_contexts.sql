-- description: One row per context that a store has published, over its widest span. `standing` orders contexts as the
--   end of `store.merge.claim` does.

with widest as (
    select
        id, source, machine, agent, session, orchestrator, ticket, phase, project_key, project, repo, branch, directory,
        "user", host, file, description, has_labels,
        max(has_requests) as has_requests,
        min(first_us) as first_us,
        max(last_us) as last_us
    from published_contexts
    group by
        id, source, machine, agent, session, orchestrator, ticket, phase, project_key, project, repo, branch, directory,
        "user", host, file, description, has_labels
)

select
    id, source, machine, agent, session, orchestrator, ticket, phase, project_key, project, repo, branch, directory,
    "user", host, file, has_labels, has_requests, first_us, last_us,
    dense_rank() over (order by session nulls last, description) as standing
from widest
