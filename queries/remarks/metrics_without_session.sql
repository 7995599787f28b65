-- message: {count} metric {export names|exports name} no session, so whatever {it holds|they hold} beyond the requests
--   is left out. Unset OTEL_METRICS_INCLUDE_SESSION_ID where the agents run.
-- only if: select 1 from session_marks where kind = 'caveat' and detail = 'metrics_without_session'

select count(distinct at_us) as count
from stored_session_marks
where kind = 'caveat' and detail = 'metrics_without_session' and at_us >= $since_us and at_us < $until_us
