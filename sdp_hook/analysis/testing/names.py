"""What a path says about a test: that it is one, and which source file it is named after."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from posixpath import basename, dirname, splitext

from sdp_hook.sources.conventions import kind_by_path
from sdp_hook.sources.languages import any_language_of, language_of

# These say nothing of a file's subject, which its folder then does.
GENERIC_STEMS = frozenset("init index mod lib main".split())
TEST_WORDS = frozenset("test tests spec specs suite unittest it e2e".split())
FIXTURE_FOLDERS = frozenset("fixtures fixture testdata data samples snapshots mocks resources".split())
# Their runners find a test by its file's name, so one that loses the word is no longer run.
COLLECTED_BY_NAME = frozenset("python go ruby php dart".split())
# Code in one of these languages is often tested in another of the same group.
_RELATED = (
    "javascript typescript vue svelte",
    "java kotlin scala groovy",
    "c cpp objectivec swift",
)
_FAMILY = {language: group for group in _RELATED for language in group.split()}


@cache
def is_test(path: str) -> bool:
    """Cases and fixtures alike. A test folder's notes and settings are neither, nor is `ci/test.yml`."""
    name = basename(path).lower()
    if path.startswith(".") or name.startswith((".", "readme", "requirements", "dockerfile")):
        return False
    return kind_by_path(path if any_language_of(path) else f"{dirname(path)}/any") == "test"


def may_hold_tests(path: str) -> bool:
    """Rust and Zig keep most of their tests inside the files that they test."""
    return is_test(path) or language_of(path) in ("rust", "zig")


def is_named_as_test(path: str) -> bool:
    return not TEST_WORDS.isdisjoint(words_of(splitext(basename(path))[0]))


@cache
def is_fixture(path: str) -> bool:
    """For a test file: whether tests read it, so that it cannot be run itself."""
    folders = {folder.strip("_") for folder in dirname(path).lower().split("/")}
    return not language_of(path) or not (is_named_as_test(path) or FIXTURE_FOLDERS.isdisjoint(folders))


def _is_marked(path: str) -> bool:
    """Whether its name starts or ends as runners ask."""
    stem = splitext(basename(path))[0]
    return stem.startswith("test") or not {"test", "tests", "spec"}.isdisjoint(words_of(stem)[-1:])


def leaves_the_suite(old: str, new: str) -> bool:
    """Whether a test file is renamed so that its runner no longer finds it."""
    if old == new:
        return False
    if not may_hold_tests(new) or (is_fixture(new) and not is_fixture(old)):
        return True
    return language_of(new) in COLLECTED_BY_NAME and _is_marked(old) and not _is_marked(new)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", name)]


@cache
def family_of(path: str) -> str | None:
    language = language_of(path)
    return _FAMILY.get(language or "", language)


@cache
def _topic(path: str) -> str:
    """`shop/basket.py`, `test_basket.py` and `BasketIT.java` are all about "basket"."""
    topic = "".join(word for word in words_of(splitext(basename(path))[0]) if word not in TEST_WORDS)
    return _topic(dirname(path)) if (not topic or topic in GENERIC_STEMS) and dirname(path) else topic


@cache
def _folders(path: str) -> frozenset[str]:
    return frozenset(words_of(dirname(path))) - TEST_WORDS - {"unit", "src", "main", "lib"}


def nearness(source: str, test: str) -> tuple[bool, float]:
    one, other = _folders(source), _folders(test)
    return dirname(source) == dirname(test), (len(one & other) + 0.5) / (len(one | other) + 1)


class Namesakes:
    """Pairs a file with its test by name. Of several files with one name, each takes the nearest test."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    @cached_property
    def _by_topic(self) -> defaultdict[tuple[str | None, str], list[str]]:
        found = defaultdict[tuple[str | None, str], list[str]](list)
        for path in self._paths:
            if family := family_of(path):
                found[family, _topic(path)].append(path)
        return found

    def tests_of(self, path: str) -> list[str]:
        family, topic = family_of(path), _topic(path)
        rivals = [other for other in self._by_topic[family, topic] if not is_test(other)]
        named = [
            test
            for test in self._by_topic[family, topic]
            if is_test(test) and all(nearness(path, test) >= nearness(rival, test) for rival in rivals)
        ]
        # A package is often tested from one flat folder: `http/request.py` by `test_http_request.py`.
        named += self._by_topic[family, _topic(dirname(path)) + topic] if dirname(path) else ()
        tests = sorted({test for test in named if is_test(test) and not is_fixture(test)})
        # A `tests.py` serves every file beside it, as in a Django app.
        beside = f"{dirname(path)}/tests{splitext(path)[1]}".lstrip("/")
        nearest_first = sorted(tests, key=lambda test: nearness(path, test), reverse=True)
        return nearest_first or ([beside] if beside in self._paths else [])
