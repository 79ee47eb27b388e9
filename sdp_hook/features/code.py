"""Features of code as it stands."""

import re

from sdp_hook.metrics.values import Function, Measurement

_AUXILIARY = re.compile(
    r"""(?ix)(?:^|/)(?:[\w.-]*[-_.])?
    (?:examples?|samples?|demos?|docs?|bench(?:es|marks?)?|microbench|scripts?|tools?|playgrounds?|fuzz\w*|misc)
    (?:[-_.][\w.-]*)?/"""
)
# Java packages such as com/example/ say nothing of what the code is for.
_PACKAGE_PATH = re.compile(r"(?:^|/)(?:com|org|net|io)/.*")


def function_features(function: Function) -> dict[str, float]:
    return function.metrics.with_derived()


def is_auxiliary(path: str) -> bool:
    return _AUXILIARY.search(_PACKAGE_PATH.sub("/", path)) is not None


def file_features(path: str, measurement: Measurement) -> dict[str, float]:
    functions = [function.metrics for function in measurement.functions]
    return measurement.metrics.with_derived() | {
        "functions": len(functions),
        "function_lines": sum(metrics.nloc for metrics in functions),
        "max_cyclomatic": max((metrics.cyclomatic for metrics in functions), default=0),
        "auxiliary": int(is_auxiliary(path)),
    }
