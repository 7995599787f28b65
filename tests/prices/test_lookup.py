import subprocess
import sys
from datetime import UTC, date, datetime

import pytest
from genai_prices.data_snapshot import get_snapshot

from telemetry.prices.lookup import tariff
from telemetry.prices.names import provider_of

JULY = date(2026, 7, 1)


def per_million(rates):
    """Dollars for input, 5-minute write, 1-hour write, read and output: the order of a price list."""
    listed = (rates.input, rates.cache_write, rates.cache_write_1h, rates.cache_read, rates.output)
    return tuple(rate / 10**6 for rate in listed)


@pytest.mark.parametrize(
    ("model", "day", "variant", "expected"),
    [
        ("claude-sonnet-4-5-20250929", JULY, "", (3, 3.75, 6, 0.3, 15)),
        ("Claude-Opus-5[1m]", JULY, "", (5, 6.25, 10, 0.5, 25)),
        ("claude-opus-4@20250514", JULY, "", (15, 18.75, 30, 1.5, 75)),
        ("claude-3-5-sonnet-v2@20241022", JULY, "", (3, 3.75, 6, 0.3, 15)),
        ("anthropic/claude-haiku-4.5", JULY, "", (1, 1.25, 2, 0.1, 5)),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", JULY, "", (3, 3.75, 6, 0.3, 15)),
        ("eu.anthropic.claude-sonnet-4-5-20250929-v1:0", JULY, "", (3.3, 4.125, 6.6, 0.33, 16.5)),
        ("us.anthropic.claude-opus-4-6-v1[1m]", JULY, "", (5.5, 6.875, 11, 0.55, 27.5)),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", JULY, "", (3, 3.75, 6, 0.3, 15)),
        ("claude-mythos-5", JULY, "", (10, 12.5, 20, 1, 50)),
        ("claude-mythos-5-1-20260901", JULY, "", (10, 12.5, 20, 0.25, 50)),
        ("claude-opus-4-6", date(2026, 6, 29), "fast", (30, 37.5, 60, 3, 150)),
        ("claude-opus-4-6", date(2026, 6, 30), "fast", (5, 6.25, 10, 0.5, 25)),
        ("claude-opus-4-7", JULY, "fast us", (33, 41.25, 66, 3.3, 165)),
        ("claude-opus-4-8", JULY, "fast", (10, 12.5, 20, 1, 50)),
        ("claude-opus-4-8", date(2026, 11, 1), "batch fast", (5, 6.25, 10, 0.5, 25)),
        ("claude-opus-4-6", date(2026, 10, 13), "batch", (2.5, 3.125, 5, 0.25, 12.5)),
        ("claude-opus-4-6", date(2026, 10, 14), "batch", (2.5, 3.125, 5, 0.25, 12.5)),
        ("claude-sonnet-4-0", date(2026, 12, 1), "batch", (1.5, 1.875, 3, 0.15, 7.5)),
        ("claude-opus-4-5", JULY, "us", (5, 6.25, 10, 0.5, 25)),
        ("openai/gpt-5-codex", JULY, "", (1.25, 1.25, 1.25, 0.125, 10)),
        ("gpt-5", JULY, "flex", (0.625, 0.625, 0.625, 0.0625, 5)),
        ("gpt-5.4", date(2026, 10, 11), "priority", (5, 5, 5, 0.5, 30)),
        ("gpt-5.4", date(2026, 10, 12), "priority", (5, 5, 5, 0.5, 30)),
        ("gpt-5.5", JULY, "fast", (12.5, 12.5, 12.5, 1.25, 75)),
    ],
)
def test_rates_match_the_price_lists(model, day, variant, expected):
    assert per_million(tariff(model, day, variant).base) == expected


@pytest.mark.parametrize(
    "model",
    [
        "",
        "haiku",
        "aide-gpt-5",
        "gpt-5-codex-mini",
        "gpt-5.3-codex-spark",
        "codex-auto-review",
        "claude-opus-4-10",
        "claude-sonnet-4-5-1",
        "claude-opus-4-6-turbo",
        "claude-mythos-preview",
        "arn:aws:bedrock:us-east-1:111122223333:application-inference-profile/k3x9q",
    ],
)
def test_a_neighbour_is_never_guessed(model):
    assert tariff(model, JULY) is None


@pytest.mark.parametrize(
    ("model", "day", "variant", "usd"),
    [
        ("claude-sonnet-4-5", JULY, "", 1.5225),  # 0.25 x 6 + 0.001 x 22.50
        ("claude-sonnet-4-5", JULY, "turn", 0.765),  # 0.25 x 3 + 0.001 x 15
        ("claude-sonnet-4-20250514", date(2025, 8, 11), "", 0.765),
        ("claude-sonnet-4-20250514", date(2026, 4, 30), "", 1.5225),
        ("claude-sonnet-4-20250514", date(2026, 5, 1), "", 0.765),
        ("claude-opus-4-6", date(2026, 3, 12), "", 2.5375),
        ("claude-opus-4-6", date(2026, 3, 13), "", 1.275),
        ("claude-opus-4-6", date(2026, 3, 12), "fast", 7.65),  # 0.25 x 30 + 0.001 x 150
    ],
)
def test_a_long_prompt_moves_the_whole_request(model, day, variant, usd):
    assert tariff(model, day, variant).cost_nano(250_000, 1000, 0, 0, 0, 0) == round(usd * 1e9)


def test_searches_cost_a_cent_whatever_the_service():
    assert tariff("claude-opus-4-6", JULY, "batch us").cost_nano(0, 0, 0, 0, 0, 3) == 30_000_000


def test_the_library_still_has_the_gaps_that_are_patched_without_asking_it():
    """If this fails, the library now knows the premium, and `with_region` should take it from there."""
    _, opus = get_snapshot().find_provider_model("claude-opus-4-6", None, "anthropic", None)
    assert opus.get_prices(datetime(2026, 7, 1, tzinfo=UTC), {"inference_geo": "us"}).input_mtok == 5


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        ("claude-opus-4-6", "Anthropic"),
        ("gpt-5.4", "OpenAI"),
        ("o3", "OpenAI"),
        ("us.anthropic.claude-opus-4-6-v1", "AWS"),
        ("claude-opus-4@20250514", "Google Cloud"),
        ("azure/gpt-5", "Microsoft"),
        ("aide-gpt-5", "Unknown"),
        (None, "Unknown"),
    ],
)
def test_provider(model, provider):
    assert provider_of(model) == provider


def test_naming_a_provider_does_not_load_the_library():
    code = "import sys, telemetry.prices.names as m; m.provider_of('gpt-5'); sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
