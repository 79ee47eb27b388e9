"""Percentages that never contradict the thresholds which the page shows beside them."""

from collections.abc import Mapping

from sdp_hook.support.wording import percent


def _tenths(share: float) -> int:
    return round(share * 1000)


def threshold(risk: float) -> str:
    return f"{_tenths(risk) / 10:g}%"


def risk_beside(risk: float, thresholds: Mapping[str, float]) -> str:
    """A whole percentage, unless rounding would carry it across a threshold."""
    for start in thresholds.values():
        is_below = risk < start
        if is_below != (round(risk * 100) * 10 < _tenths(start)):
            tenths = min(_tenths(risk), _tenths(start) - 1) if is_below else _tenths(risk)
            return f"{max(tenths, 0) / 10:.1f}%"
    return percent(risk)
