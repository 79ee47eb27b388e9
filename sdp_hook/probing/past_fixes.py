"""The lines of a file that are still as past fixes wrote them."""

from functools import cache, partial

from sdp_hook import git
from sdp_hook.analysis.contents import Contents
from sdp_hook.diff.matching import matching_lines
from sdp_hook.history.lines import FilePast
from sdp_hook.history.titles import title_of
from sdp_hook.probing.plans import Line
from sdp_hook.support.text import source_text


def lines_of_fixes(
    repository: git.Repository, contents: Contents, old: git.Entry, past: FilePast | None, content: bytes
) -> dict[int, Line]:
    """By their numbers in `content`, which is a later version of the file that `past` tells of."""
    fixes = {work.commit for work in past.recent(past.known) if work.is_fix} if past else set()
    if not (past and fixes):
        return {}
    kept = matching_lines((contents.of(old) or "").split("\n"), source_text(content).split("\n"))
    writers = {now + 1: fix for now, then in kept.items() if (fix := past.line(then + 1).writer) in fixes}
    messages = git.commit_messages(repository, sorted(set(writers.values())))

    @cache
    def squeezed(commit: str) -> str:
        return "".join((contents.at(commit, old.path) or "").split())

    def brought(fix: str, code: str) -> bool:
        return squeezed(fix).count(code) > squeezed(f"{fix}^").count(code) and bool(squeezed(f"{fix}^"))

    return {
        number: Line(partial(brought, fix), fix, title_of(messages[fix])) for number, fix in writers.items()
    }
