"""The command that runs some test cases, where the repository makes its runner plain.

A command is pasted at the repository's root. Names are users' text, so every word is quoted for a POSIX
shell. Where we are unsure of the runner there is no command, and a warning names the case instead.
"""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from posixpath import basename, dirname, join, relpath, splitext
from typing import NamedTuple

from sdp_hook.analysis.testing.cases import Case
from sdp_hook.analysis.testing.names import family_of, is_fixture
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.sources.languages import language_of

MAX_CASES = 3
MAX_LENGTH = 400
# As a dependency or a script in `package.json`. `jest-diff` and its like are libraries.
JAVASCRIPT_RUNNER = r'"(vitest|jest|mocha)[" ]'
PYTEST_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt", "requirements.txt")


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


def _argument(path: str) -> str:
    return f"./{path}" if path.startswith(("-", "@")) else path


def _any_of(names: Sequence[str]) -> str:
    return "|".join(re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", name) for name in names)


def _titles(cases: Sequence[Case]) -> list[str]:
    """None at all if a title is a template, since the runner knows that case by other names."""
    return (
        []
        if any(re.search(r"%[a-zA-Z#]|[$#]\{|\$\w|\\", case.name) for case in cases)
        else [c.name for c in cases]
    )


def _pytest(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    if not (
        any(not case.scope for case in cases)  # no other runner finds a plain function
        or _nearest(suite, path, "pytest.ini", "conftest.py")
        or _nearest(suite, path, *PYTEST_SETTINGS, holding="pytest")
        or "import pytest" in suite.text(path)
    ):
        return None
    if len(cases) == 1:
        return Command(["pytest", "::".join([_argument(path), *cases[0].scope, cases[0].name])])
    chosen = ["-k", " or ".join(dict.fromkeys(case.name for case in cases))] if cases else []
    return Command(["pytest", _argument(path), *chosen])


def _go(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    module = _nearest(suite, path, "go.mod")
    # Without the right tags, `go test` leaves the file out and reports success.
    if module is None or re.search(r"(?m)^//go:build (?!!\w+$)", suite.text(path)):
        return None
    package = relpath(dirname(path) or ".", dirname(module) or ".")
    names = _any_of([case.name for case in cases])
    # A suite's methods run as subtests.
    pattern = "/" * any(case.scope for case in cases) + (f"^({names})$" if cases[1:] else f"^{names}$")
    words = [
        "go",
        "test",
        package if package == "." else f"./{package}",
        *(["-run", pattern] if cases else []),
    ]
    return Command(words, dirname(module))


def _cargo(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    manifest = _nearest(suite, path, "Cargo.toml")
    name = manifest and re.search(r"""(?ms)^\[package\].*?^name\s*=\s*["']([\w-]+)""", suite.text(manifest))
    if not (manifest and name):
        return None
    is_member = dirname(manifest) and "[workspace" in suite.text("Cargo.toml")
    words = ["cargo", "test", *(["-p", name[1]] if is_member else []), *["--"] * (len(cases) > 1)]
    # A test's full name holds that of its module. The root of a crate has none, and may hold any test.
    inside = relpath(path, dirname(manifest) or ".").removesuffix(".rs").removesuffix("/mod")
    module = re.fullmatch(r"(?:src/(?!bin/)|tests/\w+/)(?:\w+/)*(?!(?:lib|main)$)(\w+)", inside)
    chosen = [case.name for case in cases] or ([f"{module[1]}::"] if module else [])
    return Command([*words, *chosen], "" if is_member else dirname(manifest)) if chosen else None


def _javascript(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    text = suite.text(path)
    if re.search(r"""["'](?:node:test|@playwright/test|bun:test|ava|tap)["']""", text) or ".cy." in path:
        return None
    manifest = _nearest(suite, path, "package.json", holding=JAVASCRIPT_RUNNER)
    if manifest is None:
        return None
    runners = set(re.findall(JAVASCRIPT_RUNNER, suite.text(manifest)))
    runners = {runner for runner in runners if re.search(rf"""from ["']@?{runner}\b""", text)} or runners
    if len(runners) > 1:
        return None
    (runner,) = runners
    folder, titles = dirname(manifest), _titles(cases)
    chosen = ["-g" if runner == "mocha" else "-t", _any_of(titles)] if titles else []
    if titles and titles[0].startswith("-"):
        chosen[1] = f"({chosen[1]})"
    file = _argument(relpath(path, folder or "."))
    return Command(["npx", runner, *["run"] * (runner == "vitest"), file, *chosen], folder)


def _jvm(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    build = _nearest(suite, path, "pom.xml", "build.gradle", "build.gradle.kts")
    if build is None or "src/test/" not in path:
        return None
    module, methods = dirname(build), [case for case in cases if case.scope]
    scope = methods[0].scope if methods else (splitext(basename(path))[0],)
    owner, names = "$".join(scope), [case.name for case in methods if case.scope == scope]
    if basename(build) == "pom.xml":
        program = "./mvnw" if "mvnw" in suite.after else "mvn"
        goal, option = ("verify", "it.test") if scope[0].endswith("IT") else ("test", "test")
        words = [program, goal, f"-D{option}={owner}{'#' * bool(names)}{'+'.join(names)}"]
        if module and "pom.xml" in suite.after:
            return Command(
                [*words, "-pl", _argument(module), "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
            )
        return Command(words if not module else ["mvn", *words[1:]], module)
    if "android" in suite.text(build):  # its `test` task takes no filter, and the others are named by variant
        return None
    filters = [word for name in names or ["*"] for word in ("--tests", f"*{owner}.{name}")]
    program = "./gradlew" if "gradlew" in suite.after else "gradle"
    return Command([program, *(["-p", _argument(module)] if module else []), "test", *filters])


def _dotnet(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    projects = {dirname(file): file for file in suite.after if file.endswith(".csproj")}
    project = next((projects[folder] for folder in _folders_above(path) if folder in projects), None)
    names = [".".join([*case.scope[-1:], case.name]) for case in cases] or [splitext(basename(path))[0]]
    chosen = "|".join(f"FullyQualifiedName~{name}" for name in names)
    return Command(["dotnet", "test", _argument(project), "--filter", chosen]) if project else None


def _rspec(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    if not path.endswith("_spec.rb") or re.search(r"\b(?:must|wont)_\w|minitest", suite.text(path)):
        return None
    gemfile = _nearest(suite, path, "Gemfile")
    folder, chosen = dirname(gemfile or ""), [word for title in _titles(cases) for word in ("-e", title)]
    file = _argument(relpath(path, folder or "."))
    return Command([*(["bundle", "exec"] if gemfile else []), "rspec", file, *chosen], folder)


def _phpunit(suite: Suite, path: str, cases: Sequence[Case]) -> Command | None:
    settings = _nearest(suite, path, "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
    settings = settings or _nearest(suite, path, "composer.json", holding="phpunit")
    if settings is None or not all(case.scope for case in cases):  # Pest's cases are blocks
        return None
    chosen = ["--filter", _any_of([case.name for case in cases])] if cases else []
    file = _argument(relpath(path, dirname(settings) or "."))
    return Command(["vendor/bin/phpunit", *chosen, file], dirname(settings))


_RUNNERS: dict[str | None, Callable[[Suite, str, Sequence[Case]], Command | None]] = {
    family_of("a.py"): _pytest,
    family_of("a.go"): _go,
    family_of("a.rs"): _cargo,
    family_of("a.js"): _javascript,
    family_of("a.java"): _jvm,
    family_of("a.cs"): _dotnet,
    family_of("a.rb"): _rspec,
    family_of("a.php"): _phpunit,
}


def command_for(suite: Suite, path: str, cases: Sequence[Case] = ()) -> str | None:
    """With no cases, it runs the whole file."""
    runner = _RUNNERS.get(family_of(path))
    if runner is None or language_of(path) == "scala" or (is_fixture(path) and not cases):
        return None
    if (command := runner(suite, path, cases[:MAX_CASES])) is None:
        return None
    line = shlex.join(command.words)
    line = f"(cd {shlex.quote(_argument(command.folder))} && {line})" if command.folder else line
    # A log or a terminal would obey some characters, and spelling them out would change the command.
    is_safe = line.isprintable() and "##[" not in line and len(line) <= MAX_LENGTH
    return line if is_safe else command_for(suite, path) if cases else None
