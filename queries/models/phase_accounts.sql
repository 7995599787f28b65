-- description: One row per attempt at a pipeline phase, as its events or its file tell it. A time may be missing.

with marks as (
    select
        *,
        kind in ('file-open', 'file-end') as from_file,
        kind in ('end', 'file-end') as is_end
    from run_marks
    where kind in ('launch', 'end', 'file-open', 'file-end')
    -- A revived merge monitor goes on with the same wait.
    qualify not (
        phase = 'monitor-merge' and kind = 'launch' and coalesce(
            lag(phase || ' ' || kind) over (
                partition by ticket, kind in ('launch', 'end') order by at_us, kind, phase
            ) = 'monitor-merge launch',
            false
        )
    )
),

-- In one instant an end comes before a launch, which is then a retry, and after a file's last running state.
neighbours as (
    select
        *,
        lag(case when not is_end then started_us end) over attempts as open_since_us,
        lag(case when is_end then at_us end) over attempts as previous_end_us,
        lag(kind || ' ' || detail || ' ' || started_us) over attempts as previous_state,
        lead(case when kind <> 'end' then started_us end) over attempts as next_start_us
    from marks
    window attempts as (
        partition by ticket, phase, from_file order by at_us, kind = 'file-end', kind, started_us, detail
    )
),

attempts as (
    select
        *,
        case
            when from_file then coalesce(started_us, open_since_us)
            when not is_end then at_us
            when open_since_us is not null then open_since_us
            -- A phase that ends in the second of its launch.
            when next_start_us = at_us and coalesce(at_us - started_us, 0) < 5000000 then at_us
            else started_us
        end as attempt_us,
        -- Writing an ended file again does not move its end.
        from_file and coalesce(previous_state = kind || ' ' || detail || ' ' || started_us, false) as is_repeat
    from neighbours
    -- A second end for an attempt that already has one.
    where not coalesce(kind = 'end' and started_us < previous_end_us, false)
)

select
    ticket,
    phase,
    from_file,
    attempt_us as started_us,
    arg_max(context_id, context_order) as context_id,
    arg_max(orchestrator, context_order) as orchestrator,
    max(at_us) as last_us,
    -- A file that stopped may run again, unless it completed: `completedAt` can be older than its last write.
    case
        when not from_file or max(at_us) filter (where is_end) = max(at_us) or bool_or(detail = 'complete')
            then max(at_us) filter (where is_end and not is_repeat)
    end as ended_us,
    arg_max(detail, at_us) filter (where is_end) as outcome,
    max(next_start_us) filter (where next_start_us > attempt_us) as next_start_us
from attempts
group by ticket, phase, from_file, attempt_us, case when attempt_us is null then at_us end
