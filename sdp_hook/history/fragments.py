"""Notes in which a commit says what kind of work it is: changelog fragments, reno's notes and trailers."""

import re
from collections.abc import Collection

FIX_KINDS = frozenset("bugfix bugfixes bug_fixes bug fix fixes fixed hotfix regression security".split())
OTHER_KINDS = frozenset(
    """feature features feat added new new_features improvement improvements enhancement performance perf
    breaking doc docs documentation removal removals removed deprecation deprecations deprecated misc trivial
    contrib packaging vendor internal process maintenance chore refactor dependencies""".split()
)
_KINDS = FIX_KINDS | OTHER_KINDS | {"change", "changed"}

_FOLDER = r"(?:^|[/._-])(?:change(?:s|log)|news|whats_?new|fragments|release[-_]?notes|unreleased|upcoming)"
# Towncrier's names are a ticket or a slug, the kind, and perhaps a counter and an extension. Without the
# extension we ask for a number or its `+`, since `checkout.feature` may be a test.
_NAME = r"\.([a-z]+)(?:\.\d+)?\.(?:rst|md|txt)$|(?:\d|^\+[^.]*)\.([a-z]+)(?:\.\d+)?$"
# Others put the kind first, as in `changelog/fix_rounding.md` and `unreleased/bug_fixes/rounding.md`.
# Any page could start with such a word, so fewer folders will do.
_KIND_FIRST = (
    r"(?:^|/)(?:changelog(?:\.d)?|unreleased\w*)/(?:(\w+)/|([a-z]+)[-_])[^/]+\.(?:md|rst|txt|ya?ml)$"
)


def kind_of(path: str) -> str | None:
    """None for a file that is no fragment."""
    path = path.lower()
    folders, _, name = path.rpartition("/")
    found = None
    # Most paths are settled without a regular expression, which the hook would have to compile.
    if not _KINDS.isdisjoint(name.split(".")[1:]) and re.search(_FOLDER, folders):
        found = re.search(_NAME, name)
    elif name.count(".") == 1 and ("changelog" in folders or "unreleased" in folders):
        found = re.search(_KIND_FIRST, path)
    kind = found[1] or found[2] if found else None
    return kind if kind in _KINDS else None


def is_reno_note(path: str) -> bool:
    return path.endswith((".yaml", ".yml")) and "releasenotes/" in path.lower().replace("-", "")


def kinds_in_reno_note(text: str) -> list[str]:
    """Its kinds are the keys at the top level."""
    return re.findall(r"(?m)^([a-z]+):", text)


def kinds_in_trailers(message: str) -> list[str]:
    """GitLab builds a changelog from lines such as `Changelog: fixed`."""
    message = message.lower()
    return re.findall(r"(?m)^[ \t]*changelog:[ \t]*([a-z]+)\s*$", message) if "changelog:" in message else []


def kinds_say_fix(kinds: Collection[str]) -> bool | None:
    """None if they do not tell, as `changed` does not."""
    if not FIX_KINDS.isdisjoint(kinds):
        return True
    return None if OTHER_KINDS.isdisjoint(kinds) else False
