-- message: Spend of {count} {session|sessions} has no time, so it is in no day and in no window. To date it, save the
--   stream to a file and ingest that.
-- only if: select 1 from rollups where at_us is null and file_us is null
--   union all select 1 from contexts where has_requests and first_us is null
--   union all select 1 from cost_copies where at_us is null

select count(distinct coalesce(items.session, places.session, '')) as count
from spend_items as items
inner join stored_contexts as places on places.id = items.context_id
where items.at_us is null
