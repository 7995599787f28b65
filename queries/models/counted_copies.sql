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

parts as (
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
        min(min(started_us)) over (partition by run) as first_us,
        max(coalesce(max(ended_us), max(at_us))) over (partition by run, kind) as last_us
    from notes
    group by run, kind, part, orchestrator, ticket
),

used as (
    select * from owners where has_requests or context_id in (select context_id from stored_rollups)
),

-- Requests and totals rank above every kind of note. They speak for each ticket that their session is linked to.
evidence as (
    select 0 as kind, session, ticket, orchestrator, first_us, last_us from used
    union all
    select 0 as kind, used.session, links.ticket, links.orchestrator, used.first_us, used.last_us
    from used
    inner join stored_contexts as links on links.session = used.session and links.ticket <> used.ticket
    union all
    select kind, session, ticket, orchestrator, first_us, last_us from parts
),

outranked as (
    select parts.run, parts.kind
    from parts
    inner join evidence on evidence.ticket = parts.ticket and evidence.kind < parts.kind
    where evidence.orchestrator = parts.orchestrator
        or not coalesce(evidence.last_us < parts.first_us or evidence.first_us > parts.last_us, false)
    union all
    select parts.run, parts.kind
    from parts
    inner join used on used.session = parts.session
)

select
    context_id, last_us as at_us, model, list_nano, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens
from parts
anti join outranked on outranked.run = parts.run and outranked.kind = parts.kind
