from argparse import ArgumentParser, Namespace
from pathlib import Path

from joblib import Parallel, delayed

from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note
from sdp_training.commands.options import WORK, add_mining_options, fix_pattern_of, sampling_of
from sdp_training.mining.site import Sampling
from sdp_training.mining.store import mine_into, write_index
from sdp_training.mining.targets import Target, targets_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", help="a repository's folder or URL, or a CSV list with columns repo and commit"
    )
    parser.add_argument(
        "--output", type=Path, default=WORK / "mined", metavar="DIR", help="default: %(default)s"
    )
    add_mining_options(parser, Sampling())


def _attempt(target: Target, arguments: Namespace, jobs: int) -> tuple[bool, str]:
    try:
        pattern = fix_pattern_of(arguments)
        return True, mine_into(
            arguments.output, target, arguments.clones, sampling_of(arguments), pattern, jobs
        )
    except SdpError as error:
        return False, f"{target.name}: {error}"


def run(arguments: Namespace) -> None:
    targets = targets_in(arguments.source)
    note(f"Mining {len(targets)} into {arguments.output}; each takes a minute or two")
    pool = Parallel(min(arguments.jobs, len(targets)), return_as="generator_unordered")
    jobs_each, failures = max(arguments.jobs // len(targets), 1), 0
    for done, (succeeded, line) in enumerate(
        pool(delayed(_attempt)(t, arguments, jobs_each) for t in targets), 1
    ):
        note(f"[{done}/{len(targets)}] {line}")
        failures += not succeeded
    write_index(arguments.output)
    if failures:
        raise SdpError(
            f"{failures} of {len(targets)} could not be mined; the same command takes up where it left off"
        )
