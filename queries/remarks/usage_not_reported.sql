-- message: {count} {session worked but reports no usage:|sessions worked but report no usage, such as} {detail}.
--   {Its|Their} cost is unknown and left out; check that {its|their} runner reports tokens.
-- only if: select 1 from session_marks where kind = 'caveat' and detail = 'usage_not_reported'

select count(distinct session) as count, min(session) as detail
from session_caveats
where code = 'usage_not_reported' and not has_usage and last_us >= $since_us and first_us < $until_us
