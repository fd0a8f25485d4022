"""A client that starts the server outside any project."""

import asyncio
import sys

from mcp import Client as SdkClient
from mcp import StdioServerParameters
from mcp.types import ListRootsResult, Root
from support.mcp_client import Client

NOTE = "The pelican importer runs single threaded"


def test_the_roots_decide_the_project_at_each_call(machine):
    shop, blog = machine.project("my shop é"), machine.project("blog")
    inside = shop.put("src/cart.py", "").parent
    with Client(shop.at(machine.home), [shop.root.as_uri(), inside.as_uri()], "cursor-vscode") as client:
        client.call("remember", text=NOTE)
        client.roots = [blog.root.as_uri()]
        assert client.call("recall", query="pelican") == "Nothing matches."
        client.roots = [shop.root.as_uri(), blog.root.as_uri()]
        assert "several projects" in client.call("remember", text="It could be either", fails=True)
        for client.roots in ([], ["file://elsewhere/shop"], [(machine.folder / "gone").as_uri()]):
            assert "no workspace" in client.call("recall", query="pelican", fails=True)
    assert [(each["text"], each["agent"]) for each in shop.memories()] == [(NOTE, "cursor")]
    assert blog.memories() == []


def test_without_roots_the_home_folder_is_refused_even_if_it_is_a_repository(project):
    at_home = project.at(project.machine.home)
    at_home.git("init", "-q")
    with Client(at_home) as client:
        assert "no workspace" in client.call("remember", text=NOTE, fails=True)
        assert "no workspace" in client.ask("prompts/get", name="review")["error"]["message"]
    assert NOTE.encode() not in project.machine.stored_bytes()


def test_a_client_of_the_newest_protocol_gives_its_roots_too(project):
    async def roots(context):
        return ListRootsResult(roots=[Root(uri=project.root.as_uri())])

    async def remember():
        machine, arguments = project.machine, ["-m", "cogniz_hooks", "mcp"]
        server = StdioServerParameters(
            command=sys.executable, args=arguments, cwd=machine.home, env=machine.env
        )
        async with SdkClient(server, list_roots_callback=roots, mode="2026-07-28") as client:
            await client.call_tool("remember", {"text": NOTE})

    asyncio.run(remember())
    assert project.texts() == [NOTE]
