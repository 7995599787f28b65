-- description: One row per moment and model by which a session's total exceeds its requests (grade 2).
-- kept: yes
-- empty without: stored_rollups
-- returns: context_id bigint, session varchar, at_us bigint, model varchar, priced_as varchar, reported boolean,
--   covered boolean, list_nano bigint, input_tokens bigint, output_tokens bigint, cache_read_tokens bigint,
--   cache_write_tokens bigint, cache_write_1h_tokens bigint, unsplit_tokens bigint

with shown as (
    select session, model, measure, amount
    from shown_usage
    unpivot (amount for measure in (
        list_nano, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens
    ))
),

-- The part of each increment that its own model's requests leave unexplained, counting back from the latest.
excesses as (
    select
        amounts.*,
        account_total - coalesce(whole.amount, 0) as excess,
        greatest(0, least(amounts.amount, sum(amounts.amount) over (
            partition by pool, amounts.measure, amounts.model order by at_us, number, line rows unbounded preceding
        ) - coalesce(own.amount, 0))) as unexplained
    from rollup_amounts as amounts
    left join (select session, measure, sum(amount) as amount from shown group by session, measure) as whole
        on whole.session = amounts.pool and whole.measure = amounts.measure
    left join shown as own
        on own.session = amounts.pool and own.measure = amounts.measure and own.model = amounts.model
    where account_total > coalesce(whole.amount, 0)
),

slices as (
    select *, case when is_unexplained then unexplained else amount - unexplained end as slice
    from excesses
    cross join (values (true), (false)) as halves (is_unexplained)
),

-- The excess goes to the latest increments, and among equally late ones first to what is unexplained.
taken as (
    select
        *,
        least(slice, excess + slice - sum(slice) over (
            partition by pool, measure
            order by at_us desc nulls last, is_unexplained desc, number desc, line, model
            rows unbounded preceding
        )) as added
    from slices
    where slice > 0
)

select
    context_id,
    session,
    at_us,
    model,
    priced_as,
    reported,
    reported or has_rates as covered,
    cast(sum(added) filter (where measure = 'list_nano') as bigint) as list_nano,
    cast(sum(added) filter (where measure = 'input_tokens') as bigint) as input_tokens,
    cast(sum(added) filter (where measure = 'output_tokens') as bigint) as output_tokens,
    cast(sum(added) filter (where measure = 'cache_read_tokens') as bigint) as cache_read_tokens,
    cast(sum(added) filter (where measure = 'cache_write_tokens') as bigint) as cache_write_tokens,
    cast(sum(added) filter (where measure = 'cache_write_1h_tokens') as bigint) as cache_write_1h_tokens,
    cast(sum(added) filter (where measure = 'unsplit_tokens') as bigint) as unsplit_tokens
from taken
where added > 0
group by context_id, session, at_us, model, priced_as, reported, has_rates
