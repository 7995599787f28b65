"""How a statement was made, in words for a reader who has only the workbook."""

from collections.abc import Iterator

from telemetry.answers import Answer

_STATUS = {
    "closed": "Closed. These figures will not change. Later changes show as corrections in a later week.",
    "provisional": "Provisional. Figures can still change, until every week that this period touches is closed.",
}
_PRICES = {
    "list": "Estimates at list prices, or the cost that the agent itself reported. They are not an invoice.",
    "configured": "Estimates at your organisation's own rates where it has set any, else at list prices. They are not"
    " an invoice.",
}
_ALWAYS = {
    "Teams": "Spend goes to the first team rule that matches on the day of use, else to its own team label, else to its"
    " project. The rest is (unattributed), a row like any other.",
    "Corrections": "A correction is the difference between what a closed week has been charged and what is known of it"
    " now, after late data, a changed team rule or new prices. It is charged once, in the first open week after it.",
    "Rounding": "Amounts are summed exactly and the total is rounded once. Its cents go to the rows with the largest"
    " remainders, so every sheet adds up to the same total. An empty cost means that nothing in the row has a price.",
}
_MONTH = (
    "A week that straddles two months is split by the day of use. A correction belongs to the month that holds the"
    " Monday of the week that carries it."
)


def method_notes(answer: Answer) -> Iterator[tuple[str, str]]:
    """Topics and their notes."""
    params = answer.params
    yield "Status", _STATUS[params["status"]]
    for topic, moment in (("Closed at", params["closed_at"]), ("Newest record", answer.data_through)):
        if moment:
            yield topic, f"{moment:%Y-%m-%d %H:%M} UTC"
    yield "Prices", _PRICES[params["prices"]]
    if (bill := params["invoice_total_usd"]) is not None:
        yield "Invoice", f"A bill of ${bill:,} is shared among all rows, corrections too, in proportion to their cost."
    yield from _ALWAYS.items()
    if "W" not in params["period"]:
        yield "Months", _MONTH
    yield (
        "Tracing",
        "To see what a ticket's cost is made of: telemetry report spend --by session,basis --where ticket=KEY",
    )
    for remark in answer.remarks:
        yield "Remark", remark.message
    if not answer.remarks:
        yield "Remarks", "None."
