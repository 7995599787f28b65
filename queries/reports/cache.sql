-- description: What the prompt cache saved, against sending the same tokens as fresh input.
-- dimensions: model, team, project, ticket, orchestrator, phase, repo, branch, directory, user, host, agent, source,
--   session, day, week, month, attributed_by, label
-- default: model
-- sort: -saved_usd
-- column saved_usd: The saving on reads less the premium on writes. It is negative where the cache lost money.
-- column read_saving_usd: How much less the reads cost than fresh input, at each request's own rates.
-- column write_premium_usd: How much more the writes cost than fresh input, by their lifetime.
-- column hit_share: The share of all input that was read from the cache.
-- column cache_read_tokens: Input read from the cache.
-- column cache_write_tokens: Input written to the cache.
-- column unrated_tokens: Cached tokens that the dollars leave out: their model has no price, or only a total tells of them.

select
    {by},
    (sum(read_saving_nano) - sum(write_premium_nano)) / 1e9 as saved_usd,
    sum(read_saving_nano) / 1e9 as read_saving_usd,
    sum(write_premium_nano) / 1e9 as write_premium_usd,
    sum(cache_read_tokens) / nullif(sum(fresh_tokens) + sum(cache_read_tokens) + sum(cache_write_tokens), 0) as hit_share,
    sum(cache_read_tokens) as cache_read_tokens,
    sum(cache_write_tokens) as cache_write_tokens,
    coalesce(sum(unrated_tokens), 0) as unrated_tokens
from cache_effects
group by {by}
