-- description: One row per visit of a pipeline run to a phase. A phase file fills in what its events leave out.

-- Each file's account joins the nearest account by events that it overlaps. A file is written a moment before or after
-- its event, so where a time is missing, five minutes count as overlap.
with matched as (
    select
        own.*,
        coalesce(logged.started_us, logged.ended_us, own.started_us, own.ended_us) as visit_us
    from phase_accounts as own
    left join phase_accounts as logged
        on logged.ticket = own.ticket and logged.phase = own.phase and own.from_file and not logged.from_file
        and case
            -- An end event alone.
            when logged.started_us is null then
                logged.ended_us >= own.started_us
                and coalesce(logged.ended_us <= least(own.ended_us + 300000000, own.next_start_us), true)
            -- A launch alone.
            when logged.ended_us is null then
                coalesce(own.phase = 'monitor-merge' or own.started_us <= logged.started_us + 300000000, true)
                and coalesce(own.ended_us, own.last_us + 300000000) >= logged.started_us
                and coalesce(coalesce(own.ended_us, own.started_us) <= logged.next_start_us, true)
            -- Both. Accounts that only touch are two attempts.
            else
                own.started_us = logged.started_us or own.ended_us = logged.ended_us or (
                    own.started_us < logged.ended_us
                    and coalesce(own.ended_us, own.last_us + 300000000) > logged.started_us
                )
        end
    qualify row_number() over (
        partition by own.ticket, own.phase, own.from_file, own.started_us, own.last_us
        order by abs(coalesce(logged.started_us - own.started_us, logged.ended_us - own.last_us,
            logged.started_us - own.last_us)), visit_us
    ) = 1
),

visits as (
    select
        ticket,
        phase,
        coalesce(min(context_id) filter (where not from_file), arg_max(context_id, last_us)) as context_id,
        coalesce(min(orchestrator) filter (where not from_file), min(orchestrator)) as orchestrator,
        coalesce(min(started_us) filter (where not from_file), max(started_us)) as started_us,
        coalesce(min(ended_us) filter (where not from_file), max(ended_us)) as ended_us,
        coalesce(min(outcome) filter (where not from_file), arg_max(outcome, ended_us)) as outcome
    from matched
    group by ticket, phase, visit_us
)

select
    *,
    lead(started_us) over (partition by ticket, phase order by started_us, ended_us) as relaunched_us
from visits
where started_us is not null
