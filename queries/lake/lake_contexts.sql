-- description: The lake's `stored_contexts`.

select
    id, source, machine, agent, session, orchestrator, ticket, phase, project_key, project, repo, branch, directory,
    "user", host, file, cast(0 as bigint) as joined, has_requests, first_us, last_us
from stated_contexts

union all

select
    id, source, machine, agent, session, orchestrator, ticket, phase, project_key, project, repo, branch, directory,
    "user", host, null, 1, 0, null, null
from joined_contexts
