-- description: One row per mark of a session before the window's end, however many contexts or forks repeat it.
-- empty without: stored_session_marks
-- returns: session varchar, source varchar, kind varchar, detail varchar, at_us bigint, in_window boolean,
--   seconds double, is_latest boolean

-- A stream's result may have no time. It then takes its stream's last, else the file's.
with dated as (
    select
        marks.* exclude (at_us), session, source, last_us,
        coalesce(at_us, max(last_us) over (partition by session), files.file_us) as at_us
    from stored_session_marks as marks
    inner join owners on owners.context_id = marks.context_id
    left join (select context_id, max(file_us) as file_us from stored_rollups group by context_id) as files
        on files.context_id = marks.context_id
),

marks as (
    select session, source, kind, detail, at_us, seconds, marks.id
    from dated as marks
    where session is not null and kind not in ('caveat', 'replaced', 'stand-in')
        and ($all_history or at_us < $until_us)
    qualify row_number() over (
        partition by kind, detail, at_us, seconds, record_id, case when record_id is null then session end
        order by last_us, session, source, marks.id
    ) = 1
)

select
    session, source, kind, detail, at_us,
    $all_history or at_us >= $since_us as in_window,
    -- `active` is a running total, of which only the rise is new.
    case when kind = 'active' then greatest(0, seconds - coalesce(max(seconds) over (
        partition by session, kind order by at_us, seconds rows between unbounded preceding and 1 preceding
    ), 0)) else seconds end as seconds,
    -- Of two statuses with one time, a poll stores the session's present one last.
    row_number() over (partition by session, kind order by at_us desc nulls last, id desc) = 1 as is_latest
from marks
