-- message: {count}% of this spend has no team. To give it one, add a rule to telemetry.toml, such as [[teams]] with
--   name = "web" and match = {{ directory = "*/web*" }}, or list the ticket_prefixes that your branches use.
--   `telemetry report spend --by directory,branch` shows what there is to match.

select cast(round(100 * share) as bigint) as count
from (
    select coalesce(
        sum(cost_nano) filter (where attributed_by = 'none') / nullif(sum(cost_nano), 0),
        sum(total_tokens) filter (where attributed_by = 'none') / nullif(sum(total_tokens), 0)
    ) as share
    from spend_sums
) as shares
where share > 0.5
