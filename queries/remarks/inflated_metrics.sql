-- message: The totals of {count} {session exceed its|sessions exceed their} requests, and Claude Code before 2.1.214
--   overstates totals behind some gateways. `--by basis` shows the excess.
-- only if: select 1 from session_marks where kind = 'caveat' and detail = 'inflated_metrics'

select count(distinct session) as count
from spend_sums
where basis = 'session total' and context_id in (
    select context_id from stored_session_marks where kind = 'caveat' and detail = 'inflated_metrics'
)
