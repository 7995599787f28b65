-- description: One row per context that names nothing but one of Catalyst's own sessions, with that session's run.
-- only if: select 1 from labels where name = 'catalyst.session.id'
-- returns: context_id bigint, run_context_id bigint, ticket varchar, orchestrator varchar

select labels.context_id, marks.context_id as run_context_id, marks.ticket, marks.orchestrator
from stored_labels as labels
inner join run_marks as marks on marks.kind = 'session' and marks.detail = labels.value
where labels.name = 'catalyst.session.id'
qualify row_number() over (
    partition by labels.context_id order by marks.ticket, marks.orchestrator is null, marks.context_order
) = 1
