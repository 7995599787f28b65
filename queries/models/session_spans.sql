-- description: One row per session, with when it was active and whether it may have spent anything.

with parts as (
    select
        session, agent, ticket, first_us, last_us, cast(null as bigint) as file_us, cast(null as bigint) as position,
        has_requests or context_id in (select context_id from stored_cost_copies) as has_usage
    from owners
    where session is not null

    union all

    select session, owners.agent, null, at_us, at_us, file_us, position, true
    from rollup_increments
    inner join (select context_id, agent from owners) as owners on owners.context_id = rollup_increments.context_id
)

select
    session,
    min(agent) as agent,
    min(ticket) as ticket,
    make_timestamp(coalesce(min(first_us), min(file_us))) as first_at,
    make_timestamp(coalesce(max(last_us), max(file_us))) as last_at,
    bool_or(has_usage) as has_usage,
    max(position) as position -- orders sessions that only their file dates
from parts
group by session
