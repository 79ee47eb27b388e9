"""Whether a case lives on in others once its lines are gone: renamed, ported, or folded into a table."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdp_hook.analysis.testing.cases import words_in
from sdp_hook.analysis.testing.files import TestFile
from sdp_hook.analysis.testing.names import words_of
from sdp_hook.analysis.testing.record import Case

# A case lives on in code that holds this much of what set it apart.
LIKENESS = 0.7
# The same name counts for this much of that, and half of its words for a quarter as much.
SAME_NAME = 0.5


class Candidate(NamedTuple):
    file: TestFile
    case: Case
    words: set[str]


def candidates(file: TestFile, cases: Iterable[Case]) -> list[Candidate]:
    return [Candidate(file, case, words_in(file.lines_of(case))) for case in cases]


def _weights(file: TestFile, case: Case) -> dict[str, float]:
    """The share that each word of its body has in setting a case apart from the others of its file."""
    lines = file.lines_of(case)
    own = words_in([line for line in lines if line.number != case.head] or lines)
    whole = sum(1 / file.word_counts[word] for word in own)
    return {word: 1 / file.word_counts[word] / whole for word in own}


def is_spread_over(file: TestFile, case: Case, words: set[str]) -> bool:
    """Whether these words, of several cases or of code in no case that we know, hold what set it apart."""
    return sum(weight for word, weight in _weights(file, case).items() if word in words) >= LIKENESS


def successor(file: TestFile, case: Case, others: Sequence[Candidate]) -> Candidate | None:
    weights, name = _weights(file, case), set(words_of(case.name)) - {"test"}

    def closeness(other: Candidate) -> float:
        theirs = set(words_of(other.case.name)) - {"test"}
        # A long name may have been shortened, but three words must remain.
        by_name = SAME_NAME * (len(name & theirs) / (min(len(name), max(len(theirs), 3)) or 1)) ** 2
        is_rewritten = bool(case.name) and other.case[:2] == case[:2] and other.file.path == file.path
        return sum(map(weights.__getitem__, other.words & weights.keys())) + by_name + is_rewritten

    best = max(others, key=closeness, default=None)
    return best if best and closeness(best) >= LIKENESS else None
