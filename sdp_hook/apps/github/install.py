"""Gives the Action a Python environment of its own. It runs as a script, before anything is installed.

python -I install.py locate     print the step outputs that name the environment
python -I install.py install    build it, unless it is already there
"""

import hashlib
import os
import platform
import re
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
INSTALLED_FROM = ("pyproject.toml", "action.lock", "sdp_hook/**/*.py", "pretrained/*/*")
FINISHED = "installed"
# The caller's variables that would make pip import, or install, somewhere else. Their index still applies.
NOT_FOR_US = (
    "PYTHON",
    "PIP_TARGET",
    "PIP_PREFIX",
    "PIP_USER",
    "PIP_CONSTRAINT",
    "PIP_REQUIRE_HASHES",
    "PIP_NO_BINARY",
)
OLDEST_PYTHON = (3, 11)
# With build isolation, pip would download a backend that no hash covers.
INSTALL = ("install", "--quiet", "--no-input", "--no-build-isolation", "--prefer-binary")


def cache_key(source: Path, temp: Path) -> str:
    """An environment cannot be moved, and works only with the Python and C library that it was built for."""
    machine = (sys.executable, sys.version, platform.machine(), platform.libc_ver(), str(temp))
    digest = hashlib.sha256(repr(machine).encode())
    for path in sorted(path for pattern in INSTALLED_FROM for path in source.glob(pattern) if path.is_file()):
        digest.update(
            path.relative_to(source).as_posix().encode() + hashlib.sha256(path.read_bytes()).digest()
        )
    return f"sdp-hook-{digest.hexdigest()[:24]}"


def _steps(folder: Path) -> "list[tuple[str, ...]]":  # quoted, so that an old Python reaches its refusal
    """setuptools goes first, to build whatever has no wheel for this platform."""
    lock, first = SOURCE / "action.lock", folder / "setuptools.lock"
    first.write_text("".join(re.findall(r"(?m)^setuptools==.*\n(?: .*\n)+", lock.read_text())))
    return [
        *(("--require-hashes", "--requirement", str(path)) for path in (first, lock)),
        ("--no-index", "."),
    ]


def _install(folder: Path, python: Path) -> int:
    has_pip = find_spec("pip") is not None
    if not (has_pip or find_spec("ensurepip")):
        sys.exit(f"sdp-hook: {sys.executable} has no pip: install it, or name another python")
    venv.create(folder, clear=True, symlinks=os.name != "nt", with_pip=not has_pip)
    pip = [sys.executable if has_pip else str(python), "-I", "-m", "pip", "--python", str(python)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(NOT_FOR_US)}
    for step in _steps(folder):
        command = [*pip, "--disable-pip-version-check", *INSTALL, *step]
        if subprocess.run(command, cwd=SOURCE, env=environment).returncode:
            return 1
    (folder / FINISHED).touch()
    return 0


def main(action: str) -> int:
    if sys.version_info < OLDEST_PYTHON:
        oldest = ".".join(map(str, OLDEST_PYTHON))
        sys.exit(f"sdp-hook: needs Python {oldest} or later; {sys.executable} is {platform.python_version()}")
    temp = Path(os.environ["RUNNER_TEMP"])
    folder = temp / cache_key(SOURCE, temp)
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    is_ready = (folder / FINISHED).exists()
    if action == "locate":
        print(f"key={folder.name}\nfolder={folder}\npython={python}\nready={str(is_ready).lower()}")
        return 0
    return 0 if is_ready else _install(folder, python)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
