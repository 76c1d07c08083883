"""The rules that turn a measurement into a verdict."""

import math
from dataclasses import dataclass
from typing import Literal

from featx_lib.study.estimates import Estimate

__all__ = ["above", "below", "within"]

Verdict = Literal["holds", "fails", "inconclusive", "not tested"]
VERDICTS: tuple[Verdict, ...] = ("holds", "fails", "inconclusive", "not tested")


@dataclass(frozen=True)
class Rule:
    """The open range in which a quantity lies if the claim is true."""

    low: float
    high: float

    def judge(self, estimate: Estimate | None) -> Verdict:
        """Holds if the whole interval is in the range, and fails if none of it is."""
        if estimate is None:
            return "not tested"
        if self.low < estimate.low and estimate.high < self.high:
            return "holds"
        if estimate.high <= self.low or estimate.low >= self.high:
            return "fails"
        return "inconclusive"

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"above {self.low:g}"
        if self.low == -math.inf:
            return f"below {self.high:g}"
        return f"between {self.low:g} and {self.high:g}"


def bounds_in(wording: str) -> list[float]:
    """Read the finite ends back from a rule's words, which are all that a record keeps of it.

    >>> bounds_in(str(within(3, of=-1))), bounds_in(str(above(1e-7)))
    ([-4.0, 2.0], [1e-07])
    """
    return [float(word) for word in wording.split() if word[-1].isdigit()]


def above(bound: float) -> Rule:
    """On a paired gain, ``above(0)`` is "better" and ``above(-margin)`` is "as good as"."""
    return Rule(bound, math.inf)


def below(bound: float) -> Rule:
    """The quantity is less than `bound`."""
    return Rule(-math.inf, bound)


def within(margin: float, *, of: float = 0.0) -> Rule:
    """The quantity is less than `margin` away from `of`: "the same as"."""
    return Rule(of - margin, of + margin)
