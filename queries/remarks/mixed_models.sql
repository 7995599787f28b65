-- message: {count} {session with subagents states|sessions with subagents state} no cost{:|, such as} {detail}. All
--   {its|their} tokens are priced as the coordinator's model.
-- only if: select 1 from session_marks where kind = 'caveat' and detail = 'mixed_models'

select count(distinct session) as count, min(session) as detail
from spend_sums
where session in (select session from session_caveats where code = 'mixed_models' and not has_dollars)
