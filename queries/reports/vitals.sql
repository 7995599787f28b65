-- description: Castellan's vitals over time.
-- dimensions: day, week, month, team, host, attributed_by, label
-- default: day
-- column readings: The readings that were stored. The means weigh them equally.
-- column circulation_score: The mean circulation score.
-- column min_circulation_score: The lowest.
-- column deferred_ratio: The mean ratio of deferred work.
-- column max_deferred_ratio: The highest.
-- column max_cold_zone_count: The most zones that were cold at once.
-- column pane_pulse: The mean pane pulse.

-- Rounding hides the last bits of a float sum, which depend on the order of the rows.
select
    {by},
    count(*) as readings,
    round(avg(circulation_score), 6) as circulation_score,
    min(circulation_score) as min_circulation_score,
    round(avg(deferred_ratio), 6) as deferred_ratio,
    max(deferred_ratio) as max_deferred_ratio,
    max(cold_zone_count) as max_cold_zone_count,
    round(avg(pane_pulse), 6) as pane_pulse
from vitals_by_team
group by {by}
