-- message: {count} merged pull {request is|requests are} in no percentile, because a time is unknown or the merge comes
--   before the opening. `telemetry pull github OWNER/REPO` gets GitHub's own times.

select count(*) as count
from pull_requests
where state = 'merged' and latency_seconds is null and ended_at >= $since
