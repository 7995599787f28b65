-- description: The contexts whose requests do not count, because another source's larger account of their session
--   shares no request id with them.
-- kept: yes
-- only if: select 1 from contexts where has_requests and source > (select min(source) from contexts where has_requests)
-- returns: context_id bigint

with sums as (
    select
        context_id,
        max(shared) as shared,
        sum(shows * coalesce(reported_nano, priced_nano, 0)) as nano,
        sum(shows * (input_tokens + output_tokens + cache_read_tokens + cache_write_tokens)) as tokens
    from amended_requests
    group by context_id
),

-- Sources that share a request are one account.
accounts as (
    select
        sums.*,
        places.session,
        case when max(sums.shared) over (partition by places.session, places.source) = 0 then places.source end as account
    from sums
    inner join stored_contexts as places on places.id = sums.context_id
    where places.session is not null
),

weighed as (
    select
        *,
        sum(nano) over (partition by session, account) as account_nano,
        sum(tokens) over (partition by session, account) as account_tokens
    from accounts
)

select context_id
from weighed
qualify rank() over (partition by session order by account_nano desc, account_tokens desc, account nulls first) > 1
