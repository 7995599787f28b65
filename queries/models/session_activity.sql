-- description: One row per session with marks or requests in the window: its status, failures and time at work.

with by_source as (
    select
        session,
        bool_or(in_window) as in_window,
        max(detail) filter (where kind = 'status' and is_latest) as status,
        bool_or(kind = 'deleted') as deleted,
        count(*) filter (where in_window and kind = 'error') as errors,
        count(*) filter (where in_window and kind = 'retry') as retries,
        count(*) filter (where in_window and kind = 'reschedule') as reschedules,
        sum(seconds) filter (where in_window and kind = 'active') as reported_seconds,
        sum(seconds) filter (where in_window and kind = 'turn') as turn_seconds
    from session_moments
    group by session, source
),

-- Two sources describe the same turns and failures, so the larger account counts.
marked as (
    select
        session,
        bool_or(in_window) as in_window,
        max(status) as status,
        bool_or(deleted) as deleted,
        max(errors) as errors,
        max(retries) as retries,
        max(reschedules) as reschedules,
        max(reported_seconds) as reported_seconds,
        max(turn_seconds) as turn_seconds
    from by_source
    group by session
),

untimed as (
    select id as context_id, session, min(id) over (partition by session) as session_number
    from stored_contexts
    where session is not null
        and session not in (select session from marked where coalesce(reported_seconds, turn_seconds) is not null)
),

gaps as (
    select session_number, at_us - lag(at_us) over (partition by session_number order by at_us) as gap_us
    from counted_requests as requests
    inner join untimed on untimed.context_id = requests.owner_context_id
    where at_us >= $since_us and at_us < $until_us
),

-- A pause of over five minutes is taken for waiting.
paced as (
    select untimed.session, sum(case when gap_us <= 300000000 then gap_us else 0 end) / 1e6 as gap_seconds
    from gaps
    inner join untimed on untimed.context_id = gaps.session_number
    where gap_us is not null
    group by untimed.session
)

select
    coalesce(marked.session, paced.session) as session,
    in_window, status, deleted, errors, retries, reschedules,
    coalesce(reported_seconds, turn_seconds, gap_seconds) as active_seconds,
    case
        when reported_seconds is not null then 'reported'
        when turn_seconds is not null then 'turns'
        when gap_seconds is not null then 'requests'
    end as active_basis
from marked
full join paced on paced.session = marked.session
