import asyncio

from mcp import Client

from repos import simple
from sdp_hook import git
from sdp_hook.apps.mcp.server import Server

TRACE = '  File "/srv/basket.py", line 2, in total\nTypeError'


def ask(repo, **arguments):
    async def session():
        async with Client(Server(git.find_repository(repo.path))) as client:
            return await client.call_tool("suspects", {"trace": TRACE, **arguments})

    return asyncio.run(session())


def test_the_search_ends_at_the_head_that_is_given(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    base, failing, later = (repo.commit("Count", {"basket.py": simple(value=n)}) for n in range(3))
    answer = ask(repo, base=base, head=failing).structured_content
    assert [suspect["commit"] for suspect in answer["suspects"]] == [failing]
    assert answer["bisect"] == f"git bisect start {failing[:12]} {base[:12]}"
    assert ask(repo, base=base).structured_content["suspects"][0]["commit"] == later
    refusal = ask(repo, head="nowhere")
    assert refusal.is_error and "no commit named 'nowhere'" in refusal.content[0].text
