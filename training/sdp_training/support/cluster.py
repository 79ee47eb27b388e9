"""Sending joblib's work to a Dask cluster. Only this module needs the `cluster` extra."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib
from distributed import Client
from joblib._dask import DaskDistributedBackend

from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note


class AlwaysRemote(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        if not self.client.nthreads():
            note("Waiting for the cluster's first worker")
            # A queued task is what makes an adaptive cluster start one.
            self.client.submit(int, pure=False).result()
        # Told of a single thread, joblib would do the work on this machine.
        return max(2, sum(self.client.nthreads().values()))


@contextmanager
def cluster(address: str) -> Iterator[None]:
    try:
        client = Client(address)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SdpError(f"no Dask scheduler answers at {address}; check it, or use --jobs") from error
    with client, joblib.parallel_config(backend=AlwaysRemote(client=client), n_jobs=-1):
        yield
