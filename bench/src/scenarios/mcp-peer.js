// @ts-check
// The least that a tool call can cost on the official TypeScript SDK: one trivial tool, stateless,
// with plain JSON replies.
import { createServer } from "node:http";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

createServer(async (request, response) => {
  // Without sessions, the SDK takes a new server and transport for each request.
  const server = new McpServer({ name: "peer", version: "1" });
  server.registerTool("get_monitor", { inputSchema: { id: z.number() } }, ({ id }) => ({
    content: [{ type: "text", text: JSON.stringify({ id }) }],
    isError: false,
  }));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  response.on("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response);
}).listen(Number(process.env.PORT), "127.0.0.1");
