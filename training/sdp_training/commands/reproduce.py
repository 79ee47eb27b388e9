"""`sdp-train reproduce`: rerun the study of one of the two papers."""

import argparse
from importlib import import_module
from pathlib import Path

from sdp_hook.apps.arguments import positive
from sdp_training.commands.options import add_scheduler_option, workers
from sdp_training.support.runner import Options

STUDIES = {"stacking": "sdp_training.studies.stacking", "shap": "sdp_training.studies.shap2023"}
OUTPUT_ROOT = Path("sdp-work/reproduce")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "study", choices=STUDIES, help="stacking: Alazba and Aljamaan 2022; shap: Al-Smadi et al. 2023"
    )
    parser.add_argument(
        "--data-dir",
        type=Path,
        metavar="DIR",
        help="a copy of the data sets (default: what sdp-train data fetched)",
    )
    parser.add_argument(
        "--datasets", default="", metavar="A,B", help="as the paper names them (default: all)"
    )
    parser.add_argument(
        "--profile",
        choices=("quick", "full"),
        default="quick",
        help="full is the paper's whole protocol, and takes hours (default: %(default)s)",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help=f"for results and checkpoints; a rerun resumes there (default: {OUTPUT_ROOT}/STUDY-PROFILE)",
    )
    parser.add_argument("--jobs", type=positive, metavar="N", help="local processes (default: one per core)")
    add_scheduler_option(parser)


def run(arguments: argparse.Namespace) -> None:
    options = Options(
        data_dir=arguments.data_dir,
        datasets=tuple(name.strip() for name in arguments.datasets.split(",") if name.strip()),
        profile=arguments.profile,
        output=arguments.output or OUTPUT_ROOT / f"{arguments.study}-{arguments.profile}",
    )
    with workers(arguments.scheduler, arguments.jobs):
        import_module(STUDIES[arguments.study]).run(options)
    print(f"The results, the figures and report.md are in {options.output}.")
