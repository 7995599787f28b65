-- message: {count} pull {request has|requests have} a number but no repository, so another source's record of {it|them}
--   counts again. Ingest {its signal file|their signal files} or Catalyst's state.json.

select count(*) as count
from pull_requests
where repo is null and (state = 'open' or ended_at >= $since)
