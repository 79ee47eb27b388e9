"""What a changelog says of a commit, from its two versions."""

import random

import pytest

from sdp_hook.history.changelogs import BLOCK, read_edit
from sdp_hook.history.evidence import is_changelog
from sdp_hook.history.references import references_in

# The line that starts with `>` is the one that the commit adds.
FIXES = {
    "Keep a Changelog": "# Changelog\n## [Unreleased]\n### Added\n- Export\n### Fixed\n- Leak\n>- Halves\n",
    "setext": "1.2.0\n=====\n\nBug fixes\n---------\n\n>* Halves round down\n",
    "rst": "=======\nHistory\n=======\n\n1.2\n---\n\nAdded\n~~~~~\n\nBugs fixed\n~~~~~~~~~~\n\n>* Halves\n",
    "rst, with the version in the kind": "*****\n v1.2\n*****\n\nBugfixes - 1.2\n==============\n>- Halves\n",
    "bold": "## 1.2\n**Features**\n- Export\n\n**Bug fixes:**\n>- Halves\n",
    "a label": "1.2.0 (2026-01-01)\n\nFeatures:\n\n* Export\n\nBug fixes:\n\n>* Halves\n",
    "a list item": "## 1.2\n* Features\n  * Export\n* Bugfixes\n  * Leak\n>  * Halves\n",
    "a bold list item": "## 1.2\n- **Fixed**\n>    - Halves\n",
    "an area below": "## 1.2\n### Fixed\n#### Cart\n- Leak\n#### Prices\n>- Halves\n",
    "an rst area below": "1.2\n===\n\nFixed\n-----\n\nCart\n^^^^\n\n>- Halves\n",
    "an area in a list": "## 1.2\n### Fixed\n- Cart:\n  - Leak\n>  - Halves\n",
    "an area above": "## 1.2\n### Cart\n#### Fixes\n>- Halves\n",
    "emoji": "## v1.2\n### :bug: 🐛 Bug Fixes\n>- Halves\n",
    "wrapped": "## 1.2\n### Fixed\n>- Halves round\n>  down, as they should\n",
    "numbered": "## 1.2\n### Fixed issues\n>1. Halves\n",
    "a paragraph": "## 1.2\n### Fixed\n\n>Halves round down.\n",
    "a new heading": "## Unreleased\n>### Fixed\n>- Halves\n## 1.1\n### Added\n- Export\n",
    "no headings": "## 1.2\n>- Fixed the rounding of halves\n- Added export\n",
    "a tag": "## 1.2\n>* `FIX`: round halves down\n",
    "after a comment": "## 1.2\n### Fixed\n<!--\n### Added\n-->\n>- Halves\n",
    "below What's new": "What's new in 1.2\n=================\n\nBug fixes\n---------\n>- Halves\n",
    "the oldest first": "## 1.1\n### Added\n- Export\n## 1.2\n### Fixed\n>- Halves\n",
}
NO_FIXES = {
    "just above the fixes": "## 1.2\n### Added\n>- Export\n### Fixed\n- Leak\n",
    "just below them": "## 1.2\n### Fixed\n- Leak\n### Changed\n>- Export is faster\n",
    "in the next release": "## 1.2\n### Fixed\n- Leak\n## 1.1\n>- Export\n",
    "rst": "1.2\n===\n\nFixed\n-----\n\nCart\n^^^^\n\n- Leak\n\nChanged\n-------\n\n>- Export\n",
    "bold": "## 1.2\n**Fixed**\n- Leak\n\n**Changed**\n>- Export\n",
    "a list item": "## 1.2\n* Bugfixes\n  * Leak\n* Refactor\n>  * Export\n",
    "docs": "## 1.2\n### Documentation fixes\n>- Fixed the guide\n",
    "known bugs": "## 1.2\n### Known bugs\n>- Halves\n",
    "both kinds": "## 1.2\n### Features and fixes\n>- Export\n",
    "a release's name": "## 1.2.1 bug fixes\n>- Export\n",
    "an area": "## 1.2\n### Fix command\n>- Export\n",
    "security among features": "## 1.2\n### Added\n#### Security\n>- Two factors\n",
    "a typo": "## 1.2\n>- Fix a typo\n",
    "a fixed width": "## 1.2\n>- Fixed-width export\n",
    "a placeholder": "## Unreleased\n### Fixed\n>- Nothing yet\n",
    "an example": "## 1.2\n### Added\n```\n### Fixed\n```\n>- Export\n",
    "more on an old entry": "## 1.2\n### Fixed\n- Leak\n>  Thanks to its reporter.\n",
    "a link's address": "## 1.2\n### Fixed\n- Leak\n\n>[1.2]: https://example.invalid/1.2\n",
}


def versions(text):
    lines = text.splitlines(keepends=True)
    old = "".join(line for line in lines if not line.startswith(">"))
    return old, "".join(line.removeprefix(">") for line in lines)


def new_fixes(*pairs, encoding="utf-8"):
    edit = read_edit([(old.encode(encoding), new.encode(encoding)) for old, new in pairs])
    return sum(entry.is_new and entry.says_fix is True for entry in edit.entries)


@pytest.mark.parametrize("name", FIXES)
def test_an_entry_for_a_fix(name):
    old, new = versions(FIXES[name])
    assert new_fixes((old, new)) == 1
    assert new_fixes((old.replace("\n", "\r\n"), new.replace("\n", "\r\n")), encoding="utf-8-sig") == 1
    assert new_fixes((old, new), encoding="utf-16") == 1


@pytest.mark.parametrize("name", NO_FIXES)
def test_any_other_entry(name):
    assert new_fixes(versions(NO_FIXES[name])) == 0


OLD = "## Unreleased\n### Fixed\n- Halves of odd prices round down\n"


@pytest.mark.parametrize(
    "pairs",
    [
        [(OLD, OLD.replace("Unreleased", "Unreleased\n## 1.2"))],
        [(OLD, OLD.replace("down", "down (#12)"))],
        [(OLD, OLD.replace(" round", "\n  round").replace("- H", "* H"))],
        [(OLD, "## Unreleased\n"), ("", OLD.replace("Unreleased", "1.2"))],
    ],
    ids=["released", "numbered", "wrapped", "archived"],
)
def test_an_entry_that_was_moved_or_edited_is_not_new(pairs):
    assert new_fixes(*pairs) == 0


def test_the_length_of_the_past_changes_nothing():
    chance = random.Random(0)
    for text, expected in [*((t, 1) for t in FIXES.values()), *((t, 0) for t in NO_FIXES.values())]:
        past = "".join(f"\n## 0.{n}\n### Fixed\n- Café {n}\n" for n in range(chance.randrange(BLOCK // 4)))
        old, new = versions(text)
        assert new_fixes((old + past, new + past)) == expected, text


def test_any_text_can_be_read():
    chance = random.Random(0)
    lines = [
        line for text in (*FIXES.values(), *NO_FIXES.values()) for line in text.splitlines(keepends=True)
    ]
    for _ in range(300):
        old, new = versions("".join(chance.choices(lines, k=chance.randrange(30))))
        assert new_fixes((old, new)) <= new.count("\n")
        assert new_fixes((new, new)) == 0


HOME = "https://example.invalid/team/shop"


@pytest.mark.parametrize(
    ("entry", "keys"),
    [
        ("Halves (#12, #13)", ["#12", "#13"]),
        ("Halves round down (!12)", ["!12"]),
        (f"[#12]({HOME}/issues/12): Halves", ["#12"]),
        (f"`#12 <{HOME}/pull/12>`_: Halves", ["#12"]),
        (f"Halves by @someone in {HOME}/pull/12", ["#12"]),
        (f"Halves ([the request]({HOME}/-/merge_requests/12))", ["!12"]),
        ("Halves (:issue:`12`, {pr}`13`, GH-14)", ["#12", "#13", "#14"]),
        ("Crash when signing in (#12)", ["#12"]),
        ("[SHOP-12] UTF-8 names", ["SHOP-12"]),
        (f"Halves ([`9f3c2ab`]({HOME}/commit/9f3c2ab12))", ["@9f3c2ab"]),
        ("A regression introduced in #7 and #8 (#12)", ["#12"]),
        (f"A crash caused by [#7]({HOME}/pull/7) (#12)", ["#12"]),
        ("Work around other/library#7 and https://example.invalid/other/library/pull/8", []),
        ("UTF-8 names, &#12; and #12ab", []),
    ],
)
def test_the_work_that_an_entry_names(entry, keys):
    assert references_in(entry, "team/shop") == keys


@pytest.mark.parametrize(
    "path",
    "CHANGELOG.md CHANGES.rst HISTORY.txt NEWS ChangeLog packages/cart/CHANGELOG.md docs/release-notes.md "
    "doc/whatsnew/1.2.rst docs/changes/1.2.rst CHANGELOG-1.x.md RELEASE_NOTES.md changes.d/a.md".split(),
)
def test_a_changelog_is_known_by_its_name(path):
    assert is_changelog(path)


@pytest.mark.parametrize(
    "path",
    "README.md exchanges.md history.py vendor/lib/CHANGELOG.md tests/fixtures/CHANGELOG.md "
    "node_modules/a/HISTORY.md changelog/12.bugfix.rst".split(),
)
def test_other_files_are_no_changelog_of_ours(path):
    assert not is_changelog(path)
