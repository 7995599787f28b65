-- description: One row per reading of a session's total. Readings repeat each other and the requests: sum `spend`.
-- public: yes
-- large: yes
-- column occurred_at: The reading's own time, else its file's.
-- column session: The session that it names.
-- column source: The kind of record that it comes from.
-- column ticket: The session's ticket.
-- column position: Orders the readings of one file that have no time of their own.
-- column running: True for a total so far, false for an amount since the reading before.
-- column cost_usd: The dollars that it states.
-- column total_tokens: The tokens that it states.

with readings as (
    select
        context_id,
        coalesce(min(at_us), min(file_us)) as at_us,
        min(position) as position,
        max(running) = 1 as running,
        sum(cost_nano) / 1e9 as cost_usd,
        cast(sum(
            case when coalesce(input_tokens, output_tokens, cache_read_tokens, cache_write_tokens) is null
                then unsplit_tokens
                else coalesce(input_tokens, 0) + coalesce(output_tokens, 0) + coalesce(cache_read_tokens, 0)
                    + coalesce(cache_write_tokens, 0)
            end
        ) as bigint) as total_tokens
    from stored_rollups
    -- The points of one metric export are one reading, though each has a series of its own.
    group by context_id, account, case when account <> 'otel-metrics' then series end, reading
)

select make_timestamp(at_us) as occurred_at, session, source, ticket, position, running, cost_usd, total_tokens
from readings
inner join owners on owners.context_id = readings.context_id
