import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sdp_hook.metrics.measure import measure


def test_files_measured_in_threads_measure_as_they_do_alone():
    texts = [
        "".join(f"function f{file}_{n}(a) {{ if (a > {n}) return g(a) }}\n" for n in range(300 + 50 * file))
        for file in range(8)
    ]
    measured, usual = partial(measure, "a.js"), sys.getswitchinterval()
    alone = list(map(measured, texts))
    sys.setswitchinterval(1e-5)  # so that the threads meet inside a parse
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(measured, texts)) == alone
    finally:
        sys.setswitchinterval(usual)
