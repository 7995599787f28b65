-- description: One row per line of an event log, or event from an API.
-- public: yes
-- large: yes
-- column occurred_at: The event's own time. Null if it states none.
-- column name: What happened, as the source names it.
-- column source: The kind of record that it comes from.
-- column session: The agent's session.
-- column orchestrator: The orchestrator that it names.
-- column ticket: The ticket that it or its session names.
-- column host: The stated host, else the machine that ingested it.
-- column labels: Its labels by name.
-- column event_id: The event's own id, if it has one.
-- column payload: JSON with its numbers, flags and codes. Free text is never stored.

select
    make_timestamp(at_us) as occurred_at,
    name, source, session, orchestrator, ticket, host, labels,
    record_id as event_id,
    payload
from stored_events as logged
inner join owners on owners.context_id = logged.context_id
