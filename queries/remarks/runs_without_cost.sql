-- message: No cost is known for {count} {run:|runs, such as} {detail}. Ingest {its|their} agents' transcripts or
--   streams.
-- empty without: stored_run_marks

with runs as (
    select orchestrator, ticket
    from owners
    where ticket is not null and context_id in (select context_id from stored_run_marks where kind <> 'session')
    group by orchestrator, ticket
    having max(last_us) >= $since_us and max(last_us) < $until_us
),

paid as (
    select ticket
    from owners
    where has_requests
        or context_id in (select context_id from stored_rollups union all select context_id from stored_cost_copies)
)

select count(*) as count, min(runs.ticket) as detail
from runs
anti join paid on paid.ticket = runs.ticket
