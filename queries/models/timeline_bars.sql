-- description: One row per visit and pull request that touches the window, with the window's spend on each visit, and
--   one per ticket and stated phase for the spend that belongs to no visit.

with visits as (
    select
        orchestrator, ticket, phase, outcome, started_at, seconds, open_seconds,
        coalesce(ended_at, abandoned_at) as ended_at,
        row_number() over (partition by ticket order by started_at, ended_at, phase, orchestrator, outcome) as visit
    from phase_visits
),

-- `spend_items` settles an item's phase. Of that phase's visits it goes to the last that had begun, else to the first.
turns as (
    select
        owners.context_id, visits.ticket, visits.orchestrator, visits.phase, visit,
        case when lag(visit) over same_phase is null then 0 else epoch_us(started_at) end as from_us,
        coalesce(lead(epoch_us(started_at)) over same_phase, $until_us) as until_us
    from owners
    inner join visits on visits.ticket = owners.ticket
    where coalesce(owners.orchestrator = visits.orchestrator, true)
    window same_phase as (partition by visits.ticket, owners.context_id, visits.phase order by visit)
),

items as (
    select owners.context_id, ticket, orchestrator, coalesce(owners.phase, spend_items.phase) as phase, at_us, cost_nano
    from spend_items
    inner join owners on owners.context_id = spend_items.context_id
    where ticket is not null and ($all_history or (at_us >= $since_us and at_us < $until_us))
),

spent as (
    select
        items.ticket, items.phase, visit,
        coalesce(turns.orchestrator, items.orchestrator) as orchestrator,
        min(at_us) as first_us,
        max(at_us) as last_us,
        sum(cost_nano) as cost_nano
    from items
    left join turns
        on turns.ticket = items.ticket and turns.context_id = items.context_id and turns.phase = items.phase
        and coalesce(at_us, 0) >= from_us and coalesce(at_us, 0) < until_us
    group by items.ticket, items.phase, visit, coalesce(turns.orchestrator, items.orchestrator)
)

select
    visits.orchestrator, visits.ticket, 'phase' as kind, visits.phase as name, outcome, started_at, ended_at, seconds,
    open_seconds, cost_nano
from visits
left join spent on spent.ticket = visits.ticket and spent.visit = visits.visit
where coalesce(ended_at >= $since, true) or spent.visit is not null

union all

select
    orchestrator, ticket, 'pr', coalesce(repo, '') || '#' || cast(number as varchar), state, opened_at, ended_at,
    case when state = 'merged' then latency_seconds when ended_at >= opened_at
        then (epoch_us(ended_at) - epoch_us(opened_at)) / 1e6 end,
    open_seconds, null
from pull_requests
where ticket is not null and coalesce(ended_at >= $since, true)

union all

select orchestrator, ticket, 'spend', phase, null, make_timestamp(first_us), make_timestamp(last_us), null, null, cost_nano
from spent
where visit is null
