"""The SDK's own client against `opora mcp` in a process of its own."""

import asyncio
import json
import signal
import subprocess
import sys

from mcp import Client, StdioServerParameters


def test_a_client_asks_follows_up_reads_and_is_told_of_its_mistakes(sample_warehouse, tmp_path):
    log = tmp_path / "live.jsonl"
    arguments = [
        "-m",
        "opora.flows.cli",
        "mcp",
        "--db",
        str(sample_warehouse.db),
        "--log",
        str(log),
    ]

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                assert not result.is_error, result.content
                return result.structured_content

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["ask", "check_answer", "read_lines"]
            assert all(tool.annotations.read_only_hint and tool.description for tool in tools)

            await call("ask", question="что делает apply_discount?", conversation="c")
            tests = await call("ask", question="а тесты на него?", conversation="c")
            assert (tests["sub_intent"], tests["verdict"]) == ("FIND_TESTS", "sufficient")

            cited = tests["evidence"][0]
            del cited["title"]
            lines = await call("read_lines", **cited)
            assert lines["path"] == "tests/test_pricing.py" and "def test_" in lines["text"]

            draft = "`apply_discount` in bookshop/services/pricing.py calls `fetch_coupon_table()`."
            check = await call("check_answer", answer=draft)
            false = [claim for claim in check["claims"] if claim["is_false"]]
            assert check["false_claims"] == 1 and "fetch_coupon_table" in false[0]["text"]

            wrong = await client.call_tool("read_lines", {"path": "nothing.py"})
            assert wrong.is_error and "no indexed file" in wrong.content[0].text

            wrong = await client.call_tool("ask", {"question": "open app.py", "repo": "shop"})
            assert "Give `repo` one of: bookshop" in wrong.content[0].text

            many = await asyncio.gather(*(call("ask", question="explain Nope") for _ in range(5)))
            assert {reply["verdict"] for reply in many} == {"insufficient"}

    asyncio.run(session())
    rows = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    assert len(rows) == 7 and rows[1]["query"] == "а тесты на него?"


def test_it_stops_when_told_to_though_its_input_is_open(sample_warehouse):
    with sample_warehouse.start("mcp", stdin=subprocess.PIPE) as server:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait(timeout=60) == -signal.SIGTERM


def test_without_the_extra_it_says_what_to_install(sample_warehouse, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert '".[mcp]"' in sample_warehouse("mcp", exit_code=2).err
