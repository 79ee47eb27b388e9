"""The options of `sdp-scan`."""

import argparse
import os
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from sdp_hook import __version__
from sdp_hook.api import Options
from sdp_hook.errors import SdpError
from sdp_hook.formats import DEFAULT_TOP, VIEWS
from sdp_hook.report import DEFAULT_BUDGET, LEVELS
from sdp_hook.settings import GATES
from sdp_hook.sources.languages import any_language_of
from sdp_hook.sources.workspace import default_jobs

USAGE = "%(prog)s [OPTION ...] [PATH ...]"  # without one, argparse lays out its own on every run
EPILOG = "Exit status: 0 judged, 1 the --fail-on gate tripped, 2 could not judge."
HELP_WIDTH = 80  # to ask the terminal, argparse would import shutil on every run
SORTS = ("risk", "effort", "untested")
# The other formats raise alerts on files or, as lines, on functions.
VIEW_FORMATS = ("text", "json", "csv", "markdown", "html")
SUSPECTS_OPTIONS = (
    "suspects",
    "paths",
    "base",
    "head",
    "top",
    "format",
    "output",
    "no_cache",
    "jobs",
    "verbose",
)
FIXES_OPTIONS = ("fixes", "paths", "top", "format", "output", "no_cache", "jobs", "verbose")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SdpError(f"{message} (see --help)")


def positive(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    description = "Say which files, or which changed files, are likely to need a bug fix, and why."
    layout = partial(argparse.HelpFormatter, width=HELP_WIDTH)
    parser = _Parser("sdp-scan", USAGE, description, EPILOG, formatter_class=layout, allow_abbrev=False)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="files and folders (default: the current folder)")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--staged", action="store_true", help="judge the staged change")
    mode(
        "--base",
        metavar="REF",
        help="judge the change since the merge base with REF; for --suspects, the last good version",
    )
    mode("--commits", metavar="A..B", help="judge each first-parent commit")
    mode("--compare", metavar="REF", help="show what rose and fell since REF")
    mode("--fixes", action="store_true", help="list the commits that we take for fixes, and why")
    mode("--hook", action="store_true", help="run as a commit hook: silent unless a change is high")
    mode("--push-hook", action="store_true", help="the same as git's own pre-push hook")
    mode("--agent-hook", action="store_true", help="tell a coding agent of these warnings after it edits")
    add("--head", metavar="REF", help="with --base: where the change ends (default: the work tree)")
    add("--explain", type=Path, metavar="FILE", help="show every contribution and function of one file")
    add(
        "--suspects",
        metavar="FILE",
        help="rank the commits likely behind the trace in FILE (- is standard input)",
    )
    add(
        "--probe",
        metavar="COMMAND",
        help="take pieces out of the code, and show those that this test command does not notice; "
        "{tests} in it stands for the likeliest test files",
    )
    add("--budget", type=positive, metavar="SECONDS", help=f"for --probe (default: {DEFAULT_BUDGET})")
    add("--in-place", action="store_true", help="probe in this clean checkout, and not in a copy: for CI")
    add("--format", choices=VIEWS, default="text")
    add("--output", type=Path, metavar="FILE", help="write the report here")
    add(
        "--top",
        type=positive,
        metavar="N",
        help=f"show the first N (default: {DEFAULT_TOP} as text, else all); with --commits, the N riskiest",
    )
    add("--by", choices=("file", "function", "folder"), default="file", help="what to rank")
    add(
        "--sort",
        choices=SORTS,
        default="risk",
        help="effort: risk per line to read; untested: risk not covered",
    )
    add(
        "--coverage",
        type=Path,
        action="append",
        nargs="+",
        default=[],
        metavar="FILE",
        help="coverage reports, or a pattern that matches them",
    )
    add("--fail-on", choices=GATES, help="exit 1 at this level, or if a high file adds untested lines")
    add(
        "--untested-from",
        choices=LEVELS,
        help="the level from which --fail-on untested looks (default: high)",
    )
    add("--model", type=Path, metavar="DIR", help="use a model from sdp-train fit")
    add("--no-history", action="store_true", help="score from the code alone")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--jobs", type=positive, default=default_jobs(), metavar="N", help="processes that measure files")
    add("--verbose", action="store_true", help="list every skipped file")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _with_dashed_files(argv: Sequence[str]) -> list[str]:
    """pre-commit appends file names with no `--` before them."""
    start = len(argv)
    while start > 1 and os.path.lexists(argv[start - 1]):
        start -= 1
    return [*argv[:start], *(f"./{word}" if word.startswith("-") else word for word in argv[start:])]


def is_change(arguments: argparse.Namespace) -> bool:
    given = (arguments.base, arguments.commits)
    return bool(arguments.staged or arguments.hook or arguments.push_hook or given != (None, None))


def _check_view(arguments: argparse.Namespace) -> None:
    if arguments.compare is None and arguments.by == "file":
        return
    option = f"--by {arguments.by}" if arguments.compare is None else "--compare"
    if option == "--by function":
        if arguments.hook or arguments.push_hook or arguments.commits is not None or arguments.explain:
            raise SdpError(f"{option} ranks a scan, --staged or --base, and no hook, --commits or --explain")
    elif is_change(arguments) or arguments.explain:
        raise SdpError(f"{option} is for scans, and goes with neither a change nor --explain")
    formats = (*VIEW_FORMATS, "line") if option == "--by function" else VIEW_FORMATS
    if arguments.format not in formats:
        raise SdpError(f"{option} writes {', '.join(formats[:-1])} or {formats[-1]}")


def _allow_only(parser: argparse.ArgumentParser, arguments: argparse.Namespace, names: Sequence[str]) -> None:
    """The first of the names is that of the option which rules out all the others."""
    for name, value in vars(arguments).items():
        if name not in names and value != parser.get_default(name):
            raise SdpError(f"--{names[0]} does not go with --{name.replace('_', '-')}")


def _check_fixes(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    _allow_only(parser, arguments, FIXES_OPTIONS)
    if arguments.format not in ("text", "json", "csv"):
        raise SdpError("--fixes writes text, json or csv")


def _check_suspects(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> None:
    _allow_only(parser, arguments, SUSPECTS_OPTIONS)
    if arguments.format not in ("text", "json", "markdown"):
        raise SdpError("--suspects writes text, json or markdown")
    if arguments.paths[1:] or not all(map(Path.is_dir, arguments.paths)):
        raise SdpError("--suspects takes one trace, and at most one folder to say which repository")


def _check_probe(arguments: argparse.Namespace, is_hook: bool) -> None:
    if arguments.probe is None:
        if arguments.budget or arguments.in_place:
            raise SdpError(f"{'--budget' if arguments.budget else '--in-place'} needs --probe COMMAND")
        return
    if is_hook:
        raise SdpError("a hook runs no tests: use --probe with --staged or --base")
    for name in ("commits", "compare", "explain"):
        if getattr(arguments, name) is not None:
            raise SdpError(f"--probe does not go with --{name}")
    if arguments.format in ("csv", "tests"):
        raise SdpError(f"--format {arguments.format} has no place for what --probe finds: try json")


def _holds_coverage(path: Path) -> bool:
    if any_language_of(path.name) or not path.is_file():
        return False
    from sdp_hook.sources.coverage import is_report

    return is_report(path)


def _tell_reports_from_paths(arguments: argparse.Namespace, is_hook: bool) -> None:
    """A shell expands `--coverage */report.xml` to several words, and paths may follow them.

    A report that we took for a path would leave every change out of scope, and so pass any gate.
    """

    def goes_with(first: Path, other: Path) -> bool:
        # Its name counts too, since a report may be empty. But a runner may hand a hook `pom.xml` next.
        is_alike = other.name == first.name if is_hook else other.suffix == first.suffix
        return (is_alike and other.is_file()) or _holds_coverage(other)

    groups, arguments.coverage = arguments.coverage, []
    for first, *rest in groups:
        more = list(takewhile(partial(goes_with, first), rest))
        arguments.coverage += [first, *more]
        arguments.paths += rest[len(more) :]
    for path in () if is_hook else filter(_holds_coverage, arguments.paths):
        raise SdpError(f"{path} is a coverage report, not a path to judge: put it after --coverage")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    words = _with_dashed_files(argv)
    end = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments = parser.parse_intermixed_args(words[:end])
    arguments.paths += map(Path, words[end + 1 :])
    if arguments.suspects is not None:
        _check_suspects(parser, arguments)
        return arguments
    if arguments.fixes:
        _check_fixes(parser, arguments)
        return arguments
    is_hook = arguments.hook or arguments.push_hook or arguments.agent_hook
    _check_probe(arguments, is_hook)
    _tell_reports_from_paths(arguments, is_hook)
    if is_hook and (arguments.format != "text" or arguments.output or arguments.explain):
        raise SdpError(
            "a hook takes no --format, --output or --explain: for a report, use --staged or --base"
        )
    if arguments.head is not None and arguments.base is None:
        raise SdpError("--head needs --base")
    if arguments.explain and (arguments.paths or arguments.commits):
        raise SdpError("--explain takes one file, and neither other paths nor --commits")
    if arguments.explain and arguments.explain.is_dir():
        raise SdpError(f"--explain takes a file, and {arguments.explain} is a folder")
    if arguments.commits and arguments.format not in ("text", "json", "csv"):
        raise SdpError("--commits writes text, json or csv; for one report of a range, use --base and --head")
    if arguments.format == "tests" and not is_change(arguments):
        raise SdpError("--format tests lists the tests for a change: add --staged or --base")
    if arguments.fail_on == "untested" and not is_change(arguments):
        raise SdpError("--fail-on untested judges a change: add --staged or --base")
    _check_view(arguments)
    return arguments


def options_of(arguments: argparse.Namespace) -> Options:
    # Tests are listed before they run, so neither the settings' reports nor their gate can apply yet.
    is_early = arguments.format == "tests"
    return Options(
        fail_on=arguments.fail_on or ("never" if is_early else None),
        untested_from=arguments.untested_from,
        model=arguments.model,
        use_history=not arguments.no_history,
        use_cache=not arguments.no_cache,
        jobs=arguments.jobs,
        coverage=tuple(arguments.coverage) if arguments.coverage or is_early else None,
    )
