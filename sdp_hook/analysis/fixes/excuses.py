"""Why a fix's lines may go although the fix is not undone. Each rule is named, so it can be counted."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sdp_hook.analysis.fixes.edited import EditedFile
from sdp_hook.analysis.fixes.listings import is_like
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.layout import code_numbers, line_key
from sdp_hook.history.hunks import PastHunk
from sdp_hook.metrics.values import CodeLine

# A shorter name may mean different things in different files.
OWN_NAME = 16


class Loss(NamedTuple):
    """The hunks of a fix that a change undoes in one file."""

    hunks: Sequence[PastHunk]
    file: EditedFile
    change: Sequence[FileEdit]
    others: Sequence[FileEdit]  # the files of the change that the fix did not edit

    @property
    def put_back(self) -> set[str]:
        return {line_key(line) for hunk in self.hunks for line in hunk.was}

    @property
    def lines(self) -> list[CodeLine]:
        """Those that the fix wrote, and that go."""
        put_back = self.put_back
        return [line for hunk in self.hunks for line in hunk.now if line_key(line) not in put_back]

    @property
    def new_code(self) -> list[list[CodeLine]]:
        """What the change writes or moves, place by place."""
        put_back = self.put_back
        # A reader and a patch may spell a regex or a template differently, so a line's number counts too.
        numbers = {line.number for line in self.file.after.lines if line_key(line) in put_back}

        def is_new(file: FileEdit, line: CodeLine) -> bool:
            is_back = file is self.file.file and not numbers.isdisjoint(code_numbers([line]))
            return not is_back and line_key(line) not in put_back

        places = [(file, hunk.added) for file in self.change for hunk in file.edit.hunks]
        places += [(file, file.edit.moved) for file in self.change]
        return [[line for line in place if is_new(file, line)] for file, place in places]


def names_in(lines: Iterable[CodeLine]) -> set[str]:
    """Short ones, such as `if` and `not`, are in any new code."""
    return set(re.findall(r"\w{4,}", " ".join(line.text for line in lines)))


def written_again(loss: Loss) -> bool:
    """Lines like them stand in another place, such as a helper that calls its argument something else."""
    lines = loss.lines
    return bool(lines) and any(
        2 * sum(any(is_like(line, new) for new in place) for line in lines) > len(lines)
        for place in loss.new_code
    )


def done_in_other_words(loss: Loss) -> bool:
    """The change's new code uses the names that only the fix used in this file."""
    own = {line_key(line) for line in loss.lines}
    rest = (line for line in loss.file.before.lines if line_key(line) not in own)
    brought = names_in(loss.lines) - names_in(rest) - names_in(line for h in loss.hunks for line in h.was)
    new = names_in(line for place in loss.new_code for line in place)
    return bool(brought) and 2 * len(brought & new) >= len(brought)


def goes_with_a_feature(loss: Loss) -> bool:
    """They use a long name that the change wipes out, in other files too."""
    names = {name for name in names_in(loss.lines) if len(name) >= OWN_NAME}
    names &= names_in(line for file in loss.others for line in file.edit.removed)
    return bool(names and names - names_in(line for file in loss.change for line in file.edit.after.code))


EXCUSES: Sequence[Callable[[Loss], bool]] = (written_again, done_in_other_words, goes_with_a_feature)


def is_excused(loss: Loss) -> bool:
    return any(applies(loss) for applies in EXCUSES)
