import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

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


def test_threads_neither_show_the_sources_warnings_nor_silence_the_hosts():
    text = 'def f(a):\n    assert a or "\\d"\n' * 200  # an escape that the parser warns of
    with warnings.catch_warnings(action="error"):
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(partial(measure, "a.py"), [text] * 16))
        assert {result.functions[0].metrics.cyclomatic for result in results} == {2}  # radon's count
        with pytest.raises(SyntaxWarning):
            warnings.warn("the host's own", SyntaxWarning, stacklevel=1)


def test_other_threads_work_does_not_count_against_a_parse(monkeypatch):
    busy_process = iter(range(0, 10**9, 1000))
    monkeypatch.setattr(time, "process_time", lambda: next(busy_process))
    assert measure("a.js", "function f() {}\n").functions
