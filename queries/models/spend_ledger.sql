-- description: The window's spend as it stands, and with the opposite sign every line that a closed week has booked.
--   `week` is the week of use, so a week's rows add up to what no closed statement holds yet.
-- large: yes

select
    week, day, team, {cost_center} as cost_center, project, ticket, model, agent,
    cost_nano,
    coalesce(list_nano, cost_nano) as list_nano,
    case when cost_nano is distinct from list_nano then cost_nano end as negotiated_nano,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, total_tokens, unpriced_tokens
from spend_sums

union all

select
    coalesce(corrects_period, week), cast(day as date), team, cost_center, project, ticket, model, agent,
    -cost_nano, -list_nano, -negotiated_nano,
    -input_tokens, -output_tokens, -cache_read_tokens, -cache_write_tokens, -total_tokens, -unpriced_tokens
from stored_statement_lines
