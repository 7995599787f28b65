-- description: One row per session that has a total and model, with all the requests that it shows, copies included.

select
    places.session,
    requests.model,
    max(requests.at_us) as last_us,
    -- A time that is only a guess does not widen its context's.
    max(requests.at_us) filter (where requests.at_us <= places.last_us) as last_stated_us,
    cast(sum(requests.list_nano) as bigint) as list_nano,
    cast(sum(requests.input_tokens) as bigint) as input_tokens,
    cast(sum(requests.output_tokens) as bigint) as output_tokens,
    cast(sum(requests.cache_read_tokens) as bigint) as cache_read_tokens,
    cast(sum(requests.cache_write_tokens) as bigint) as cache_write_tokens,
    cast(sum(requests.cache_write_1h_tokens) as bigint) as cache_write_1h_tokens
from counted_requests as requests
inner join stored_contexts as places on places.id = requests.context_id
where requests.shows = 1 and places.session in (select session from rollup_increments)
group by places.session, requests.model
