import os
import unittest

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

URL, TOKEN = os.environ["BELFRY_URL"], os.environ["BELFRY_TOKEN"]
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


class PythonClient(unittest.IsolatedAsyncioTestCase):
    async def exercise(self, server, mode):
        async with Client(server, mode=mode) as client:
            self.assertEqual(client.protocol_version, ERAS[mode])
            self.assertIn("why_is_it_down", [tool.name for tool in (await client.list_tools()).tools])
            self.assertEqual((await client.call_tool("get_monitor", {"id": 1})).structured_content["name"], "Well")
            self.assertTrue((await client.call_tool("get_monitor", {"id": 9999})).is_error)

    async def test_directly(self):
        for mode in ERAS:
            async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}) as http:
                await self.exercise(streamable_http_client(f"{URL}/mcp", http_client=http), mode)

    async def test_through_the_bridge(self):
        variables = {"BELFRY_URL": URL, "BELFRY_TOKEN": TOKEN}
        for mode in ERAS:
            await self.exercise(StdioServerParameters(command=os.environ["BELFRY"], args=["mcp"], env=variables), mode)
