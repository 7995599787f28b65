-- description: One row per context that states no phase and stretch of time that its ticket spent in one.
-- only for: phase
-- empty without: stored_run_marks
-- returns: context_id bigint, phase varchar, from_us bigint, until_us bigint

select
    owners.context_id,
    visits.phase,
    epoch_us(visits.started_at) as from_us,
    -- Where visits overlap, the later one takes over.
    coalesce(least(
        epoch_us(coalesce(visits.ended_at, visits.abandoned_at)),
        lead(epoch_us(visits.started_at)) over (
            partition by owners.context_id order by visits.started_at, visits.ended_at, visits.phase
        )
    ), 9223372036854775807) as until_us
from owners
inner join phase_visits as visits on visits.ticket = owners.ticket
where owners.phase is null and coalesce(owners.orchestrator = visits.orchestrator, true)
