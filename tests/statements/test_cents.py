from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from telemetry.errors import TelemetryError
from telemetry.statements.cents import apportion, parse_invoice


@pytest.mark.parametrize(
    ("tenths", "cents"),
    [
        ([334, 334, 334], [34, 33, 33]),
        ([331, 339, 335], [33, 34, 34]),
        ([334, -334], [33, -33]),
        ([4, None, 4], [1, None, 0]),
        ([], []),
    ],
)
def test_the_largest_remainders_get_the_spare_cents(tenths, cents):
    assert apportion(tenths, 10) == cents


@settings(derandomize=True, database=None)
@given(st.lists(st.integers(-(10**13), 10**13)))
def test_cents_add_up_and_none_is_a_whole_cent_off(amounts):
    cents = apportion(amounts, 10**7)
    assert abs(sum(cents) - Fraction(sum(amounts), 10**7)) <= Fraction(1, 2)
    assert all(abs(rounded * 10**7 - exact) < 10**7 for rounded, exact in zip(cents, amounts, strict=True))


@pytest.mark.parametrize(("text", "cents"), [("200", 20000), ("$1,204.5", 120450), (19.99, 1999), ("0", 0)])
def test_a_bill_is_read_as_people_write_it(text, cents):
    assert parse_invoice(text) == cents


@pytest.mark.parametrize("text", ["-5", "nan", "1e9", "12,50", "1.005", "", "9" * 30])
def test_what_is_no_bill_is_refused(text):
    with pytest.raises(TelemetryError, match="not an amount"):
        parse_invoice(text)
