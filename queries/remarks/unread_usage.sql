-- message: {count} {session has|sessions have} usage on transcript lines of an unknown type{:|, such as} {detail}.
--   It is left out, since it may repeat other lines; a later release may know the type.
-- only if: select 1 from session_marks where kind = 'caveat' and detail = 'unread_usage'

select count(distinct session) as count, min(session) as detail
from session_caveats
where code = 'unread_usage' and last_us >= $since_us and first_us < $until_us
