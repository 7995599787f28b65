-- description: Days and sessions whose cost stands out from the others in the window.
-- dimensions: team, project, ticket, orchestrator, phase, repo, branch, directory, user, host, agent, model, source, label
-- sort: kind, -cost_usd, subject
-- remarks: unpriced_model, undated_spend
-- column kind: `day` or `session`.
-- column subject: The day or the session.
-- column team: The team that spent most of it.
-- column cost_usd: Its cost in the window.
-- column median_usd: The median of its kind, of those that cost anything.
-- column threshold_usd: The upper quartile plus three times the distance between the quartiles, and at least twice the
--   median. Fewer than five of a kind have none.

with parts as (
    select
        kind,
        case kind when 'day' then cast(day as varchar) else session end as subject,
        team,
        sum(cost_nano) as cost_nano
    from spend_sums
    cross join (values ('day'), ('session')) as kinds (kind)
    where cost_nano > 0
    group by kind, subject, team
),

costs as (
    select kind, subject, team, sum(cost_nano) over (partition by kind, subject) / 1e9 as cost_usd
    from parts
    where subject is not null
    qualify row_number() over (partition by kind, subject order by cost_nano desc, team) = 1
),

usual as (
    select
        kind,
        percentile_cont(0.25) within group (order by cost_usd) as lower_usd,
        percentile_cont(0.5) within group (order by cost_usd) as median_usd,
        percentile_cont(0.75) within group (order by cost_usd) as upper_usd
    from costs
    group by kind
    having count(*) >= 5
),

compared as (
    select
        costs.*,
        round(median_usd, 9) as median_usd,
        round(greatest(upper_usd + 3 * (upper_usd - lower_usd), 2 * median_usd), 9) as threshold_usd
    from costs
    inner join usual on usual.kind = costs.kind
)

select * from compared where cost_usd > threshold_usd
