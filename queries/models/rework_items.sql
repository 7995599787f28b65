-- description: One row per visit that ended in the window, and per failed verification that no such visit tells of.

with numbered as (
    select
        *,
        row_number() over (partition by orchestrator, ticket, phase order by started_at, ended_at) > 1 as is_repeat,
        lead(phase) over (partition by orchestrator, ticket order by started_at, ended_at, phase) as next_phase
    from phase_visits
),

judged as (
    select
        *,
        phase in ('validating', 'verify') and state = 'ended' as is_verification,
        coalesce(outcome = 'failed' or next_phase in ('implementing', 'remediation', 'implement', 'remediate'), false)
            as sent_back
    from numbered
),

-- A failure that is logged during a verifying visit, or up to five minutes after it, is that visit's.
logged as (
    select marks.context_id, marks.at_us, marks.ticket, marks.orchestrator, max(judged.started_at) as visit_at
    from run_marks as marks
    left join judged
        on judged.is_verification and judged.ticket = marks.ticket
        and judged.orchestrator is not distinct from marks.orchestrator
        and marks.at_us between epoch_us(judged.started_at) and epoch_us(judged.ended_at) + 300000000
    where marks.kind = 'verification-failed'
    group by marks.context_id, marks.at_us, marks.ticket, marks.orchestrator
),

items as (
    select
        ticket, orchestrator, phase, project, repo, branch, directory, "user", host, agent, source, labels,
        epoch_us(ended_at) as at_us, seconds, is_repeat,
        is_verification and (sent_back or exists (
            select 1 from logged where logged.ticket = judged.ticket and logged.visit_at = judged.started_at
        )) as is_failure
    from judged

    union all

    select
        owners.ticket, owners.orchestrator, phase, project, repo, branch, directory, "user", host, agent, source, labels,
        at_us, null, false, true
    from logged
    inner join owners on owners.context_id = logged.context_id
    where visit_at is null
),

dated as (
    select *, {day(at_us)} as day, cast(null as varchar) as model, cast(null as varchar) as session
    from items
    where at_us >= $since_us and at_us < $until_us
)

select *, {attribution}
from dated
