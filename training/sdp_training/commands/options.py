"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path

from sdp_hook.apps.arguments import positive
from sdp_hook.errors import SdpError
from sdp_hook.sources.settings_files import checked_pattern
from sdp_hook.sources.workspace import default_jobs
from sdp_training.mining.own_repository import OwnRepository, open_own_repository
from sdp_training.mining.site import Sampling

WORK = Path("sdp-work")


def add_jobs_option(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=positive, default=default_jobs(), metavar="N", help="processes to use")


def add_scheduler_option(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the work to this Dask cluster instead")


def workers(scheduler: str | None, jobs: int | None) -> AbstractContextManager[object]:
    if not scheduler:
        import joblib  # not at the top: `evaluate` runs without it

        local: AbstractContextManager[object] = joblib.parallel_config(n_jobs=jobs or -1)
        return local
    if not find_spec("distributed"):
        raise SdpError(
            '--scheduler needs the cluster extra: run pip install ".[cluster]" in a clone of sdp-hook'
        )
    from sdp_training.support.cluster import cluster

    return cluster(scheduler)


def add_mining_options(parser: ArgumentParser, sampling: Sampling) -> None:
    add = parser.add_argument_group("mining").add_argument
    add("--fix-pattern", metavar="REGEX", help="what a fix's message holds, in place of our rules")
    for option, default, meaning in (
        ("--years", sampling.years, "years of commits to label"),
        ("--changes", sampling.changed_files, "changed files to sample"),
        ("--files", sampling.files_per_snapshot, "files to sample from each yearly snapshot"),
    ):
        add(option, type=positive, default=default, metavar="N", help=f"{meaning} (default: {default})")
    add("--clones", type=Path, default=WORK / "clones", metavar="DIR", help="where URLs are cloned")
    add_jobs_option(parser)


def sampling_of(arguments: Namespace) -> Sampling:
    return Sampling(arguments.years, arguments.changes, arguments.files)


def fix_pattern_of(arguments: Namespace) -> str | None:
    return checked_pattern(arguments.fix_pattern, "--fix-pattern")


def own_repository(arguments: Namespace) -> OwnRepository:
    return open_own_repository(arguments.source, arguments.clones, fix_pattern_of(arguments), arguments.jobs)
