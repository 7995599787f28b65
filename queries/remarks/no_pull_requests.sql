-- message: The store knows no pull request, so no work counts as merged. Run `telemetry pull github OWNER/REPO`.
-- only if: select 1 from contexts where not exists (select 1 from pull_sightings)

select least(count(*), 1) as count
from stored_contexts
where not exists (select 1 from stored_pull_sightings)
