-- description: The requests that only stood in for better records of the same calls, which the store now has.
-- kept: yes
-- only if: select 1 where exists (select 1 from contexts where has_requests and source in ('codex-rollout', 'otel'))
--   and exists (select 1 from session_marks where kind in ('replaced', 'stand-in'))
-- returns: id bigint

with marked as (
    select requests.id, requests.context_id, marks.kind
    from stored_requests as requests
    inner join stored_request_texts as texts on texts.id = requests.id
    inner join (
        select distinct record_id, kind from stored_session_marks where kind in ('replaced', 'stand-in')
    ) as marks on marks.record_id = texts.alias
),

described as (
    select distinct places.source, places.session
    from stored_requests as requests
    anti join marked on marked.id = requests.id
    inner join stored_contexts as places on places.id = requests.context_id
)

select marked.id
from marked
inner join stored_contexts as places on places.id = marked.context_id
left join described on described.source = places.source and described.session = places.session
where marked.kind = 'replaced' or described.session is not null
