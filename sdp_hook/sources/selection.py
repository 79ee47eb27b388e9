"""Which source files are judged: the one rule for scans, hooks, history and mining."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.settings import Patterns
from sdp_hook.skipped import EXCLUDED, TRANSLATION
from sdp_hook.sources.languages import language_of

# Not compiled here, where a commit with no source files would pay for it.
_BY_PATH = {
    "vendored": r"""(?ix)(?:^|/)(?:_?vendor(?:s|ed)?|third[-_]?party|3rd[-_]?party|node_modules
        |bower_components|site-packages|\.venv|\.tox|\.yarn)/ | ^(?:deps|extern|external|venv|(?-i:Pods))/""",
    "test": r"""(?x)(?:^|/)(?i:tests?|__tests?__|__mocks__|testdata|test[-_]data|testsuite[\w-]*
            |e2e|__fixtures__|(?:unit|integration)[-_]?tests?|[^/]*[-_.]tests|[^/]*\.\w*tests?)/
        | ^(?i:specs?|testing|fixtures)/
        | (?:^|/)(?:[a-z]\w*|Self)Tests?/ | (?:^|/)testFixtures/
        | (?:^|/)(?i:test_[^/]*|conftest|tests?)\.\w+$
        | (?i:[-_.](?:tests?|unittest)|\.spec|\.test-d)\.\w+$ | _spec\.rb$
        | [a-z0-9](?:Tests?|TestCase)\.\w+$""",
    "minified": r"(?i)[-.]min\.[cm]?js$|\.bundle\.js$",
    "generated": r"""(?ix)(?:^|/)(?:generated|__generated__|dist)/
        | (?:_pb2(?:_grpc)?\.py|\.pb\.(?:go|cc|h)|\.(?:g|g\.i|designer)\.cs
            |[._]generated\.\w+|\.gen\.\w+)$""",
}
_ATTRIBUTES = {"linguist-generated": "generated", "linguist-vendored": "vendored"}
_GENERATED_HEADER = r"""(?imx)^[ \t]*(?:\#|//|/?\*|<!--|\"\"\")?[\W_]{0,20}
    (?:@generated\b | auto-generated\ ?/?>
    | (?:this\ (?:\w+\ ){0,2}(?:file|code|class|module)\ (?:is|was|has\ been)\ )
      (?:auto-?|automatically\ |machine[-\ ])?generated\b(?!\ (?:to|when|if|for|in)\b)
    | (?:code\ |file\ )?(?:auto-?|automatically\ )generated\ (?:by|from|file|code|with)\b
    | (?:code\ |file\ )?(?:auto-?)?generated\b[^\n]{0,200}\bdo\ not\ (?:edit|modify)
    | do\ not\ (?:edit|modify)\b[^\n]{0,200}generated\b
    | generated\ by\ (?:django|the\ protocol\ buffer)\b)"""
HEADER_LINES = 30
MINIFIED_LINE_LENGTH = 500


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # imported late: most repositories set no patterns

    return GitIgnoreSpec.from_lines(patterns).match_file


class Selection(Patterns):
    """A team's patterns, over our own rules."""

    def insists_on(self, path: str) -> bool:
        return bool(self.include) and matcher(self.include)(path)

    def reason_to_skip(self, path: str, marks: Iterable[tuple[str, bool]] = ()) -> str | None:
        """`marks` are what git's attributes say the file is, or is not."""
        if self.exclude and matcher(self.exclude)(path):
            return EXCLUDED
        if self.insists_on(path):
            return None
        said = dict(marks)
        return next((kind for kind, rule in _BY_PATH.items() if said.get(kind, re.search(rule, path))), None)

    def admits(self, path: str) -> bool:
        return language_of(path) is not None and self.reason_to_skip(path) is None


class Verdict(NamedTuple):
    reason_to_skip: str | None
    # Somebody said that this is real source, so its looks do not count against it.
    vouched_for: bool


def verdicts(
    selection: Selection, repository: git.Repository | None, paths: Sequence[str]
) -> dict[str, Verdict]:
    attributes = git.attributes(repository, paths, list(_ATTRIBUTES)) if repository and paths else {}
    found = {}
    for path in paths:
        marks = {_ATTRIBUTES[name]: value for name, value in attributes.get(path, {}).items()}
        vouched_for = marks.get("generated") is False or selection.insists_on(path)
        found[path] = Verdict(selection.reason_to_skip(path, marks.items()), vouched_for)
    return found


def reason_from_content(path: str, text: str) -> str | None:
    if text.lstrip().startswith(("<?xml", "<!DOCTYPE TS")) and language_of(path) == "typescript":
        return TRANSLATION  # Qt's share an extension with TypeScript
    lines = text.split("\n")
    if re.search(_GENERATED_HEADER, "\n".join(_header(lines[:HEADER_LINES]))):
        return "generated"
    in_long_lines = sum(len(line) for line in lines if len(line) > MINIFIED_LINE_LENGTH)
    if language_of(path) in ("javascript", "typescript") and in_long_lines > 0.8 * len(text):
        return "minified"
    return None


def _header(lines: Sequence[str]) -> Iterable[str]:
    """Stop at the first definition: below it, such words are talk about other files."""
    for line in lines:
        if re.match(r"\s*(?:def|class|func|fn|pub|function|export|public|const|static|\w+ =) ", line):
            return
        yield line[:400]
