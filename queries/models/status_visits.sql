-- description: One row per stay of a status run in a status, with the end that its next status gives it.

-- A record that names no orchestrator belongs to its ticket's run, if there is only one.
with marks as (
    select
        context_id, context_order, ticket, at_us, detail, previous,
        coalesce(orchestrator, case
            when min(orchestrator) over same_ticket = max(orchestrator) over same_ticket
                then min(orchestrator) over same_ticket
        end) as orchestrator
    from run_marks
    where kind = 'status'
    window same_ticket as (partition by ticket)
),

entries as (
    select
        orchestrator,
        ticket,
        at_us,
        detail as status,
        max(previous) as previous,
        arg_max(context_id, context_order) as context_id,
        -- The usual order, which settles entries of one instant. `stalled` and the other ends come last.
        coalesce(nullif(list_position(
            ['dispatched', 'researching', 'planning', 'implementing', 'validating', 'shipping', 'pr-created',
             'remediation', 'merging', 'merged', 'deploying'],
            coalesce(max(previous), detail)
        ), 0), 12) * 2 + case when max(previous) is null then 0 else 1 end as step
    from marks
    group by orchestrator, ticket, at_us, detail
),

-- Of several entries in one instant, the first is the one that leaves the status which the run had until then.
placed as (
    select
        *,
        arg_max(status, at_us * 32 + step) over (
            partition by orchestrator, ticket order by at_us range between unbounded preceding and 1 preceding
        ) as status_before
    from entries
),

changes as (
    select
        *,
        row_number() over timeline as entry
    from placed
    window timeline as (
        partition by orchestrator, ticket
        order by
            at_us,
            case when previous = status_before or (previous is null and status = status_before) then 0 else 1 end,
            step,
            status
    )
    qualify status is distinct from lag(status) over timeline
)

select
    context_id,
    orchestrator,
    ticket,
    status as phase,
    at_us as started_us,
    lead(at_us) over timeline as ended_us,
    lead(status) over timeline as outcome
from changes
window timeline as (partition by orchestrator, ticket order by entry)
qualify status not in (
    'done', 'merged', 'failed', 'deploy-failed', 'turn-cap-exhausted', 'stalled', 'canceled', 'superseded'
)
