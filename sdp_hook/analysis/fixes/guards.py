"""Finds a guard or a whole statement of a fix that a change deletes, with nothing in its place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.analysis.fixes.edited import EditedFile
from sdp_hook.analysis.fixes.excuses import names_in
from sdp_hook.analysis.fixes.listings import is_like, tokens_of
from sdp_hook.history.hunks import PastHunk
from sdp_hook.metrics.keywords import reserved_words

# The words and signs that make some code conditional.
_CONDITIONS = frozenset("if unless guard and or & | try".split())
# How a line ends if the next carries it on, and how that one may start.
_CARRIED_ON = r"(?:[,(\[\\+*/.=?]|&&|\|\||\b(?:and|or))$"
_CARRIES_ON = r"[.,)\]+?:]|&&|\|\||->|(?:and|or)\b"
# To take out a line of logging brings no bug back.
_LOGS = r"(?i)(?:\w+\W+)?(?:console|log(?:ger|ging)?|debug|trace|print\w*|warn\w*)\b"


class Deletion(NamedTuple):
    hunk: PastHunk  # the part of the fix that goes
    lines: range  # its positions in the old version
    at: int  # and where it stood in the new one


def _only_adds_a_condition(hunk: PastHunk) -> bool:
    """Whether a fix kept some code, and put it under a condition or made its condition stricter."""
    was, now = (Counter(token for line in side for token in tokens_of(line)) for side in (hunk.was, hunk.now))
    lost = (token for token in was - now if token.isalnum())
    return bool(was) and not any(lost) and not _CONDITIONS.isdisjoint(now - was)


def _is_whole_statement(file: EditedFile, span: range) -> bool:
    above, first, last, below = (file.before.lines[at] for at in (span[0] - 1, span[0], span[-1], span.stop))
    is_carried_into = re.search(_CARRIED_ON, above.text) and above.indent < first.indent
    is_an_item = first.text.endswith(",") and last.indent == first.indent
    # A head that goes without its body guarded that body only if it was a condition.
    is_unwrapped = below.indent > first.indent and _CONDITIONS.isdisjoint(tokens_of(first))
    return not (
        is_carried_into
        or is_an_item
        or is_unwrapped
        or re.match(_CARRIES_ON, first.text)
        or (re.match(_CARRIES_ON, below.text) and below.indent > first.indent)
        or any(file.before.lines[at].indent < first.indent for at in span)
    )


def _stands_alone(file: EditedFile, deletion: Deletion) -> bool:
    """Whether its function stays, with all that the deleted code was about and nothing new about that."""
    function = file.before.function_at(file.before.number(deletion.lines[0]))
    edit = file.file.edit
    survivors = (
        index
        for index, origin in edit.origins.items()
        if origin.path is None and edit.before.functions[origin.function] == function
    )
    if (index := next(survivors, None)) is None:
        return False
    remaining = [line for line in edit.after.code if line.function == index]
    numbers = range(file.before.number(deletion.lines[0]), file.before.number(deletion.lines[-1]) + 1)
    also_removed = [line for line in edit.removed if line.number not in numbers]
    kept = {line.text for line in edit.removed}
    added = [line for line in (*edit.added, *edit.moved) if line.function == index and line.text not in kept]
    about = (
        names_in(deletion.hunk.now) - names_in(deletion.hunk.was) - reserved_words(edit.language) - {"self"}
    )
    goes_too = (about & names_in(also_removed)) - names_in(remaining)
    return not (goes_too or about & names_in(added))


def _conditions_taken_off(file: EditedFile, hunks: Sequence[PastHunk]) -> Iterator[Deletion]:
    for hunk in filter(_only_adds_a_condition, hunks):
        if (at := file.undone_at(hunk)) is not None:
            home = file.before.homes(hunk)[0]
            yield Deletion(hunk, range(home, home + len(hunk.now)), at)


def _statements_cut_out(file: EditedFile, hunks: Sequence[PastHunk]) -> Iterator[Deletion]:
    # A line that a fix only reworded or indented was there before it.
    earlier = [line for hunk in hunks for line in hunk.was]
    written = {at for hunk in hunks for at in file.before.written_by(hunk)}
    for old, _ in file.ranges:
        own = [at for at in old if at in written]
        span = range(own[0], own[-1] + 1) if own else range(0)
        lines = file.before.lines[span.start : span.stop]
        if not own or len(own) < len(span) or re.match(_LOGS, lines[0].text):
            continue
        if not any(is_like(lines[0], line) for line in earlier):
            at = file.cut_out_at(span)
            if at is not None and _is_whole_statement(file, span) and not file.before.only_supports(lines):
                yield Deletion(PastHunk(None, (), lines, None), span, at)


def deletions_in(file: EditedFile, hunks: Sequence[PastHunk]) -> Iterator[Deletion]:
    found = (*_statements_cut_out(file, hunks), *_conditions_taken_off(file, hunks))
    return (deletion for deletion in found if _stands_alone(file, deletion))
