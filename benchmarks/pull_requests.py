"""How many real pull requests would get a comment, beside two rules that need no model.

    python benchmarks/pull_requests.py [--each N] [--comments DIR] CLONE...

Replays each clone's newest merged pull requests of two or more commits.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from sdp_hook import api, git
from sdp_hook.apps.github.comment import deserves_comment
from sdp_hook.apps.github.inputs import COMMENT_FROM
from sdp_hook.diff import proposals
from sdp_hook.formats import markdown
from sdp_hook.formats.context import Context
from sdp_hook.report import EVERYTHING, Report, View

LARGE = 100
RULES: dict[str, Callable[[Report], bool]] = {
    "comment": lambda report: deserves_comment(report, COMMENT_FROM, "never"),
    "comment: elevated": lambda report: deserves_comment(report, "elevated", "never"),
    f"a file gains {LARGE} lines": lambda report: any(
        finding.change and finding.change.added >= LARGE for finding in report.files
    ),
    "any source file": lambda report: bool(report.files),
}


def pull_requests(repository: git.Repository) -> Iterator[tuple[str, str]]:
    """The base and the head of each, newest first."""
    asked = (
        "rev-list",
        "--first-parent",
        "--merges",
        "--parents",
        "--grep=^Merge pull request",
        "HEAD",
        "--",
    )
    for _, base, head, *_ in map(str.split, repository.run(*asked).splitlines()):
        if int(repository.run("rev-list", "--count", "--no-merges", head, f"^{base}", "--")) > 1:
            yield base, head


def replay(clone: Path, count: int) -> list[Report]:
    workspace = api.open_workspace([clone], api.Options())
    repository = workspace.require_repository()
    view = View(lowest="elevated", detailed=False, lists_tests=False)
    return [
        api.judge_change(workspace, proposals.branch(repository, base, head), EVERYTHING, view)
        for base, head in islice(pull_requests(repository), count)
    ]


def row(name: str, reports: Sequence[Report]) -> str:
    counts = (sum(map(rule, reports)) for rule in RULES.values())
    shares = (f"{count} ({count / max(len(reports), 1):.0%})" for count in counts)
    return f"| {name} | {len(reports)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--each", type=int, default=30, metavar="N", help="pull requests from each clone")
    parser.add_argument("--comments", type=Path, metavar="DIR", help="write the comments here")
    arguments = parser.parse_args()
    print(f"| repository | pull requests | {' | '.join(RULES)} |\n|{' --- |' * (len(RULES) + 2)}")
    everything = []
    for clone in arguments.clones:
        reports = replay(clone, arguments.each)
        print(row(clone.name, reports), flush=True)
        everything += reports
        for report in filter(RULES["comment"], reports if arguments.comments else []):
            arguments.comments.mkdir(parents=True, exist_ok=True)
            path = arguments.comments / f"{clone.name}-{report.commit}.md"
            path.write_text(markdown.render(report, Context()), encoding="utf-8")
    print(row("all", everything))


if __name__ == "__main__":
    main()
