import signal
import subprocess
import sys

import joblib
import numpy as np

from sdp_training.studies.runner import Task, run_tasks

KILLABLE_STUDY = """
import os, signal, sys
from pathlib import Path
from sdp_training.studies.runner import Task, run_tasks

def square(number):
    if str(number) == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    print("ran", number)
    return number**2

print(run_tasks([Task("square", square, (number,)) for number in range(4)], Path(sys.argv[1]), "Squaring"))
"""


def counting_tasks(*lengths):
    return [Task("count / up", np.arange, (length,)) for length in lengths]


def test_a_killed_run_resumes_with_only_the_unfinished_tasks(tmp_path):
    def run(dies_at):
        command = [sys.executable, "-c", KILLABLE_STUDY, tmp_path, dies_at]
        return subprocess.run(command, capture_output=True, text=True)

    assert run(dies_at="2").returncode == -signal.SIGKILL
    assert run(dies_at="never").stdout.splitlines() == ["ran 2", "ran 3", "[0, 1, 4, 9]"]


def test_parallel_results_come_in_the_order_of_the_tasks(tmp_path):
    with joblib.parallel_config("threading", n_jobs=2):
        assert run_tasks(counting_tasks(3, 1, 2, 1), tmp_path, "Counting") == [[0, 1, 2], [0], [0, 1], [0]]


def test_other_arguments_do_not_meet_an_old_result(tmp_path):
    run_tasks(counting_tasks(1), tmp_path, "Counting")
    assert run_tasks(counting_tasks(2), tmp_path, "Counting") == [[0, 1]]


def test_a_damaged_checkpoint_is_computed_again(tmp_path):
    run_tasks(counting_tasks(2), tmp_path, "Counting")
    (checkpoint,) = (tmp_path / "checkpoints").iterdir()
    checkpoint.write_text("[0,")
    assert run_tasks(counting_tasks(2), tmp_path, "Counting") == [[0, 1]]
