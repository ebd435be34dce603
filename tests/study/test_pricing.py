import pytest

from silq_operator.api.spend import Spend
from silq_operator.api.terms import Pricing
from silq_operator.study.pricing import Bill, Tokens

SHORT = Tokens(input=60, cache_read=30, cache_write=10, output=50, reasoning=40)
LONG = Tokens(input=1, cache_read=100, output=10)
RATES = {"input": 2.0, "cachedInput": 0.2, "cacheWrite": 2.5, "output": 10.0}


def uplift(scope):
    return {
        "longContext": {"aboveTokens": 100, "inputMultiplier": 2, "outputMultiplier": 1.5, "scope": scope}
    }


@pytest.mark.parametrize(
    ("pricing", "calls", "millionths"),
    [
        (RATES, [SHORT], 120 + 6 + 25 + 500),
        ({"input": 2, "output": 10}, [SHORT], 200 + 500),
        (RATES | {"cachedInput": 0}, [SHORT], 120 + 25 + 500),
        (RATES | uplift("Session"), [SHORT], 651),
        (RATES | uplift("Request"), [SHORT, LONG], 651 + 4 + 40 + 150),
        (RATES | uplift("Session"), [SHORT, LONG], 302 + 750 + 194),
        (RATES | uplift("Session"), [LONG, SHORT], 302 + 750 + 194),
    ],
)
def test_a_bill_is_the_figure_worked_by_hand(pricing, calls, millionths):
    bill = Bill(Pricing.model_validate(pricing))
    for tokens in calls:
        bill.add(tokens)
    assert bill.usd == millionths / 1e6


@pytest.mark.parametrize(("usd", "text"), [(0.0, "$0.00"), (0.0017, "$0.0017"), (41.2, "$41.20")])
def test_only_what_is_free_reads_as_free(usd, text):
    assert str(Spend(total_usd=usd, at_least_usd=usd)) == text
