import asyncio
import faulthandler
import json
import sys
import traceback

from basket import Basket


async def job():
    return Basket().total("{}")


async def group():
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(job())


if sys.argv[1] == "group":
    asyncio.run(group())
if sys.argv[1] == "faulthandler":
    faulthandler.enable()
    json.loads = lambda _: faulthandler._sigsegv()
if sys.argv[1] == "rich":
    import rich.traceback

    rich.traceback.install(width=60)
try:
    Basket().total("{}")
except KeyError:
    if sys.argv[1] != "json":
        raise
    print(json.dumps({"level": "error", "exc_info": traceback.format_exc()}))
