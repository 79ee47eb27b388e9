"""Times a warm call to sdp-mcp beside the hook, on a small change to a file of about 600 lines.

    python benchmarks/agent_calls.py CLONE [CLONE ...]

The clones are not changed. A call's time includes the protocol.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters
from timing import SDP_SCAN, TOOLS, five_files, print_row, scratch_copy, stage_edits, timed

RUNS = 15
SETTLED_SECONDS = 2


async def row(folder: Path) -> None:
    path = five_files(folder)[0]
    await asyncio.sleep(SETTLED_SECONDS)  # in a copy this new, every file would look just edited
    server = StdioServerParameters(command=str(TOOLS / "sdp-mcp"), cwd=folder, env=dict(os.environ))
    timings = []
    async with Client(server) as client:

        async def call(tool: str, **arguments: object) -> float:
            stage_edits(folder, [path])
            start = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            seconds = time.perf_counter() - start
            if result.is_error or result.structured_content["files"][0]["path"] != path:
                raise SystemExit(f"{tool} failed in {folder}: {result.content}")
            return seconds

        for _ in range(1 + RUNS):  # in turns, so that a busy machine slows all alike
            hook = timed([*SDP_SCAN, "--hook"], folder, 1, lambda: stage_edits(folder, [path])).seconds
            calls = await call("judge_change"), await call("judge_change", staged=True)
            timings.append((hook, *calls, await call("explain", path=path)))
    hook, *calls = map(statistics.median, zip(*timings[1:], strict=True))
    print_row(folder.name, f"{hook * 1000:.0f} ms", *(f"{s * 1000:.0f} ms ({s / hook:.2f})" for s in calls))


def main() -> None:
    print("| Repository | Hook | `judge_change` | With `staged` | `explain` |\n" + "| --- " * 5 + "|")
    for original in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(row(scratch_copy(original, Path(scratch))))


if __name__ == "__main__":
    main()
