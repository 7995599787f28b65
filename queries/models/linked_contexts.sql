-- description: The stored contexts. One that names an agent's session beside Catalyst's own id for it takes that id's run.
-- only if: select 1 from labels inner join contexts on contexts.id = context_id
--   where name = 'catalyst.session.id' and session is not null
-- otherwise: stored_contexts

with links as (
    select
        labels.context_id,
        min(runs.ticket) as ticket,
        min(runs.orchestrator) as orchestrator,
        min(runs.project_key) as project_key,
        case when min(runs.phase) = max(runs.phase) then min(runs.phase) end as phase
    from stored_labels as labels
    inner join stored_run_marks as marks on marks.kind = 'session' and marks.detail = labels.value
    inner join stored_contexts as runs on runs.id = marks.context_id
    where labels.name = 'catalyst.session.id'
    group by labels.context_id
)

select own.* replace (
    coalesce(own.ticket, links.ticket) as ticket,
    coalesce(own.orchestrator, links.orchestrator) as orchestrator,
    coalesce(own.project_key, links.project_key) as project_key,
    coalesce(own.phase, links.phase) as phase
)
from stored_contexts as own
left join links on links.context_id = own.id and own.session is not null
