-- description: The window's tool calls by context, tool and day. Sightings of one id are one call.

with words as (
    select owner_context_id as context_id, at_us, unnest(string_split(tools, ' ')) as word
    from stored_request_texts
    where owner_context_id is not null and tools <> ''
),

-- The reply that makes a call says best whose it is. A result alone only says that it failed.
sightings as (
    select
        context_id, at_us, split_part(word, ':', 1) as call_id, substr(word, strpos(word, ':') + 1) as tool,
        0 as failed, 0 as doubt
    from words
    union all
    select context_id, at_us, record_id, name, coalesce(failed, 0), case when name is null then 2 else 1 end
    from stored_tool_calls
),

-- Equal sightings are told apart by what their contexts hold, since their ids depend on the order of ingests.
standings as (
    select context_id, source, row_number() over (order by session, source, ticket, branch, directory) as standing
    from owners
),

calls as (
    select
        arg_min(sightings.context_id, doubt * 1000000000 + standing) as context_id,
        arg_min(tool, doubt) as tool,
        min(at_us) as at_us,
        max(failed) as failed,
        min(source) < max(source) as is_shared
    from sightings
    inner join standings on standings.context_id = sightings.context_id
    group by call_id
),

sums as (
    select
        context_id, tool, {day(at_us)} as day, count(*) as calls, sum(failed) as failures, max(is_shared) as is_shared
    from calls
    where $all_history or (at_us >= $since_us and at_us < $until_us)
    group by context_id, tool, day
),

placed as (
    select
        tool, day, calls, failures,
        session, phase, project, ticket, orchestrator, repo, branch, directory, "user", host, agent, source, labels,
        cast(null as varchar) as model,
        session is null or max(is_shared) over (partition by session) as always_counts,
        sum(calls) over (partition by session, source) as source_calls
    from sums
    inner join owners on owners.context_id = sums.context_id
)

-- As with requests: of two sources that describe one session and share no id, the larger counts.
select *, {attribution}
from placed
qualify always_counts or rank() over (partition by session order by source_calls desc, source) = 1
