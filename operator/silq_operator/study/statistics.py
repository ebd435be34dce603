"""Intervals and tests whose unit is the session: its games share a model, a workspace and a conversation."""

import math
import statistics
from collections.abc import Sequence
from itertools import count

Interval = tuple[float, float]
CONFIDENCE = 0.95


def clopper_pearson(successes: float, n: int, confidence: float = CONFIDENCE) -> Interval:
    """`successes` may be fractional."""
    tail = (1 - confidence) / 2
    return (
        _beta_quantile(tail, successes, n - successes + 1) if successes > 0 else 0.0,
        _beta_quantile(1 - tail, successes + 1, n - successes) if successes < n else 1.0,
    )


def rate_interval(shares: Sequence[float], confidence: float = CONFIDENCE) -> Interval:
    """The interval for the mean of each session's share of wins, with n the number of sessions.

    That allows for the worst case, in which a session's games all end alike. An estimate of how alike they
    are would need many wins, and from a single win would give a lower upper limit than from none.
    """
    return clopper_pearson(math.fsum(shares), len(shares), confidence)


def rate_difference_interval(differences: Sequence[float]) -> Interval:
    """The interval of gains less that of losses, each at half the error rate. Ties still give it width."""
    each = (1 + CONFIDENCE) / 2
    gains = rate_interval([max(difference, 0) for difference in differences], each)
    losses = rate_interval([max(-difference, 0) for difference in differences], each)
    return gains[0] - losses[1], gains[1] - losses[0]


def mean_interval(values: Sequence[float]) -> Interval | None:
    """Student's t interval, or None if the values have no spread to estimate it from."""
    if len(set(values)) < 2:
        return None
    freedom = len(values) - 1
    t = math.sqrt(freedom * (1 / _beta_quantile(1 - CONFIDENCE, freedom / 2, 0.5) - 1))
    mean, margin = statistics.fmean(values), t * statistics.stdev(values) / math.sqrt(len(values))
    return mean - margin, mean + margin


def sign_test(higher: int, lower: int) -> float:
    """The exact two-sided p-value, ties left out."""
    tail = sum(math.comb(higher + lower, k) for k in range(min(higher, lower) + 1))
    return min(1.0, 2 * tail / (1 << higher + lower))


def _beta_quantile(probability: float, a: float, b: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _beta_cdf(middle, a, b) < probability else (low, middle)
    return (low + high) / 2


def _beta_cdf(x: float, a: float, b: float) -> float:
    """Sums a series of positive terms. It is written out because SciPy would add 100 MB to every image."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_cdf(1 - x, b, a)
    total = term = 1.0
    for index in count():
        term *= (a + b + index) / (a + 1 + index) * x
        total += term
        if term < 1e-17 * total:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
