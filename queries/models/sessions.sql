-- description: One row per session of any source. One that spans several teams, tickets or models is shown whole under
--   its costliest. With `--since` or `--until`, it holds the sessions and figures of that window.
-- public: yes
-- column session: The session's id.
-- column first_at: Its earliest record.
-- column last_at: Its latest record.
-- column status: The last that its platform stated, such as `running` or `idle`, or `deleted`. Null if it states none.
-- column cost_usd: Its cost. Null if it is unknown.
-- column input_tokens: Input that was neither read from the cache nor written to it.
-- column output_tokens: Output, with thinking.
-- column cache_read_tokens: Input read from the cache.
-- column cache_write_tokens: Input written to the cache.
-- column total_tokens: All tokens, also those that the source does not split.
-- column unpriced_tokens: Those that no cost covers.
-- column requests: Its model calls. On Orca, its turns.
-- column active_seconds: Time at work: what it reports, else the sum of its turns, else the gaps of up to 5 minutes
--   between its requests. Null with none of these.
-- column active_basis: Which of the three: `reported`, `turns` or `requests`.
-- column idle_seconds: The rest of the time from `first_at` to `last_at`.
-- column errors: Failures that were not retried.
-- column retries: Failures that were.
-- column reschedules: Times that its platform scheduled it again.
-- column deleted: Whether its platform has deleted it.
-- column team: The team that it belongs to.
-- column attributed_by: The step that chose the team: `rule`, `label`, `project` or `none`.
-- column project: The stated project key, else the ticket's prefix, else the stated project.
-- column ticket: The stated ticket, else a known key in the branch or the directory.
-- column orchestrator: The orchestrator that ran it.
-- column phase: The phase that its source states, else the one that its ticket was in.
-- column repo: The repository, as lower-case `owner/name`.
-- column branch: The Git branch.
-- column directory: The working directory.
-- column user: Who ran the agent.
-- column host: The stated host, else the machine that ingested it.
-- column agent: The agent, such as `claude-code`, or its name on Orca.
-- column model: The model's name, as the source gives it.
-- column source: The kind of record that it comes from.
-- column labels: Its labels by name, as in `labels['team']`.
-- column day: The day of `last_at`, in the zone asked for.
-- column week: The day's ISO week.
-- column month: The day's month.

with places as (
    select *, cast(null as varchar) as model, {day(last_us)} as day
    from owners
    where session is not null
),

-- The contexts add the sessions that spent nothing, and the times before the first request and after the last.
parts as (
    select
        session, project, ticket, orchestrator, phase, repo, branch, directory, "user", host, agent, model, source,
        labels, day, first_us, last_us, team, attributed_by, week, month, true as in_window, requests, cost_nano,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, total_tokens, unpriced_tokens
    from spend_sums
    where session is not null

    union all

    select
        session, project, ticket, orchestrator, phase, repo, branch, directory, "user", host, agent, model, source,
        labels, day, first_us, last_us, team, attributed_by, week, month,
        $all_history or (first_us >= $since_us and first_us < $until_us) or (last_us >= $since_us and last_us < $until_us),
        null, null, null, null, null, null, null, null
    from (select *, {attribution} from places) as attributed
),

sums as (
    select
        session,
        bool_or(in_window) as in_window,
        min(first_us) as first_us,
        max(last_us) as last_us,
        max(day) as day,
        max(week) as week,
        max(month) as month,
        coalesce(sum(requests), 0) as requests,
        sum(cost_nano) / 1e9 as cost_usd,
        sum(input_tokens) as input_tokens,
        sum(output_tokens) as output_tokens,
        sum(cache_read_tokens) as cache_read_tokens,
        sum(cache_write_tokens) as cache_write_tokens,
        sum(total_tokens) as total_tokens,
        coalesce(sum(unpriced_tokens), 0) as unpriced_tokens
    from parts
    group by session
),

weighed as (
    select
        *,
        sum(cost_nano) over (partition by session, team) as team_nano,
        sum(cost_nano) over (partition by session, team, ticket) as ticket_nano,
        sum(cost_nano) over (partition by session, team, ticket, model) as model_nano
    from parts
),

costliest as (
    select *
    from weighed
    qualify row_number() over (
        partition by session
        order by
            team_nano desc nulls last, ticket_nano desc nulls last, model_nano desc nulls last,
            cost_nano desc nulls last, total_tokens desc nulls last, last_us desc nulls last,
            source, team, ticket, model, branch, directory, phase
    ) = 1
)

select
    sums.session,
    make_timestamp(sums.first_us) as first_at,
    make_timestamp(sums.last_us) as last_at,
    case when deleted then 'deleted' else status end as status,
    cost_usd, sums.input_tokens, sums.output_tokens, sums.cache_read_tokens, sums.cache_write_tokens,
    sums.total_tokens, sums.unpriced_tokens, sums.requests,
    active_seconds,
    active_basis,
    case when active_seconds is not null and sums.first_us is not null then greatest(
        0, (least(sums.last_us, $until_us) - greatest(sums.first_us, $since_us)) / 1e6 - active_seconds
    ) end as idle_seconds,
    coalesce(errors, 0) as errors,
    coalesce(retries, 0) as retries,
    coalesce(reschedules, 0) as reschedules,
    coalesce(deleted, false) as deleted,
    team, attributed_by, project, ticket, orchestrator, phase, repo, branch, directory, "user", host, agent, model,
    source, labels, sums.day, sums.week, sums.month
from sums
inner join costliest on costliest.session = sums.session
left join session_activity as activity on activity.session = sums.session
where sums.in_window or activity.in_window
