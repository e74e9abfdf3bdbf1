"""Compares the tool that `agent mcp` lists with the one that reached a client's model."""

import asyncio
from collections import Counter
from collections.abc import Iterator

from mcp import ClientSession, StdioServerParameters, stdio_client
from session import Account
from wire import Json, Tool


def listed(account: Account) -> Tool:
    async def ask() -> Tool:
        server = StdioServerParameters(command="agent", args=["mcp"], env=account.env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            [tool] = (await session.list_tools()).tools
            return Tool(tool.description, tool.input_schema)

    return asyncio.run(ask())


def compare(ours: Tool, shown: Tool) -> str:
    """Fails if the model lost text or an argument, and otherwise says what changed."""
    assert ours.description in shown.description, f"the description became: {shown.description}"
    whole = f"all {len(ours.description)} characters of the description"
    arguments = ours.schema["properties"]
    if shown.schema is None:
        declaration = shown.description.partition(ours.description)[2]
        lost = [n for n in arguments if f"{n}?:" not in declaration and f"{n}:" not in declaration]
        assert not lost, f"{lost} are not in: {declaration}"
        return f"{whole}; the schema as TypeScript"
    lost = arguments.keys() - shown.schema["properties"].keys()
    assert not lost, f"the schema lost {lost}"
    before, after = Counter(_keys(ours.schema)), Counter(_keys(shown.schema))
    return f"{whole}; the schema lost {dict(before - after)} and gained {dict(after - before)}"


def _keys(schema: Json) -> Iterator[str]:
    for key, value in schema.items():
        yield key
        if isinstance(value, dict):
            yield from _keys(value)
