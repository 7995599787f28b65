-- message: The cost of {count} merged pull {request|requests} is unknown or leaves out unpriced tokens. A pull request
--   gets its cost through its ticket: list the ticket_prefixes that your branches use, and ingest the agents'
--   transcripts.

select count(*) as count
from merged_pulls
where cost_usd is null or has_unpriced
