-- message: The cost leaves out {count} {token|tokens} of models without a price: {detail}. Give their rates under
--   [[prices]] in the config.

select sum(tokens) as count, array_to_string(list_sort(array_agg(model)), ', ') as detail
from (
    select coalesce(model, '(unnamed)') as model, sum(unpriced_tokens) as tokens
    from spend_sums
    where unpriced_tokens > 0
    group by model
) as unpriced
