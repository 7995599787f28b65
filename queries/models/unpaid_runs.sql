-- description: One row per run whose ticket has no request, total or note of a cost.
-- kept: yes

with paid as (
    select ticket
    from owners
    where has_requests
        or context_id in (select context_id from stored_rollups union all select context_id from stored_cost_copies)
)

select orchestrator, owners.ticket, max(last_us) as last_us
from owners
anti join paid on paid.ticket = owners.ticket
where owners.ticket is not null and context_id in (select context_id from stored_run_marks where kind <> 'session')
group by orchestrator, owners.ticket
