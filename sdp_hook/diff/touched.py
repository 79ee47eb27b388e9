"""The functions that an edit touches, each paired with what it was before."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.diff.edits import Edit
from sdp_hook.metrics.reading import ANONYMOUS
from sdp_hook.metrics.values import CodeLine, Function


class Touched(NamedTuple):
    after: Function
    before: Function | None
    added: Sequence[CodeLine]


def touched_functions(edit: Edit) -> list[Touched]:
    """Names cannot pair overloads, callbacks or renamed functions, so the lines that they share vote."""
    added: dict[int, list[CodeLine]] = {
        hunk.anchor.function: [] for hunk in edit.hunks if hunk.anchor and not hunk.added
    }
    for line in edit.added:
        added.setdefault(line.function, []).append(line)
    added.pop(-1, None)
    if not added:
        return []

    old, new = edit.before.functions, edit.after.functions
    owner: dict[str, int] = {}
    for line in edit.before.code:
        owner[line.text] = line.function if owner.get(line.text, line.function) == line.function else -1
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for line in edit.after.code:
        if line.function in added and owner.get(line.text, -1) >= 0:
            votes[line.function][owner[line.text]] += 1
    old_names, new_names = Counter(f.name for f in old), Counter(f.name for f in new)
    old_by_name = {f.name: f for f in old}

    def earlier(index: int) -> Function | None:
        name = new[index].name
        if name != ANONYMOUS and old_names[name] == new_names[name] == 1:
            return old_by_name[name]
        # A new overload may echo an old one's lines, but its own first line is an added one.
        starts_anew = any(line.number == new[index].start for line in added[index][:1])
        is_extra = starts_anew and new_names[name] > old_names[name]
        for candidate, shared in votes[index].most_common():
            renamed = old[candidate].name not in new_names and 2 * shared >= new[index].metrics.nloc
            if renamed or (old[candidate].name == name and not is_extra):
                return old[candidate]
        return None

    return [Touched(new[index], earlier(index), lines) for index, lines in sorted(added.items())]
