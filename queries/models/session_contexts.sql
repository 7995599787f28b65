-- description: One row per context, with its gaps filled by what else is known of its session.

with sessions_state as (
    select
        session,
        min(agent) as agent,
        min(orchestrator) as orchestrator,
        min(ticket) as ticket,
        min(project_key) as project_key,
        min(project) as project,
        min(repo) as repo,
        min("user") as "user",
        min(host) as host,
        case when min(phase) = max(phase) then min(phase) end as phase,
        -- The latest branch and directory. The time in front only sorts them.
        substr(max(cast(coalesce(last_us, 0) + 1000000000000000000 as varchar) || branch), 20) as branch,
        substr(max(cast(coalesce(last_us, 0) + 1000000000000000000 as varchar) || directory), 20) as directory
    from linked_contexts
    where session is not null and joined = 0
    group by session
),

filled as (
    select
        own.id as context_id,
        own.source,
        own.session,
        own.machine,
        own.has_requests = 1 as has_requests,
        own.first_us,
        own.last_us,
        coalesce(own.agent, others.agent) as agent,
        coalesce(own.orchestrator, others.orchestrator) as orchestrator,
        coalesce(own.ticket, others.ticket) as stated_ticket,
        coalesce(own.phase, others.phase) as phase,
        coalesce(own.project_key, others.project_key) as project_key,
        coalesce(own.project, others.project) as project,
        coalesce(own.repo, others.repo) as repo,
        coalesce(own."user", others."user") as "user",
        coalesce(own.host, others.host) as host,
        -- A request that names its directory but no branch was on none. Streams, though, never name one.
        coalesce(
            own.branch,
            case when own.directory is null or own.has_requests = 0 or own.source = 'claude-stream' then others.branch end
        ) as branch,
        coalesce(own.directory, others.directory) as directory
    from linked_contexts as own
    left join sessions_state as others on others.session = own.session
)

select *, coalesce(stated_ticket, {ticket_in(branch)}, {ticket_in(directory)}) as ticket
from filled
