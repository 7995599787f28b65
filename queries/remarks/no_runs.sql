-- message: The store knows no run. Phases come from Catalyst's event log and signal files: run `telemetry ingest` on its
--   folder, or `telemetry demo` to see an example.
-- only if: select 1 from contexts where not exists (select 1 from run_marks where kind <> 'alive')

select least(count(*), 1) as count
from stored_contexts
where not exists (select 1 from stored_run_marks where kind <> 'alive')
