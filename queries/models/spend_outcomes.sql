-- description: The rows of `spend_sums`, with what became of their ticket.

select spend_sums.*, coalesce(tickets.outcome, 'no-ticket') as outcome
from spend_sums
left join tickets on tickets.ticket = spend_sums.ticket
