"""`sdp-train reproduce`: rerun the study of one of the two papers."""

import argparse
from contextlib import AbstractContextManager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import joblib

from sdp_hook.apps.arguments import positive
from sdp_hook.errors import SdpError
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
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the work to this Dask cluster instead")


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


def workers(scheduler: str | None, jobs: int | None) -> AbstractContextManager[object]:
    if not scheduler:
        local: AbstractContextManager[object] = joblib.parallel_config(n_jobs=jobs or -1)
        return local
    if not find_spec("distributed"):
        raise SdpError(
            '--scheduler needs the cluster extra: run pip install ".[cluster]" in a clone of sdp-hook'
        )
    from sdp_training.support.cluster import cluster

    return cluster(scheduler)
