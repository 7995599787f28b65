-- description: The lake's `stored_rates`. Each store's newest row counts. Among stores, a known price beats none, and of
--   two known prices the greater row wins.

with newest as (
    select *
    from published_rates
    qualify row_number() over (partition by id, publisher order by published_us desc, digest) = 1
)

select *
from newest
qualify row_number() over (
    partition by id
    order by
        input_pico desc nulls last, output_pico desc, cache_read_pico desc, cache_write_pico desc,
        cache_write_1h_pico desc, web_search_pico desc, long_above desc nulls last, long_input_pico desc nulls last,
        long_output_pico desc, long_cache_read_pico desc, long_cache_write_pico desc, long_cache_write_1h_pico desc,
        long_web_search_pico desc
) = 1
