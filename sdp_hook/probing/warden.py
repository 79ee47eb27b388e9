"""A process that runs commands for a probe, and leaves nothing of them behind, even if the probe is killed.

It is started as a script, with the scratch folder and the tree as its arguments, and needs only the standard
library. Each line of its input is an order in JSON, and gets one line in answer. Any line that arrives during
a run stops that run. When the input ends, it puts back what `undo` holds and deletes the scratch folder.
"""

import ctypes
import json
import os
import queue
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

UNDO = "undo"
POLL_SECONDS = 0.1
TAIL_BYTES = 8_000
PR_SET_CHILD_SUBREAPER = 36


class Process(NamedTuple):
    id: int
    parent: int
    group: int
    memory: int


def _all_processes(strangers: Container[int] = ()) -> list[Process]:
    found = []
    if sys.platform == "linux":
        for name in os.listdir("/proc"):  # noqa: PTH208
            if not name.isdecimal() or int(name) in strangers:
                continue
            with suppress(OSError, IndexError):
                fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()
                memory = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
                found.append(Process(int(name), int(fields[1]), int(fields[2]), memory))
    elif os.name == "posix":
        with subprocess.Popen(["/bin/ps", "-axo", "pid=,ppid=,pgid=,rss="], stdout=subprocess.PIPE) as ps:
            rows = [list(map(int, row.split())) for row in ps.communicate()[0].splitlines()]
        found = [
            Process(own, parent, group, size * 1024) for own, parent, group, size in rows if own != ps.pid
        ]
    return found


def _family(shell: int, strangers: Container[int] = ()) -> list[Process]:
    """All that descend from us, and the orphans in the shell's group. On Linux every orphan becomes ours."""
    children = defaultdict(list)
    for process in _all_processes(strangers):
        children[os.getpid() if process.group == shell else process.parent].append(process)
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(process.id, [])
    return found


def _reap_orphans(family: list[Process], shell: int) -> None:
    for process in family:
        if process.id != shell:
            with suppress(ChildProcessError):
                os.waitpid(process.id, os.WNOHANG)


def _kill_all(shell: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(shell.pid)], capture_output=True)
        shell.wait()
        return
    deadline = time.monotonic() + 5  # one that runs as another user cannot be killed
    while (family := _family(shell.pid)) and time.monotonic() < deadline:
        for process in family:
            with suppress(OSError):
                os.kill(process.id, signal.SIGKILL)
        time.sleep(0.005)
        shell.poll()
        _reap_orphans(family, shell.pid)


def _keep_tail(pipe: IO[bytes], tail: bytearray) -> None:
    with pipe:
        while part := os.read(pipe.fileno(), 1 << 16):
            tail[:] = (tail + part)[-TAIL_BYTES:]


def _run(order: dict[str, Any], root: Path, orders: "queue.Queue[str]") -> dict[str, Any]:
    start, free, tail = time.monotonic(), shutil.disk_usage(root.parent).free, bytearray()
    strangers = {process.id for process in _all_processes()}  # which need not be looked at again and again
    shell = subprocess.Popen(
        order["command"],
        shell=True,
        cwd=root,
        env=order["environment"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    reader = threading.Thread(target=_keep_tail, args=(shell.stdout, tail), daemon=True)
    waiter = threading.Thread(target=shell.wait, daemon=True)
    peak, stopped = {"memory": 0, "disk": 0, "processes": 0}, None
    try:
        reader.start()
        waiter.start()
        while not stopped:
            waiter.join(POLL_SECONDS)
            if not waiter.is_alive():
                break
            _reap_orphans(family := _family(shell.pid, strangers), shell.pid)
            used = {
                "memory": sum(process.memory for process in family),
                "disk": free - shutil.disk_usage(root.parent).free,
                "processes": len(family),
            }
            peak = {name: max(peak[name], used[name]) for name in peak}
            now = {**used, "seconds": time.monotonic() - start}
            passed = (name for name, limit in order["limits"].items() if now[name] > limit)
            stopped = next(passed, None) if orders.empty() else "order"
    finally:
        used_in_all = {**peak, "seconds": time.monotonic() - start}
        _kill_all(shell)
    reader.join(1)
    output = tail.decode(errors="replace")
    return {"status": shell.poll(), "stopped": stopped, "used": used_in_all, "output": output}


def remove_folder(folder: Path) -> None:
    """Even if some of it is read-only, as Go's modules are."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (".", *folders, *(files if os.name == "nt" else ()))):
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _listen(orders: "queue.Queue[str]") -> None:
    for line in sys.stdin:
        orders.put(line)
    orders.put("")


def main(scratch: Path, root: Path) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A signal that is meant for the whole job also reaches the probe, which then ends our input.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    orders: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()
    try:
        while line := orders.get():
            order = json.loads(line)
            try:
                answer = _run(order, root, orders) if order else {}
            except (OSError, ValueError) as error:
                answer = {"error": str(error)}
            print(json.dumps(answer), flush=True)
    finally:
        if (scratch / UNDO).exists():
            for saved in filter(Path.is_file, (scratch / UNDO).rglob("*")):
                target = root / saved.relative_to(scratch / UNDO)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.unlink(missing_ok=True)
                shutil.copy(saved, target)
        remove_folder(scratch)


if __name__ == "__main__":
    with suppress(BrokenPipeError, json.JSONDecodeError):  # the probe was killed
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    os._exit(0)
