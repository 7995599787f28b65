-- description: One row per context and doubt about its session's figures, with the evidence that has arrived since.

with evidence as (
    select
        session,
        bool_or(has_requests = 1 or rollups.context_id is not null) as has_usage,
        count(cost_nano) > 0 as has_dollars
    from stored_contexts as contexts
    left join stored_rollups as rollups on rollups.context_id = contexts.id
    group by session
),

doubted as (
    select owners.*, code, has_usage, has_dollars, cast(null as varchar) as model, {day(last_us)} as day
    from (select distinct context_id, detail as code from stored_session_marks where kind = 'caveat') as marks
    inner join owners on owners.context_id = marks.context_id
    inner join evidence on evidence.session = owners.session
)

select *, {attribution}
from doubted
