"""The words of prose and of code, and how well a commit's words match a text's (BM25)."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set
from functools import lru_cache
from math import log

# BM25's usual constants. A word counts once however often a commit uses it.
SATURATION, LENGTH_EFFECT = 1.2, 0.75
MAX_NAME = 80
# Words of any English sentence, any trace or any program.
_COMMON = frozenset(
    """about above actual after again all also always and another any are assert assertion because been before
    being bool break bug but call called can cannot case cause caused char class com const continue
    could crash def did direct does doesn don during each else error errors even exception expected fail
    failed failing fails failure false fatal file final following for from func function get gets got
    had handling has have her here his how https import instead int into isn its java just lang last let like
    line main may more most much must never new nil none not now null occurred off once one only org
    other our out over panic private public raise recent return run same see seems self should since
    some src stack static still string struct such test tests than that the their them then there these
    they this thread throw thrown too trace traceback true try two uncaught under unhandled unsigned
    until use used using var very void was way were what when where which while who why will with
    without would www yet you your""".split()
)
# Cutting at these is several times as quick as searching for names.
_PUNCTUATION = bytes(code for code in range(1, 128) if not (chr(code).isalnum() or chr(code) == "_"))
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


@lru_cache(maxsize=1 << 16)
def _pieces(name: str) -> tuple[str, ...]:
    if name[0].isdigit() or len(name) > MAX_NAME:
        return ()
    parts = (name, *re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", name))
    return tuple(word for word in map(str.lower, parts) if len(word) > 2 and word not in _COMMON)


def names_in(text: str) -> set[str]:
    return set(re.findall(r"\b[^\W\d]\w{2,80}\b", text))


def names_in_code(content: bytes) -> set[str]:
    """Numbers are among them. Without its zero bytes, UTF-16 reads the same."""
    distinct = set(content.translate(_TO_SPACES, b"\0").split())
    return set(b" ".join(distinct).decode(errors="replace").split())


def words_of_names(names: Iterable[str]) -> set[str]:
    """In lower case. `parseHeader` gives parseheader, parse and header."""
    return set().union(*map(_pieces, names))


def words_in(text: str) -> set[str]:
    return words_of_names(names_in(text))


def is_compound(name: str) -> bool:
    """Such as `parse_header` or `parseHeader`, which no sentence holds by chance."""
    return bool(re.search(r"[a-z\d][A-Z]|[^_]_[^_]|[A-Z]{2}[a-z]{2}", name))


def matches(query: Collection[str], documents: Sequence[Set[str]]) -> list[dict[str, float]]:
    """For each document, what each word that it shares with the query adds to its score."""
    wanted = set(query)
    shared = [document & wanted for document in documents]
    holders = Counter(word for words in shared for word in words)
    worth = {word: log(1 + (len(shared) - n + 0.5) / (n + 0.5)) for word, n in holders.items()}
    typical = sum(map(len, documents)) / max(len(documents), 1) or 1
    discounts = (1 + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(d) / typical) for d in documents)
    return [
        {word: worth[word] / discount for word in sorted(words)}
        for words, discount in zip(shared, discounts, strict=True)
    ]
