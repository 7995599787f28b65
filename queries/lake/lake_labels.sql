-- description: The lake's `stored_labels`: the newest version of each. One without a value has been removed.

with newest as (
    select digest as id, context_id, file, name, value
    from published_labels
    qualify row_number() over (partition by context_id, file, name order by published_us desc, value) = 1
)

select id, context_id, file, name, value
from newest
where value is not null

union all

select newest.id, joined_contexts.id, file, name, value
from newest
inner join joined_contexts on joined_contexts.labels_context_id = newest.context_id
where file = ''
