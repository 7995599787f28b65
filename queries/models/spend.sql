-- description: Every dollar once: one row per request, excess of a session's total, or orchestrator's note of a cost.
-- public: yes
-- large: yes
-- column occurred_at: When it was spent. Null if no source gives a time.
-- column basis: `reported` or `priced` for a request, `session total` or `copy`.
-- column cost_usd: The cost, at the config's prices if it has any. Null if it is unknown.
-- column list_cost_usd: The cost before the config's prices.
-- column input_tokens: Input that was neither read from the cache nor written to it.
-- column output_tokens: Output, with thinking.
-- column cache_read_tokens: Input read from the cache.
-- column cache_write_tokens: Input written to the cache.
-- column total_tokens: All tokens, also those that the source does not split.
-- column unpriced_tokens: Those that no cost covers.
-- column model: The model's name, as the source gives it.
-- column session: The session that owns it.
-- column phase: The phase that its source states, else the one that its ticket was in.
-- column project: The stated project key, else the ticket's prefix, else the stated project.
-- column ticket: The stated ticket, else a known key in the branch or the directory.
-- column orchestrator: The orchestrator that ran the session.
-- column repo: The repository, as lower-case `owner/name`.
-- column branch: The Git branch.
-- column directory: The working directory.
-- column user: Who ran the agent.
-- column host: The stated host, else the machine that ingested it.
-- column agent: The agent, such as `claude-code` or `codex`.
-- column source: The kind of record that it comes from.
-- column labels: Its labels by name, as in `labels['team']`.
-- column day: The day, in the zone asked for.
-- column team: The team that it belongs to.
-- column attributed_by: The step that chose the team: `rule`, `label`, `project` or `none`.
-- column week: The day's ISO week.
-- column month: The day's month.

with placed as (
    select
        make_timestamp(at_us) as occurred_at,
        basis,
        cost_nano / 1e9 as cost_usd,
        list_nano / 1e9 as list_cost_usd,
        input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, total_tokens, unpriced_tokens, model,
        coalesce(owners.session, items.session) as session,
        coalesce(owners.phase, items.phase) as phase,
        project, ticket, orchestrator, repo, branch, directory, "user", host, agent, source, labels,
        {day(at_us)} as day
    from spend_items as items
    inner join owners on owners.context_id = items.context_id
)

select *, {attribution}
from placed
