-- description: One row per pull request, as it stood when the window ended.
-- public: yes
-- column forge: The host of the repository, such as `github.com`.
-- column repo: The repository in lower case. Null if nothing names it.
-- column number: The pull request's number.
-- column state: `open`, `merged` or `closed`, which is closed without a merge.
-- column opened_at: When it was opened, by the best witness.
-- column merged_at: When it was merged, by the best witness.
-- column ended_at: When it was merged or closed, or else first seen so.
-- column latency_seconds: From opening to merge. Null if either time is unknown or the merge comes first.
-- column open_seconds: The age of an open one, from its first sighting if the opening is unknown.
-- column first_review_at: When a person other than the author first submitted a review.
-- column first_review_seconds: From opening to that review.
-- column author: The author's login.
-- column ticket: The ticket that a run states, else the one in the branch.
-- column orchestrator: The orchestrator of the run that opened it.
-- column project: The ticket's project.
-- column branch: The head branch.
-- column directory: The working directory of its run or session.
-- column user: The user of its run or session, else the author.
-- column host: The machine of its run or session.
-- column agent: The agent that worked on it.
-- column source: The source that ties it to its ticket, else the first that saw it.
-- column labels: Its own labels and those of its ticket.
-- column day: The day on which it ended, or on which an open one was opened.
-- column week: That day's ISO week.
-- column month: That day's month.
-- column team: The team that it belongs to.
-- column attributed_by: The step that chose the team.

with reviewed as (
    select
        pulls.*,
        case when pulls.ended_us < $until_us then pulls.ended_us end as left_us,
        first_reviews.first_review_us
    from pulls
    left join first_reviews
        on first_reviews.forge = pulls.forge and first_reviews.repo = pulls.repo and first_reviews.number = pulls.number
    where coalesce(least(pulls.first_us, pulls.ended_us), 0) < $until_us
),

dated as (
    select
        *,
        {day(coalesce(left_us, first_us))} as day,
        cast(null as varchar) as phase,
        cast(null as varchar) as model,
        cast(null as varchar) as session
    from reviewed
)

select
    forge,
    repo,
    number,
    case when left_us is null then 'open' else state end as state,
    make_timestamp(opened_us) as opened_at,
    make_timestamp(case when left_us is not null then merged_us end) as merged_at,
    make_timestamp(left_us) as ended_at,
    case when left_us is not null and merged_us >= opened_us then (merged_us - opened_us) / 1e6 end as latency_seconds,
    case when left_us is null and first_us is not null then greatest(least($until_us, $now_us) - first_us, 0) / 1e6 end
        as open_seconds,
    make_timestamp(first_review_us) as first_review_at,
    case when first_review_us >= opened_us then (first_review_us - opened_us) / 1e6 end as first_review_seconds,
    author, ticket, orchestrator, project, branch, directory, "user", host, agent, source, labels,
    day,
    {attribution}
from dated
