-- description: One row per context that has labels: its own, its session's and, if it has no session, its ticket's.
-- empty without: stored_labels
-- returns: context_id bigint, labels map(varchar, varchar)

with given as (
    select places.context_id, places.session, places.ticket, marks.name, marks.value, marks.file <> '' as from_file
    from stored_labels as marks
    inner join session_contexts as places on places.context_id = marks.context_id
),

reaching as (
    select context_id, name, value, from_file, 0 as distance
    from given

    union all

    select places.context_id, shared.name, shared.value, shared.from_file, 1 as distance
    from session_contexts as places
    inner join (select distinct session, name, value, from_file from given) as shared on shared.session = places.session

    union all

    select places.context_id, shared.name, shared.value, shared.from_file, 2 as distance
    from session_contexts as places
    inner join (select distinct ticket, name, value, from_file from given) as shared on shared.ticket = places.ticket
    where places.session is null
),

-- The nearest wins, and a record's own before a file's. A team has three names, which compete as one.
chosen as (
    select context_id, name, min(value) as value
    from (
        select *
        from reaching
        qualify rank() over (
            partition by context_id, case when name in ('team.id', 'team.name') then 'team' else name end
            order by distance = 2, from_file, distance
        ) = 1
    ) as nearest
    group by context_id, name
)

select context_id, map_from_entries(list_sort(array_agg({'key': name, 'value': value}))) as labels
from chosen
group by context_id
