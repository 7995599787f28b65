-- description: One row per request to which only its stream's file gave a time, with that of its session's last request.
-- kept: yes
-- only if: select 1 from contexts where has_requests and source = 'claude-stream'
-- returns: id bigint, at_us bigint

-- A file's time does not widen its context's.
with timed as (
    select
        requests.id,
        places.source = 'claude-stream' and requests.owner_context_id = places.id
        and not coalesce(requests.at_us <= places.last_us, false) as is_guess,
        max(case when requests.at_us <= places.last_us then requests.at_us end) over (partition by places.session)
            as last_stated_us
    from stored_requests as requests
    inner join stored_contexts as places on places.id = requests.context_id
    where places.session in (select session from stored_contexts where has_requests = 1 and source = 'claude-stream')
)

select id, last_stated_us as at_us
from timed
where is_guess and last_stated_us is not null
