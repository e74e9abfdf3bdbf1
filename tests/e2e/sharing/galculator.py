"""Works out 12 x 34 in galculator, as a client of `agent mcp`. Prints the MCP revision in use.

Usage: galculator.py AGENT_BINARY AGENT_HOME auto|legacy
"""

import asyncio
import base64
import re
import sys

from mcp import Client, StdioServerParameters
from mcp.types import Implementation


async def main(binary, home, mode):
    server = StdioServerParameters(command=binary, args=["mcp"], env={"AGENT_HOME": home})
    name = Implementation(name="sdk-calculator", version="1")
    async with Client(server, client_info=name, mode=mode, read_timeout_seconds=60) as client:

        async def computer(**arguments):
            result = await client.call_tool("computer", arguments)
            assert not result.is_error, result.content[0].text
            return result.content

        assert [tool.name for tool in (await client.list_tools()).tools] == ["computer"]
        tree, image = await computer(action="observe", app="galculator", show="both")
        assert base64.b64decode(image.data).startswith(b"\x89PNG")
        frame = re.search(r"frame_id=(\S+)", tree.text)[1]
        steps = [{"action": "click", "match": {"name": key}} for key in "12*34="]
        result = await computer(action="batch", frame_id=frame, steps=steps, observe="tree")
        assert "408" in result[0].text, result[0].text
        print(client.protocol_version)


asyncio.run(main(*sys.argv[1:]))
