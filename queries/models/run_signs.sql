-- description: One row per run of a ticket that has a visit not yet ended, with its last sign of life up to the
--   window's end or now, whichever comes first.

-- A context's last time stands for all its heartbeats and requests. For a moment in its past, Catalyst's contexts have
-- marks, and an agent's session is taken to have been alive throughout.
with signs as (
    select
        coalesce(owners.ticket, session_runs.ticket) as ticket,
        coalesce(owners.orchestrator, session_runs.orchestrator) as orchestrator,
        case
            when owners.source = 'catalyst' and owners.last_us > least($until_us, $now_us) then owners.first_us
            else owners.last_us
        end as sign_us
    from owners
    left join session_runs on session_runs.context_id = owners.context_id
    where owners.source <> 'github' and owners.first_us <= least($until_us, $now_us)

    union all

    select
        ticket,
        orchestrator,
        coalesce(at_us, least(started_us + 3600000000, context_last_us)) as sign_us
    from run_marks
    where coalesce(at_us, started_us) <= least($until_us, $now_us)
)

select
    ticket,
    orchestrator,
    -- What names the ticket but no orchestrator counts for each of its runs, and the other way round.
    least(
        case
            when orchestrator is null then max(max(sign_us)) over same_ticket
            else greatest(max(sign_us), max(case when orchestrator is null then max(sign_us) end) over same_ticket)
        end,
        $until_us,
        $now_us
    ) as last_sign_us
from signs
where ticket in (select ticket from stated_visits where coalesce(ended_us >= least($until_us, $now_us), true))
group by ticket, orchestrator
window same_ticket as (partition by ticket)
