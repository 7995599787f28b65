-- description: One row per hosted session that was created in the window and is still waiting for its first work.

select session, ($now_us - min(at_us) filter (where kind = 'created')) / 1e6 as idle_seconds
from session_moments
where session not in (
    select session
    from stored_contexts
    where session is not null and (has_requests = 1 or id in (select context_id from stored_rollups))
)
group by session
having bool_or(kind = 'created' and in_window) and not bool_or(
    kind in ('deleted', 'error', 'retry', 'reschedule') or coalesce(seconds, 0) > 0 or (kind = 'status' and detail <> 'idle')
)
