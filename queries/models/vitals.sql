-- description: One row per reading of Castellan's vitals.
-- public: yes
-- large: yes
-- column occurred_at: When Castellan wrote its status.
-- column circulation_score: Castellan's score of that name.
-- column deferred_ratio: Its ratio of deferred work.
-- column cold_zone_count: The zones that it counts as cold.
-- column pane_pulse: Its measure of activity in the panes.
-- column host: The machine that ingested it.
-- column labels: Its labels by name.

select make_timestamp(at_us) as occurred_at, circulation_score, deferred_ratio, cold_zone_count, pane_pulse, host, labels
from stored_vitals as readings
inner join owners on owners.context_id = readings.context_id
