"""Changelog fragments, such as `changelog/123.bugfix.rst`, in which a commit says what kind of work it is."""

import re
from collections.abc import Iterable

FIX_KINDS = frozenset("bugfix bugfixes bug fix fixes fixed hotfix regression security".split())
OTHER_KINDS = frozenset(
    """feature features feat added new improvement improvements enhancement performance perf breaking doc docs
    documentation removal removals removed deprecation deprecations deprecated misc trivial contrib packaging
    vendor internal process maintenance chore refactor dependencies""".split()
)
_KINDS = FIX_KINDS | OTHER_KINDS

_FOLDER = r"(?:^|[/._-])(?:change(?:s|log)|news|whats_?new|fragments|release[-_]?notes|unreleased|upcoming)"
# Towncrier's names are a ticket or a slug, the kind, and perhaps a counter and an extension. Without the
# extension we ask for a number or its `+`, since `checkout.feature` may be a test.
_NAME = r"\.([a-z]+)(?:\.\d+)?\.(?:rst|md|txt)$|(?:\d|^\+[^.]*)\.([a-z]+)(?:\.\d+)?$"


def kind_of(path: str) -> str | None:
    """None for a file that is no fragment."""
    folders, _, name = path.lower().rpartition("/")
    # Most paths are settled without a regular expression, which the hook would have to compile.
    may_be_one = not _KINDS.isdisjoint(name.split(".")[1:])
    found = may_be_one and re.search(_FOLDER, folders) and re.search(_NAME, name)
    kind = found[1] or found[2] if found else None
    return kind if kind in _KINDS else None


def fragments_say_fix(added: Iterable[str]) -> bool | None:
    """None if there is no fragment among the new files."""
    kinds = set(filter(None, map(kind_of, added)))
    return not kinds.isdisjoint(FIX_KINDS) if kinds else None
