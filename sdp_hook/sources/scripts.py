"""A file's language, by its name or else its `#!` line: a key of `EXTENSIONS`, or a name to show."""

import re
from contextlib import suppress
from pathlib import Path

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.sources.languages import EXTENSIONS, any_language_of, may_be_source

OPENING_BYTES = 256
UNSEEN = "script"  # an executable file that could not be opened: reading it will tell the user why
_INTERPRETERS = {
    "python": "python pythonw pypy micropython jython ipython platform-python uv pipx pip-run",
    "javascript": "node nodejs zx gjs qjs",
    "typescript": "ts-node ts-node-script ts-node-esm tsx deno bun vite-node",
    "ruby": "ruby jruby truffleruby rake",
    "php": "php php-cgi",
    "swift": "swift swift-sh",
    "scala": "scala scala-cli amm",
    "kotlin": "kotlin kscript",
    "java": "java jbang",
    "rust": "rust-script cargo",
    "csharp": "dotnet dotnet-script",
    "dart": "dart",
    "lua": "lua luajit resty",
    "groovy": "groovy",
    "Shell": "sh bash dash ash zsh ksh csh tcsh fish",
    "Perl": "perl",
}
# These start another program, and name the language only if no later word does.
_LAUNCHERS = ("uv", "pipx")


def may_be_read(language: str | None) -> bool:
    return language in EXTENSIONS or language == UNSEEN


def script_language(opening: bytes) -> str | None:
    # The line is ASCII, so it reads the same in any encoding once a byte-order mark and NULs are gone.
    line = re.match(rb"[\x80-\xff]{0,3}#![ \t]*([\w/][^\r\n]*)", opening.replace(b"\0", b""))
    if line is None:
        return None
    words = re.sub(r"\s-S", " ", line[1].decode(errors="replace")).split()
    programs = [re.sub(r".*[/\\]|(?:[\d.]+t?)?(?:\.exe)?$", "", word.lower()) for word in words]
    for program in sorted(programs, key=_LAUNCHERS.__contains__):
        for language, names in _INTERPRETERS.items():
            if program in names.split():
                return language
    name = next((name for name in programs if name != "env" and re.fullmatch(r"\w[\w-]*", name)), "unknown")
    return None if name == "make" else f"{name} script"


def file_language(root: Path, path: str) -> str | None:
    if (language := any_language_of(path)) or not may_be_source(path):
        return language
    file = root / path
    with suppress(OSError):
        if file.is_symlink() or not file.is_file():
            return None
        language = UNSEEN if file.stat().st_mode & 0o111 else None
        with file.open("rb") as stream:
            return script_language(stream.read(OPENING_BYTES))
    return language


def entry_language(blobs: git.Blobs, entry: git.Entry) -> str | None:
    if (language := any_language_of(entry.path)) or not may_be_source(entry.path):
        return language
    if not entry.is_file:
        return None
    try:
        return script_language(blobs.read(entry.blob, OPENING_BYTES))
    except Unreadable:
        return UNSEEN if entry.mode == git.EXECUTABLE else None
