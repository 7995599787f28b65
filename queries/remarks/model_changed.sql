-- message: {count} {session changed its model:|sessions changed their model, such as} {detail}. Usage between two polls
--   is priced as the model of the later one; `pull --watch` narrows that.
-- only if: select 1 from session_marks where kind = 'caveat' and detail = 'model_changed'

select count(distinct session) as count, min(session) as detail
from spend_sums
where session in (select session from session_caveats where code = 'model_changed')
