-- description: One row per content that an overwritten file, such as a worker's signal, was seen to have.
-- public: yes
-- large: yes
-- column occurred_at: The time that the content states.
-- column kind: The kind of file.
-- column source: The program that wrote it.
-- column orchestrator: The orchestrator that it names.
-- column ticket: The ticket that it names.
-- column phase: The pipeline phase that it is the file of.
-- column host: The stated host, else the machine that ingested it.
-- column content: JSON with its numbers, flags and codes. Free text is never stored.

select make_timestamp(at_us) as occurred_at, kind, source, orchestrator, ticket, phase, host, content
from stored_snapshots as seen
inner join owners on owners.context_id = seen.context_id
