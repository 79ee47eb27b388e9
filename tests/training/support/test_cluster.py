import threading

import pytest
from distributed import LocalCluster, get_worker

from sdp_training.support.cluster import cluster
from sdp_training.support.runner import Task, run_tasks

LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "dashboard_address": None}


def worker_address():
    return get_worker().address


@pytest.mark.parametrize("workers_at_first", [1, 0])
def test_the_work_goes_to_a_lone_worker_even_one_that_comes_late(workers_at_first, tmp_path):
    with LocalCluster(n_workers=workers_at_first, threads_per_worker=1, processes=False, **LOOPBACK) as local:
        arrival = threading.Timer(1, local.scale, (1,))
        arrival.start()
        with cluster(local.scheduler_address):
            addresses = run_tasks([Task("where", worker_address, ())], tmp_path, "Asking")
        arrival.join()
        assert addresses == [worker.address for worker in local.workers.values()]
