-- description: One row per part of an orchestrator's note of a run's cost, where nothing better is known (grade 3).
-- kept: yes
-- empty without: stored_cost_copies
-- returns: context_id bigint, at_us bigint, model varchar, list_nano bigint, input_tokens bigint, output_tokens bigint,
--   cache_read_tokens bigint, cache_write_tokens bigint

with notes as (
    select
        copies.*,
        owners.orchestrator,
        owners.ticket,
        owners.session,
        -- A note that names no orchestrator is a run by itself.
        concat_ws(' ', owners.ticket, coalesce(owners.orchestrator, copies.part)) as run
    from stored_cost_copies as copies
    inner join owners on owners.context_id = copies.context_id
),

-- What a run's events and signal files say of its times.
lives as (
    select
        orchestrator,
        ticket,
        min(at_us) as first_us,
        max(at_us) as last_us,
        max(at_us) filter (where kind in ('end', 'file-end') or detail in (
            'done', 'merged', 'failed', 'deploy-failed', 'turn-cap-exhausted', 'stalled', 'canceled', 'superseded'
        )) as ended_us
    from stored_run_marks as marks
    inner join stored_contexts as places on places.id = marks.context_id
    where kind in ('status', 'launch', 'end', 'file-open', 'file-end')
    group by orchestrator, ticket
),

largest as (
    select
        run, kind, part, orchestrator, ticket,
        arg_max(context_id, coalesce(at_us, 0)) as context_id,
        max(session) as session,
        max(model) as model,
        max(cost_nano) as list_nano,
        max(input_tokens) as input_tokens,
        max(output_tokens) as output_tokens,
        max(cache_read_tokens) as cache_read_tokens,
        max(cache_write_tokens) as cache_write_tokens,
        min(min(started_us)) over (partition by run) as started_us,
        max(max(ended_us)) over (partition by run, kind) as ended_us,
        max(coalesce(max(ended_us), max(at_us))) over (partition by run, kind) as noted_us
    from notes
    group by run, kind, part, orchestrator, ticket
),

parts as (
    select
        largest.*,
        least(started_us, lives.first_us) as first_us,
        case
            when kind = 1 and largest.ended_us is not null then largest.ended_us -- a worker's signal speaks for its run
            when lives.ended_us = lives.last_us then greatest(lives.ended_us, largest.ended_us)
            else greatest(noted_us, lives.last_us)
        end as last_us,
        -- A run without an end may go on until it counts as abandoned.
        case
            when coalesce(lives.ended_us = lives.last_us, largest.ended_us is not null) then 0 else 604800000000
        end as leeway_us
    from largest
    left join lives on lives.orchestrator = largest.orchestrator and lives.ticket = largest.ticket
),

-- A total without a time is as old as its session.
used as (
    select
        session, ticket, orchestrator,
        coalesce(first_us, min(first_us) over (partition by session)) as first_us,
        coalesce(last_us, max(last_us) over (partition by session)) as last_us
    from owners
    where has_requests or context_id in (select context_id from stored_rollups)
),

-- Requests and totals rank above every kind of note. They speak for each ticket that their session is linked to.
evidence as (
    select -1 as kind, ticket, orchestrator, first_us, last_us from used
    union all
    select
        -1 as kind, links.ticket, links.orchestrator,
        least(used.first_us, links.first_us), greatest(used.last_us, links.last_us)
    from used
    inner join linked_contexts as links on links.session = used.session and links.ticket is not null
    union all
    select kind, ticket, orchestrator, first_us, last_us from parts
),

outranked as (
    select parts.run, parts.kind
    from parts
    inner join evidence on evidence.ticket = parts.ticket and evidence.kind < parts.kind
    where evidence.orchestrator = parts.orchestrator
        or case
            -- Sources may name one run's orchestrator differently, but then the times must show it.
            when evidence.orchestrator <> parts.orchestrator
                then evidence.last_us >= parts.first_us and evidence.first_us <= parts.last_us
            else not coalesce(
                evidence.last_us < parts.first_us or evidence.first_us > parts.last_us + parts.leeway_us, false
            )
        end
    union all
    select parts.run, parts.kind
    from parts
    inner join used on used.session = parts.session
)

select
    context_id, last_us as at_us, model, list_nano, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens
from parts
anti join outranked on outranked.run = parts.run and outranked.kind = parts.kind
