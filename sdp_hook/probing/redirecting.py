"""Becomes the `sitecustomize` of each Python that the command starts, so it must run on any Python 3.

An editable install names the checkout by its full path. This makes it name the copy instead.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

CHECKOUT, COPY = os.environ.get("SDP_PROBE_CHECKOUT", ""), os.environ.get("SDP_PROBE_COPY", "")


def in_copy(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    is_in_checkout = real.startswith(CHECKOUT + os.sep) and not real.startswith(COPY + os.sep)
    moved = COPY + real[len(CHECKOUT) : -1]
    return moved if is_in_checkout and os.path.exists(moved) else path  # noqa: PTH110


class Redirect:
    """For installs that bring a finder of their own, as those of setuptools may."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):  # type: ignore[no-untyped-def]
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :] if cls in sys.meta_path else []
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and in_copy(spec.origin) != spec.origin:
            return spec_from_file_location(name, in_copy(spec.origin))
        return spec


def _start() -> None:
    here = os.path.dirname(__file__)  # noqa: PTH120
    sys.path[:] = [in_copy(entry) for entry in sys.path if entry != here]
    sys.meta_path.insert(0, Redirect)
    hidden = PathFinder.find_spec("sitecustomize")
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


if __name__ == "sitecustomize" and CHECKOUT and COPY:
    _start()
