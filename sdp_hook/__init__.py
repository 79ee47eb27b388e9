"""Tells you which changed files are likely to need a bug fix, and why.

`scan`, `judge` and `suspects` are the way in.
"""

TYPE_CHECKING = False  # importing typing would take longer than all the rest
if TYPE_CHECKING:
    from sdp_hook.api import judge, scan, suspects
    from sdp_hook.errors import SdpError

__version__ = "0.4.0"
__all__ = ["SdpError", "judge", "scan", "suspects"]

# Stamped on models and mined rows. Feature names only ever get added, so it stays 1.
FEATURE_VERSION = 1


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sdp_hook import api

    return getattr(api, name)
