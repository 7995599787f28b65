"""A statement in the columns of FOCUS 1.2 to 1.4, the FinOps Foundation's format for billing data."""

import json
from datetime import date, datetime
from decimal import Decimal

from msgspec.structs import replace

from telemetry.analytics.periods import Period, parse_period, start_of, to_datetime
from telemetry.answers import Answer, Remark, Row
from telemetry.config.units import find_zone
from telemetry.facts import NANO_PER_CENT
from telemetry.prices.names import provider_of
from telemetry.statements.cents import apportion, to_dollars
from telemetry.statements.ledger import AMOUNTS, Statement
from telemetry.statements.rows import TOKENS, rounded_rows, to_answer

_SERVICES = {"claude-code": "Claude Code", "codex": "Codex", "castellan": "Castellan", "orca": "Orca"}
_PROVIDERS = ("ServiceProviderName", "HostProviderName", "InvoiceIssuerName", "ProviderName", "PublisherName")
_CUSTOM = ("team", "cost_center", "project", "ticket", "model", "corrects_period", "status", "cost_basis", *TOKENS)
_STANDARD = """
    BillingAccountId BillingAccountName BillingCurrency BillingPeriodStart BillingPeriodEnd ChargePeriodStart
    ChargePeriodEnd ChargeCategory ChargeClass ChargeDescription ChargeFrequency BilledCost EffectiveCost ContractedCost
    ListCost PricingQuantity PricingUnit ConsumedQuantity ConsumedUnit ServiceCategory ServiceSubcategory ServiceName
    SkuId SkuPriceId InvoiceId Tags
"""


def to_focus(statement: Statement, detail: bool = False, invoice_cents: int | None = None) -> Answer:
    """One row for each statement row, model and agent, and with `detail` for each ticket too."""
    parts = rounded_rows(statement, ("ticket", "model", "agent") if detail else ("model", "agent"), invoice_cents)
    parts = [part for part in parts if any(part[amount] for amount in AMOUNTS)]
    _round_list_costs([part for part in parts if part["list_nano"] != part["cost_nano"]])
    rows = [_charge(statement, part) for part in parts if part["cost_usd"] is not None]
    custom = [_custom_name(name) for name in _CUSTOM if detail or name != "ticket"]
    message = "FOCUS allows no row without a cost, so it leaves out the usage of models without a price."
    remarks = [Remark("unpriced_rows_left_out", message, len(parts) - len(rows))] if len(rows) < len(parts) else []
    return replace(
        to_answer(statement, invoice_cents=invoice_cents),
        remarks=statement.remarks + remarks,
        columns=[*_STANDARD.split(), *_PROVIDERS, *custom],
        rows=rows,
        total=None,
    )


def _round_list_costs(discounted: list[Row]) -> None:
    """The other rows keep their cost as their list cost, so that rounding never looks like a discount."""
    rounded = apportion([part["list_nano"] for part in discounted], NANO_PER_CENT)
    for part, cents in zip(discounted, rounded, strict=True):
        part["list_usd"] = to_dollars(cents)


def _charge(statement: Statement, part: Row) -> Row:
    billed = part.get("invoice_usd", part["cost_usd"])
    tokens = Decimal(f"{part['total_tokens'] or 0}.0")  # FOCUS wants a decimal, and a quantity on all usage
    model = part["model"] or "Unknown"
    custom = part | {"cost_basis": "negotiated_estimate" if part["negotiated_nano"] else "list_price_estimate"}
    tags = {name: part[name] for name in ("team", "cost_center", "project", "ticket") if part.get(name)}
    return {
        "BillingAccountId": statement.billing_account,
        "BillingAccountName": statement.billing_account,
        "BillingCurrency": "USD",
        **_bounds("BillingPeriod", statement.period, statement.zone),
        **_bounds("ChargePeriod", *_charge_period(statement, part["corrects_period"])),
        "ChargeCategory": "Usage",
        "ChargeClass": "Correction" if part["corrects_period"] else None,
        "ChargeDescription": f"{model} usage",
        "ChargeFrequency": "Usage-Based",
        "BilledCost": billed,
        "EffectiveCost": billed,
        "ContractedCost": part["cost_usd"],
        "ListCost": part.get("list_usd", part["cost_usd"]),
        "PricingQuantity": tokens,
        "PricingUnit": "Tokens",
        "ConsumedQuantity": tokens,
        "ConsumedUnit": "Tokens",
        "ServiceCategory": "AI and Machine Learning",
        "ServiceSubcategory": "Generative AI",
        "ServiceName": _SERVICES.get(part["agent"], part["agent"]) or "Unknown",
        "SkuId": model,
        "SkuPriceId": model,
        "InvoiceId": None,
        "Tags": json.dumps(tags, ensure_ascii=False),
        **dict.fromkeys(_PROVIDERS, provider_of(part["model"])),
        **{_custom_name(name): custom.get(name) for name in _CUSTOM},
    }


def _charge_period(statement: Statement, corrected: str | None) -> tuple[Period, str]:
    if corrected:
        return parse_period("week", corrected, statement.period.first), statement.closings[corrected].zone
    return statement.period, statement.zone


def _bounds(prefix: str, period: Period, zone: str) -> dict[str, datetime]:
    days: dict[str, date] = {"Start": period.first, "End": period.next().first}
    return {prefix + edge: to_datetime(start_of(day, find_zone(zone))) for edge, day in days.items()}


def _custom_name(column: str) -> str:
    return "x_" + column.title().replace("_", "")
