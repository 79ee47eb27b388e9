"""Running a study's tasks in parallel, so that a killed run resumes where it stopped."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import joblib

from sdp_hook import __version__
from sdp_hook.support.storage import write_atomically
from sdp_hook.support.terminal import note, with_progress
from sdp_hook.support.wording import counted


@dataclass(frozen=True)
class Options:
    data_dir: Path | None
    datasets: tuple[str, ...]  # as the user typed them, for `datasets.choose`; empty means all
    profile: Literal["quick", "full"]
    output: Path


@dataclass(frozen=True)
class Task:
    """A seeded call of a module-level function that returns JSON values, or numpy's.

    It may run on another machine, so it gets its data as arguments and touches no file.
    """

    name: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


def run_tasks(tasks: Sequence[Task], output: Path, label: str) -> list[Any]:
    """Each task's result, in order, as JSON gives it back: tuples and arrays become lists.

    The caller chooses the backend and the number of jobs with `joblib.parallel_config`.
    """
    paths = [checkpoint_path(task, output) for task in tasks]
    pending = {path: task for path, task in zip(paths, tasks, strict=True) if not is_finished(path)}
    # The first task may take minutes, and the count of finished ones starts only then.
    note(f"{label}: {counted(len(tasks), 'task')}, {len(tasks) - len(pending):,} already done")
    pending_paths = list(pending)
    # A batch would hold finished results back from their checkpoints.
    parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
    finished = parallel(joblib.delayed(perform)(*numbered) for numbered in enumerate(pending.values()))
    for position, result in with_progress(finished, len(pending), label):
        write_atomically(pending_paths[position], result)
    # Fresh results are read back too, so that a resumed run cannot differ from an unbroken one.
    return [json.loads(path.read_bytes()) for path in paths]


def run_groups(groups: Sequence[Sequence[Task]], output: Path, label: str) -> list[list[Any]]:
    """Each group's results. All groups share one queue, so that no core waits for the end of a small one."""
    results = iter(run_tasks([task for group in groups for task in group], output, label))
    return [[next(results) for _ in group] for group in groups]


def checkpoint_path(task: Task, output: Path) -> Path:
    """Named by the arguments too, so that other data or settings never meet a stale result."""
    digest = joblib.hash((__version__, task.function.__module__, task.function.__name__, task.arguments))
    readable_name = re.sub(r"[^\w.-]+", "-", task.name)
    return output / "checkpoints" / f"{readable_name}-{digest[:16]}.json"


def is_finished(path: Path) -> bool:
    try:
        json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return True


def perform(position: int, task: Task) -> tuple[int, bytes]:
    result = task.function(*task.arguments)
    return position, json.dumps(result, default=lambda array: array.tolist()).encode()
