-- description: The published rows of requests that need merging, each under its reply's id.
-- large: yes

select
    coalesce(replies.record_id, seen.record_id) as record_id,
    coalesce(replies.record_hash, seen.record_hash) as record_hash,
    seen.alias, context_id, rank, seen_us, model, variant, tools, rate_id, reported_nano,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, cache_write_1h_tokens, web_searches
from published_requests as seen
left join alias_replies as replies on replies.alias = seen.record_id
where seen.record_hash in (select record_hash from repeated_hashes)
