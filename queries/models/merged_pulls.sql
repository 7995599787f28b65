-- description: One row per pull request that merged in the window, with an equal part of its ticket's cost.

select
    merged.*,
    tickets.cost_usd / tickets.merged_prs as cost_usd,
    tickets.unpriced_tokens > 0 as has_unpriced,
    case when merged.ended_at > tickets.first_at then (epoch_us(merged.ended_at) - epoch_us(tickets.first_at)) / 1e6 end
        as lead_seconds
from pull_requests as merged
left join tickets on tickets.ticket = merged.ticket
where merged.state = 'merged' and merged.ended_at >= $since
