-- description: One row per repeated request, context and alias, as in `store.merge`. `place` 1 owns the request.
--   `lends` marks the contexts that may fill the owner's gaps, and `recipe` names that list of contexts.

with places as (
    select
        record_id, alias, context_id,
        min(rank) as rank,
        coalesce(min(seen_us) filter (where rank <> 3), min(seen_us)) as seen_us
    from repeated_sightings
    group by record_id, alias, context_id
),

ranked as (
    select
        record_id, alias, context_id, session, source,
        row_number() over (
            partition by record_id
            order by
                case when session <> '' then rank else 4 end, seen_us nulls last, standing, coalesce(alias, ''),
                machine, file nulls first
        ) as place
    from places
    inner join stated_contexts on stated_contexts.id = places.context_id
),

compared as (
    select
        record_id, alias, context_id, place,
        place = min(place) over in_session as shows,
        min(source) over in_session < max(source) over in_session as shared,
        place = 1 or (
            source <> first_value(source) over in_order
            and (session is null or session is not distinct from first_value(session) over in_order)
        ) as lends
    from ranked
    window in_session as (partition by record_id, session), in_order as (partition by record_id order by place)
)

select
    *,
    cast(bit_xor(case when lends then hash(concat_ws(' ', context_id, place)) end) over (partition by record_id) >> 1
        as bigint) as recipe
from compared
