"""Features of code as it stands."""

import re
from functools import lru_cache

from sdp_hook.features.extractor import Values, extractor
from sdp_hook.features.subjects import FileSubject, Subject
from sdp_hook.report import Metrics

_AUXILIARY = re.compile(
    r"""(?ix)(?:^|/)(?:[\w.-]*[-_.])?
    (?:examples?|samples?|demos?|docs?|bench(?:es|marks?)?|microbench|scripts?|tools?|playgrounds?|fuzz\w*|misc)
    (?:[-_.][\w.-]*)?/"""
)
# Java packages such as com/example/ say nothing of what the code is for.
_PACKAGE_PATH = re.compile(r"(?:^|/)(?:com|org|net|io)/.*")


@extractor(" ".join(Metrics().with_derived()))
def measures(subject: Subject) -> Values:
    return subject.measurement.metrics.with_derived()


@extractor("functions function_lines max_cyclomatic")
def functions(subject: FileSubject) -> Values:
    found = [function.metrics for function in subject.measurement.functions]
    return {
        "functions": len(found),
        "function_lines": sum(metrics.nloc for metrics in found),
        "max_cyclomatic": max((metrics.cyclomatic for metrics in found), default=0),
    }


@lru_cache(maxsize=1)  # each of a file's functions asks in turn
def _is_auxiliary(path: str) -> bool:
    return _AUXILIARY.search(_PACKAGE_PATH.sub("/", path)) is not None


@extractor("auxiliary")
def role(subject: Subject) -> Values:
    return {"auxiliary": int(_is_auxiliary(subject.path))}


OF_FILES = (measures, functions, role)
