"""Windows that are safe to draw in, and ticks that fall on round numbers."""

import math
from typing import NamedTuple

from tutor.protocol.figure import Axis
from tutor.protocol.numerals import round_step, show

_LIMIT = 1e300


class Window(NamedTuple):
    """The stretch of one axis that is in view. On a log axis, in powers of ten."""

    low: float
    high: float
    log: bool
    whole: bool

    @classmethod
    def of(cls, axis: Axis) -> "Window":
        low, high = axis.low, axis.high
        if axis.log:
            low, high = (math.log10(end) if end > 0 else -20 for end in (low, high))
        low, high = (0 if math.isnan(e) else max(-_LIMIT, min(_LIMIT, e)) for e in (low, high))
        if not high - low > max(1e-12 * abs(low), 1 / _LIMIT):
            room = abs(low) / 10 if abs(low) > 1e-200 else 1
            low, high = low - room, low + room
        return cls(low, high, axis.log, axis.whole)

    def share(self, value: float) -> float:
        """0 at the low end and 1 at the high end."""
        if self.log:  # an exact fit has zero loss, which lies on the floor
            value = self.low if value <= 0 else math.log10(value)
        return (value - self.low) / (self.high - self.low)

    def widened(self, span: float) -> "Window":
        middle = (self.low + self.high) / 2
        return self._replace(low=middle - span / 2, high=middle + span / 2)

    def ticks(self, most: int) -> tuple[tuple[float, str], ...]:
        step = round_step((self.high - self.low) / max(2, most))
        if self.whole or (self.log and self.high - self.low >= 2):
            step = max(1, step)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        largest = max(abs(self.low), abs(self.high), step)
        digits = max(3, math.ceil(math.log10(largest / step)) + 1)
        ticks = tuple(
            (
                min(1.0, max(0.0, (count * step - self.low) / (self.high - self.low))),
                _power(count * step) if self.log else show(count * step, digits),
            )
            for count in counts
        )
        return ticks or ((0.0, _power(self.low) if self.log else show(self.low, digits)),)


def _power(exponent: float) -> str:
    if exponent % 1 == 0 and abs(exponent) > 3:
        return f"1e{exponent:.0f}"
    return show(10**exponent, 4 if exponent % 1 == 0 else 2)
