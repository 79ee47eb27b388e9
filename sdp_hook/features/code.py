"""Features of code as it stands."""

from sdp_hook.metrics.values import Function, Measurement


def function_features(function: Function) -> dict[str, float]:
    return function.metrics.with_derived()


def file_features(path: str, measurement: Measurement) -> dict[str, float]:
    return measurement.metrics.with_derived()
