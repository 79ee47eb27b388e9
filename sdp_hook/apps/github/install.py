"""Gives the Action a Python environment of its own. It runs as a script, before anything is installed.

python -I install.py locate     print the step outputs that name the environment
python -I install.py install    build it, unless it is already there
"""

import hashlib
import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
INSTALLED_FROM = ("pyproject.toml", "requirements.lock", "sdp_hook/**/*.py", "pretrained/*/*")
FINISHED = "installed"
# The caller's variables that would make pip import, or install, somewhere else. Their index still applies.
NOT_FOR_US = ("PYTHON", "PIP_TARGET", "PIP_PREFIX", "PIP_USER", "PIP_CONSTRAINT", "PIP_REQUIRE_HASHES")


def cache_key(source: Path, temp: Path) -> str:
    """An environment cannot be moved, and works only with the Python and C library that it was built for."""
    machine = (sys.executable, sys.version, platform.machine(), platform.libc_ver(), str(temp))
    digest = hashlib.sha256(repr(machine).encode())
    for path in sorted(path for pattern in INSTALLED_FROM for path in source.glob(pattern) if path.is_file()):
        digest.update(
            path.relative_to(source).as_posix().encode() + hashlib.sha256(path.read_bytes()).digest()
        )
    return f"sdp-hook-{digest.hexdigest()[:24]}"


def _install(folder: Path, python: Path) -> int:
    venv.create(folder, clear=True, symlinks=os.name != "nt")
    pip = [sys.executable, "-I", "-m", "pip", "--python", str(python), "--disable-pip-version-check"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(NOT_FOR_US)}
    command = [*pip, "install", "--quiet", "--no-input", "--constraint", "requirements.lock", "."]
    status = subprocess.run(command, cwd=SOURCE, env=environment).returncode
    if status == 0:
        (folder / FINISHED).touch()
    return status


def main(action: str) -> int:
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
