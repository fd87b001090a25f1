import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { BELFRY, BELFRY_URL, BELFRY_TOKEN } = process.env;
const url = new URL("/mcp", BELFRY_URL);
const http = { requestInit: { headers: { Authorization: `Bearer ${BELFRY_TOKEN}` } } };
const bridge = { command: BELFRY, args: ["mcp"], env: { BELFRY_URL, BELFRY_TOKEN } };
const info = { name: "test", version: "1" };

const clients = {
  "SDK 1": [() => new OldClient(info), OldHttp, OldStdio],
  "SDK 2, legacy": [() => new Client(info), StreamableHTTPClientTransport, StdioClientTransport],
  "SDK 2, modern": [
    () => new Client(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    StreamableHTTPClientTransport,
    StdioClientTransport,
  ],
};

// The clients hold each result to the output schema that tools/list gave.
async function exercise(client) {
  const { tools } = await client.listTools();
  const call = async (name, input = {}) => {
    const result = await client.callTool({ name, arguments: input });
    assert.equal(result.isError, false, `${name}: ${result.content[0].text}`);
    return result.structuredContent;
  };
  for (let tries = 0; (await call("get_monitor", { id: 2 })).status !== "down"; tries++) {
    assert.ok(tries < 100, "the broken monitor goes down");
    await setTimeout(100);
  }
  assert.equal((await call("why_is_it_down", { id: 2 })).diagnosis.cause, "auth_rejected");
  for (const { name, annotations, inputSchema } of tools) {
    const needs = (inputSchema.required ?? []).join();
    if (annotations.readOnlyHint && ["", "id"].includes(needs)) await call(name, needs ? { id: 1 } : {});
  }

  const { id } = await call("create_monitor", { name: "New", target: `${BELFRY_URL}/healthz` });
  await call("update_monitor", { id, retries: 1 });
  assert.equal((await call("check_now", { id: 1 })).status, "up");
  assert.equal((await call("bulk_edit", { ids: [id], set: { retries: 3 } })).updated, 1);
  await call("resume_monitor", { id });
  await call("pause_monitor", { id });
  const window = await call("start_maintenance", { title: "Upgrade", monitor_ids: [id] });
  await call("end_maintenance", { id: window.id });
  const incident = await call("create_incident", { status_page_id: 1, title: "Trouble" });
  const update = { status: "resolved", body: "Over." };
  await call("update_incident", { status_page_id: 1, incident_id: incident.id, update });

  assert.equal((await client.callTool({ name: "get_monitor", arguments: { id: 9999 } })).isError, true);
  const { resources } = await client.listResources();
  assert.match((await client.readResource({ uri: resources[0].uri })).contents[0].text, /^# API reference/);
}

for (const [name, [newClient, Http, Stdio]] of Object.entries(clients)) {
  const ways = { directly: () => new Http(url, http), "through the bridge": () => new Stdio(bridge) };
  for (const [way, transport] of Object.entries(ways)) {
    test(`${name}, ${way}`, async (t) => {
      const client = newClient();
      t.after(() => client.close());
      await client.connect(transport());
      await exercise(client);
    });
  }
}

for (const [way, server] of Object.entries({
  directly: [url.href, "--transport", "http", "--header", `Authorization: Bearer ${BELFRY_TOKEN}`],
  "through the bridge": [BELFRY, "mcp", "-e", `BELFRY_URL=${BELFRY_URL}`, "-e", `BELFRY_TOKEN=${BELFRY_TOKEN}`],
})) {
  test(`the Inspector, ${way}`, () => {
    const inspect = (...args) => JSON.parse(execFileSync("mcp-inspector", ["--cli", ...server, "--method", ...args]));
    assert.ok(inspect("tools/list").tools.some((tool) => tool.name === "get_monitor"));
    const result = inspect("tools/call", "--tool-name", "get_monitor", "--tool-arg", "id=1");
    assert.equal(result.structuredContent.name, "Well");
  });
}
