-- description: One row per visit, with when the run left it (`left_us`) or else when it was given up (`lost_us`).
-- empty without: stored_run_marks
-- returns: context_id bigint, orchestrator varchar, phase varchar, started_us bigint, left_us bigint, lost_us bigint,
--   outcome varchar, waits_for_merge boolean

-- Where nothing states an end. A visit's pull request is its run's or its ticket's, and the nearest in time.
with unended as (
    select
        visits.*,
        case when pulls.ended_us <= coalesce(visits.relaunched_us, pulls.ended_us) then pulls.state end as pull_state,
        greatest(pulls.ended_us, visits.started_us) as pull_ended_us,
        ends.at_us as orchestrator_end_us,
        greatest(run_signs.last_sign_us, visits.started_us) + 604800000000 as silent_us  -- 7 days later
    from stated_visits as visits
    left join run_signs
        on run_signs.ticket = visits.ticket and run_signs.orchestrator is not distinct from visits.orchestrator
    left join run_marks as ends
        on ends.kind = 'orchestrator-end' and ends.orchestrator = visits.orchestrator
        and ends.at_us >= visits.started_us
    left join pulls
        on pulls.ticket = visits.ticket and visits.waits_for_merge
        and (pulls.orchestrator = visits.orchestrator or pulls.ended_us is null or pulls.ended_us >= visits.started_us)
    where visits.ended_us is null
    qualify row_number() over (
        partition by visits.context_id, visits.phase, visits.started_us
        order by
            ends.at_us,
            coalesce(pulls.orchestrator = visits.orchestrator, false) desc,
            coalesce(pulls.ended_us < visits.started_us, false),
            abs(pulls.first_us - visits.started_us),
            pulls.number
    ) = 1
)

select
    context_id,
    orchestrator,
    phase,
    started_us,
    case when pull_state is not null then pull_ended_us end as left_us,
    case
        when pull_state is not null then null
        when waits_for_merge then relaunched_us
        else least(relaunched_us, orchestrator_end_us, case when silent_us <= $now_us then silent_us end)
    end as lost_us,
    pull_state as outcome,
    waits_for_merge
from unended

union all

select context_id, orchestrator, phase, started_us, greatest(ended_us, started_us), null, outcome, waits_for_merge
from stated_visits
where ended_us is not null
