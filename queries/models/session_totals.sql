-- description: One row per session, with its cost in the window, for the summary.

with parts as (
    select session, agent, ticket, team, first_us, last_us, cost_nano, total_tokens, null as position from spend_sums
    union all
    select session, agent, ticket, null, first_us, last_us, null, null, null from owners
    union all
    select session, null, null, null, at_us, at_us, null, null, position from rollup_increments
)

select
    session,
    min(agent) as agent,
    min(team) as team,
    min(ticket) as ticket,
    make_timestamp(min(first_us)) as first_at,
    make_timestamp(max(last_us)) as last_at,
    sum(cost_nano) / 1e9 as cost_usd,
    sum(total_tokens) as total_tokens,
    count(team) > 0 as has_usage,
    max(position) as position -- orders sessions that only their file dates
from parts
where session is not null
group by session
