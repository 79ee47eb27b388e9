from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from typing import Any

from joblib import Parallel, delayed

from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note
from sdp_training.commands.options import (
    WORK,
    add_mining_options,
    add_scheduler_option,
    fix_pattern_of,
    sampling_of,
    workers,
)
from sdp_training.mining.site import Sampling
from sdp_training.mining.store import finished_about, mined_files, save_mined, write_index
from sdp_training.mining.targets import Target, targets_in

# A Dask worker runs tasks in threads, which would only take turns at the interpreter.
_ONE_AT_A_TIME = Lock()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", help="a repository's folder or URL, or a CSV list with columns repo, commit and split"
    )
    parser.add_argument(
        "--output", type=Path, default=WORK / "mined", metavar="DIR", help="default: %(default)s"
    )
    add_mining_options(parser, Sampling())
    add_scheduler_option(parser)


def _attempt(target: Target, *how: Any) -> tuple[Target, Mapping[str, bytes] | None, str]:
    """The files or the failure. It may run on another machine, so it leaves the output folder alone."""
    try:
        with _ONE_AT_A_TIME:
            return target, mined_files(target, *how), ""
    except (SdpError, OSError) as error:
        return target, None, str(error)


def run(arguments: Namespace) -> None:
    targets, output = targets_in(arguments.source), arguments.output
    # A Dask worker may not start processes.
    jobs_each = 1 if arguments.scheduler else max(arguments.jobs // len(targets), 1)
    how = arguments.clones, sampling_of(arguments), fix_pattern_of(arguments), jobs_each
    tasks = [delayed(_attempt)(target, *how, finished_about(output, target)) for target in targets]
    failures = 0
    with workers(arguments.scheduler, min(arguments.jobs, len(targets))):
        output.mkdir(parents=True, exist_ok=True)
        note(f"Mining {len(targets)} into {output}; each takes a minute or two")
        # A batch would hold finished repositories back from the disk.
        pool = Parallel(return_as="generator_unordered", batch_size=1)
        for done, (target, files, failure) in enumerate(pool(tasks), 1):
            if files:
                save_mined(output, target, files)
            outcome = failure or ("mined" if files else "already mined")
            note(f"[{done}/{len(targets)}] {target.name}: {outcome}")
            failures += bool(failure)
    write_index(output)
    if failures:
        raise SdpError(
            f"{failures} of {len(targets)} could not be mined; the same command takes up where it left off"
        )
