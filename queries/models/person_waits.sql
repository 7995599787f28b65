-- description: One row per wait of a run for a person that ended in the window or was open at its end.

with marks as (
    select *, max(case when kind = 'wait' then 1 else 0 end) over (partition by ticket, at_us) = 1 as is_waiting
    from run_marks
    where at_us < $until_us
),

-- A wait lasts until it is resolved or the run moves on. The record that states a wait does not end it.
sightings as (
    select asked.context_id, asked.ticket, asked.at_us, least(min(moved.at_us), min(ends.at_us)) as ended_us
    from marks as asked
    left join marks as moved
        on moved.ticket = asked.ticket and moved.at_us >= asked.at_us
        and coalesce(moved.orchestrator = asked.orchestrator, true)
        and (
            moved.kind = 'resume'
            or (moved.kind in ('status', 'launch', 'end', 'file-open', 'file-end') and not moved.is_waiting)
        )
    left join marks as ends
        on ends.kind = 'orchestrator-end' and ends.orchestrator = asked.orchestrator and ends.at_us >= asked.at_us
    where asked.kind = 'wait'
    group by asked.context_id, asked.ticket, asked.at_us
),

-- Sightings with one end are one wait, from the earliest.
placed as (
    select
        owners.ticket, owners.orchestrator, owners.project, owners.repo, owners.branch, owners.directory, owners."user",
        owners.host, owners.agent, owners.source, owners.labels,
        coalesce(owners.phase, visits.phase) as phase,
        cast(null as varchar) as model,
        cast(null as varchar) as session,
        (ended_us - at_us) / 1e6 as seconds,
        case when ended_us is null then greatest(least($until_us, $now_us) - at_us, 0) / 1e6 end as open_seconds,
        {day(coalesce(ended_us, at_us))} as day
    from sightings
    inner join owners on owners.context_id = sightings.context_id
    left join phase_visits as visits
        on visits.ticket = sightings.ticket and epoch_us(visits.started_at) <= at_us
        and coalesce(epoch_us(coalesce(visits.ended_at, visits.abandoned_at)) > at_us, true)
    where ended_us >= $since_us or (ended_us is null and visits.state = 'open')
        or (ended_us is null and at_us + 604800000000 > least($until_us, $now_us))
    qualify row_number() over (
        partition by sightings.ticket, ended_us
        order by at_us, owners.orchestrator, owners.phase, visits.started_at desc, visits.phase
    ) = 1
)

select *, {attribution}
from placed
