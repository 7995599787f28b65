-- message: {count} {session|sessions} worked for several teams{:|, such as} {detail}. Here {it|each} counts whole under
--   its costliest team; `telemetry report spend` splits the cost.

select count(*) as count, min(session) as detail
from (
    select session from spend_sums where session is not null group by session having min(team) <> max(team)
) as shared
