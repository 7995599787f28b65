-- message: No cost is known for {count} {run:|runs, such as} {detail}. Ingest {its|their} agents' transcripts or
--   streams.
-- empty without: stored_run_marks

select count(*) as count, min(ticket) as detail
from unpaid_runs
where last_us >= $since_us and last_us < $until_us
