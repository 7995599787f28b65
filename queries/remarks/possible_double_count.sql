-- message: {count} Castellan {session|sessions} may repeat other spend: {it|they} ran beside other agents on the same
--   host, or {lacks|lack} the times that would tell. `--by source` shows each source's part.
-- only if: select 1 from contexts where source glob 'castellan*'

with spans as (
    select session, source, host, agent = 'castellan' as is_castellan, first_us, last_us from spend_sums
),

untimed as (
    select distinct session from rollup_increments where at_us is null
)

select count(distinct own.session) as count
from spans as own
inner join spans as other on other.host = own.host and other.source <> own.source
where own.is_castellan and (
    (other.is_castellan and own.session in (select session from untimed))
    or (other.is_castellan is not true and other.first_us <= own.last_us and other.last_us >= own.first_us)
)
