"""The command that runs some tests, where we can be sure that it does.

A command that selects nothing and passes is worse than none. So there is one only for a runner that then
fails, in the loosest form that it has, and only if nothing in sight casts doubt on it. Go is the exception:
it passes on an empty selection, but with no build constraint a test's name alone selects it.

A command is pasted at the repository's root. Names are users' text, so every word is quoted for a shell.
"""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from posixpath import basename, dirname, join, relpath
from typing import NamedTuple

from sdp_hook.analysis.testing.files import TestFile
from sdp_hook.analysis.testing.names import family_of
from sdp_hook.analysis.testing.record import Case
from sdp_hook.analysis.testing.suite import Suite

MAX_LENGTH = 400
PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt", "requirements.txt")
# Go builds a file whose name ends in a system or a processor only there.
GO_PLATFORMS = frozenset(
    """aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris
    wasip1 windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x
    wasm""".split()
)
JAVASCRIPT_RUNNERS = {"jest": ["--runTestsByPath"], "vitest": ["run"]}
OTHER_RUNNERS = r'"(?:@playwright/test|playwright|cypress|mocha|ava|tap|karma|jasmine)"\s*:'

# By file, the cases to run. With none, the whole file is meant.
Selection = Mapping[TestFile, Sequence[Case]]


class Command(NamedTuple):
    words: Sequence[str]
    folder: str = ""  # where it must run


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = dirname(path)
        yield path


def _nearest(suite: Suite, path: str, *names: str, holding: str = "") -> str | None:
    """The path of the closest file of one of these names, in a folder above."""
    files = (join(folder, name) for folder in _folders_above(path) for name in names)
    return next(
        (f for f in files if f in suite.after and (not holding or re.search(holding, suite.text(f)))), None
    )


def _shared_nearest(suite: Suite, tests: Selection, name: str, holding: str = "") -> str | None:
    found = {_nearest(suite, file.path, name, holding=holding) for file in tests}
    return found.pop() if len(found) == 1 else None


def _argument(path: str) -> str:
    return f"./{path}" if path.startswith(("-", "@")) else path


def _pytest(suite: Suite, tests: Selection) -> Command | None:
    first, cases = next(iter(tests)), [case for own in tests.values() for case in own]
    is_pytest = (
        _nearest(suite, first.path, "pytest.ini", "conftest.py")
        or _nearest(suite, first.path, *PYTEST_SETTINGS, holding="pytest")
        or "import pytest" in first.text
        or any(not case.scope for case in first.cases)  # no other runner finds a plain function
    )
    if not is_pytest or any("[" in file.path for file in tests):
        return None
    paths = [_argument(file.path) for file in tests]
    if not all(tests.values()):
        return Command(["pytest", *paths])
    if len(cases) == 1 and not cases[0].scope:
        return Command(["pytest", f"{paths[0]}::{cases[0].name}"])
    # A method may run under the name of a class that inherits it.
    return Command(["pytest", *paths, "-k", " or ".join(dict.fromkeys(case.name for case in cases))])


def _has_build_constraint(file: TestFile) -> bool:
    suffix = basename(file.path).removesuffix("_test.go").rpartition("_")[2]
    is_left_out = not file.path.endswith("_test.go") or re.search(r"(?:^|/)(?:[_.]|testdata/)", file.path)
    return bool(is_left_out or suffix in GO_PLATFORMS or re.search(r"(?m)^// ?(?:go:|\+)build ", file.text))


def _go(suite: Suite, tests: Selection) -> Command | None:
    module, cases = _shared_nearest(suite, tests, "go.mod"), [case for own in tests.values() for case in own]
    are_plain = all(tests.values()) and all(re.fullmatch(r"Test\w*", c.name) and not c.scope for c in cases)
    if module is None or not are_plain or any(map(_has_build_constraint, tests)):
        return None
    folders = dict.fromkeys(relpath(dirname(file.path) or ".", dirname(module) or ".") for file in tests)
    names = "|".join(dict.fromkeys(case.name for case in cases))
    packages = [folder if folder == "." else f"./{folder}" for folder in folders]
    return Command(
        ["go", "test", *packages, "-run", f"^({names})$" if "|" in names else f"^{names}$"], dirname(module)
    )


def _is_run_plainly(manifest: str, runner: str) -> bool:
    """Whether the project's test script, if any, gives the runner nothing that we would leave out."""
    with suppress(ValueError, AttributeError):
        script = json.loads(manifest).get("scripts", {}).get("test", runner)
        return script in (runner, f"{runner} run", f"{runner} --run") and "passWithNoTests" not in manifest
    return False


def _has_one_configuration(suite: Suite, folder: str, runner: str, tests: Selection) -> bool:
    """A second one, or one further down, may be the only one that finds these files."""
    above = {each for file in tests for each in _folders_above(file.path) if each.startswith(folder)}
    pattern = rf"(?:{runner}\b.*|.*\.{runner}(?:\..*)?)\.(?:[cm]?[jt]s|json)"
    named = [path for path in suite.after if dirname(path) in above and re.fullmatch(pattern, basename(path))]
    found = [path for path in named if "setup" not in basename(path).lower()]
    narrows = r"passWithNoTests|testPathIgnorePatterns|testRegex|testMatch|\b(?:roots|rootDir|projects)\b"
    texts = map(suite.text, [*found, join(folder, "package.json")] if runner == "jest" else [])
    is_single = len(found) <= 1 and all(dirname(path) == folder for path in found)
    return is_single and not any(re.search(narrows, text) for text in texts)


def _javascript(suite: Suite, tests: Selection) -> Command | None:
    """It runs whole files, since a title that matches nothing passes."""
    manifest = _shared_nearest(suite, tests, "package.json", holding=r'"(?:vitest|jest)[" ]')
    if manifest is None:
        return None
    text, folder = suite.text(manifest), dirname(manifest)
    imports = r"""(?:import|const)\s[^;()'"]*\b(?:test|it)\b[^;()'"]*(?:from|= require\()\s*['"]([^'"]+)"""
    sources = {source for file in tests for source in re.findall(imports, file.text) or [""]}
    imported = {{"@jest/globals": "jest"}.get(source, source) for source in sources}
    runners = imported if imported != {""} else set(re.findall(r'"(vitest|jest)[" ]', text))
    if len(runners) > 1 or (runner := runners.pop()) not in JAVASCRIPT_RUNNERS:
        return None
    may_be_anothers = imported == {""} and re.search(OTHER_RUNNERS, text)
    if may_be_anothers or not (
        _is_run_plainly(text, runner) and _has_one_configuration(suite, folder, runner, tests)
    ):
        return None
    files = [_argument(relpath(file.path, folder or ".")) for file in tests]
    return Command(["npx", runner, *JAVASCRIPT_RUNNERS[runner], *files], folder)


_RUNNERS: dict[str | None, Callable[[Suite, Selection], Command | None]] = {
    family_of("a.py"): _pytest,
    family_of("a.go"): _go,
    family_of("a.js"): _javascript,
}


def _may_be_skipped(file: TestFile, cases: Sequence[Case]) -> bool:
    """A runner passes a test that it skips. A whole file is in doubt only if all of its cases are."""
    doubtful = file.marks.doubtful | file.marks.off
    if cases:
        return any(case.head in doubtful for case in cases)
    return all(case.head in doubtful for case in file.cases)


def command_for(suite: Suite, tests: Selection) -> str | None:
    """It runs all of them, or there is none."""
    families = {family_of(file.path) for file in tests}
    runner = _RUNNERS.get(families.pop()) if len(families) == 1 else None
    if runner is None or any(
        not file.holds_tests or _may_be_skipped(file, own) for file, own in tests.items()
    ):
        return None
    if (command := runner(suite, tests)) is None:
        return None
    line = shlex.join(command.words)
    line = f"(cd {shlex.quote(_argument(command.folder))} && {line})" if command.folder else line
    # A log or a terminal would obey some characters, and spelling them out would change the command.
    if line.isprintable() and "##[" not in line and len(line) <= MAX_LENGTH:
        return line
    return command_for(suite, dict.fromkeys(tests, ())) if any(tests.values()) else None
