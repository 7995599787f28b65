-- description: One row per increment of a session's total and measure, from the account that is largest in that measure.

with requests as (
    select
        session,
        coalesce(max(last_stated_us), max(last_us)) as last_us,
        case when min(model) = max(model) then min(model) end as only_model
    from shown_usage
    group by session
),

placed as (
    select
        increments.*,
        coalesce(castellan_pools.pool, increments.session) as pool,
        coalesce(increments.at_us, requests.last_us, increments.file_us) as dated_us,
        -- The name that the config's prices see. Only Castellan's totals can be of another vendor's models.
        coalesce(increments.model, only_model, case when account not like 'castellan%' then 'claude-' end) as priced_as,
        count(increments.cost_nano) over (partition by increments.session, increments.account) > 0 as has_dollars
    from rollup_increments as increments
    left join castellan_pools on castellan_pools.session = increments.session
    left join requests on requests.session = increments.session
),

-- An account that states no dollars is priced from its tokens, at base rates, since it sums many requests.
priced as (
    select
        pool, session, context_id, account, line, number, dated_us as at_us, placed.model, priced_as,
        bool_or(has_dollars) over (partition by pool) as reported,
        rates.input_pico is not null as has_rates,
        case when has_dollars then cost_nano else cast(round((
            cast(coalesce(input_tokens, 0) as decimal(20)) * input_pico
            + cast(coalesce(output_tokens, 0) as decimal(20)) * output_pico
            + cast(coalesce(cache_read_tokens, 0) as decimal(20)) * cache_read_pico
            + cast(coalesce(cache_write_tokens, 0) as decimal(20)) * cache_write_pico
            + cast(coalesce(cache_write_1h_tokens, 0) as decimal(20)) * (cache_write_1h_pico - cache_write_pico)
        ) * 0.001) as bigint) end as list_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, unsplit_tokens
    from placed
    left join stored_rates as rates on rates.id = placed.rate_id
),

measured as (
    select *, sum(amount) over (partition by pool, measure, account) as account_total
    from priced
    unpivot (amount for measure in (
        list_nano, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens,
        unsplit_tokens
    ))
    where amount <> 0
)

select *
from measured
qualify rank() over (partition by pool, measure order by account_total desc, account) = 1
