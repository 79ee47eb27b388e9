"""The `sdp-train` command line. It imports nothing from the `train` extra until a command needs it."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from sdp_hook import __version__
from sdp_hook.errors import SdpError
from sdp_hook.support.exits import exit_status
from sdp_training import NEEDS_TRAIN_EXTRA

COMMANDS = {
    "data": "download the papers' data sets and check them",
    "mine": "turn repositories' history into labelled rows",
    "fit": "train your own model on a repository or a table",
    "evaluate": "say how a model would have done in a repository's past",
    "pretrain": "rebuild the shipped models and their figures",
    "reproduce": "rerun the study of one of the two papers",
}
TRAIN_EXTRA = (
    "catboost",
    "git",
    "imblearn",
    "joblib",
    "matplotlib",
    "pandas",
    "pymoo",
    "shap",
    "sklearn",
    "xgboost",
)


def run(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        prog="sdp-train",
        epilog="\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see sdp-train COMMAND --help")
    chosen = parser.parse_args(argv)
    if chosen.command != "evaluate" and not all(map(find_spec, TRAIN_EXTRA)):
        raise SdpError(f"{chosen.command} {NEEDS_TRAIN_EXTRA}")

    command = import_module(f"sdp_training.commands.{chosen.command}")
    parser = argparse.ArgumentParser(prog=f"sdp-train {chosen.command}", description=COMMANDS[chosen.command])
    command.add_arguments(parser)
    command.run(parser.parse_args(chosen.arguments))
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    return exit_status("sdp-train", lambda: run(argv))
