import signal
import subprocess
import sys
import threading

import joblib
import numpy as np

from sdp_training.support.runner import Task, run_groups, run_tasks

KILLABLE_STUDY = """
import os, signal, sys
from pathlib import Path
from sdp_training.support.runner import Task, run_tasks

def square(number):
    if str(number) == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    print("ran", number)
    return number**2

print(run_tasks([Task("square", square, (number,)) for number in range(4)], Path(sys.argv[1]), "Squaring"))
"""


MEETING = threading.Barrier(2, timeout=60)


def meet(number):
    """Ends only if another task runs at the same time."""
    MEETING.wait()
    return number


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


def test_groups_run_side_by_side_and_keep_their_own_results(tmp_path):
    groups = [[Task("meet", meet, (1,))], [Task("meet", meet, (2,)), *counting_tasks(1)]]
    with joblib.parallel_config("threading", n_jobs=2):
        assert run_groups(groups, tmp_path, "Meeting") == [[1], [2, [0]]]


def test_a_stage_is_announced_before_its_first_task_ends(tmp_path, capsys):
    def heard():
        return capsys.readouterr().err

    assert run_tasks([Task("hear", heard, ())], tmp_path, "Hearing") == ["Hearing: 1 task, 0 already done\n"]


def test_other_arguments_do_not_meet_an_old_result(tmp_path):
    run_tasks(counting_tasks(1), tmp_path, "Counting")
    assert run_tasks(counting_tasks(2), tmp_path, "Counting") == [[0, 1]]


def test_a_damaged_checkpoint_is_computed_again(tmp_path):
    run_tasks(counting_tasks(2), tmp_path, "Counting")
    (checkpoint,) = (tmp_path / "checkpoints").iterdir()
    checkpoint.write_text("[0,")
    assert run_tasks(counting_tasks(2), tmp_path, "Counting") == [[0, 1]]
