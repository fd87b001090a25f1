import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { eventually, start } from "./world.js";

const token = "a-token-for-the-probe-in-ams";
const { root, url, keys } = await start((target) => ({
  locations: [{ name: "ams", token }, { name: "syd" }],
  monitors: [{ name: "API", target: `${target}/503`, interval_seconds: 1, retries: 0, locations: ["server", "ams", "syd"] }],
}));

async function post(path, body) {
  const headers = { "x-openstatus-key": keys.read, "content-type": "application/json" };
  return (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
const call = (name, input) => post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } });
const tool = async (name, input) => (await call(name, { monitorId: 1, ...input })).result.structuredContent;
const rpc = (name, input) => post(`/rpc/openstatus.monitor.v1.MonitorService/${name}`, { id: "1", ...input });

test("a probe is a region, and one that never called has no status", async (t) => {
  const probe = spawn(process.env.BELFRY, ["probe", "--server", root], { env: { BELFRY_PROBE_TOKEN: token }, stdio: "ignore" });
  t.after(() => probe.kill());
  await eventually(async () => (await tool("get_monitor_summary", { regions: ["ams"] })).totalFailed);

  const { regions } = await tool("get_monitor_status");
  assert.deepEqual(regions, [{ region: "server", status: "error" }, { region: "ams", status: "error" }]);
  assert.equal((await tool("get_monitor_summary", { regions: ["syd"] })).totalFailed, 0);
  assert.deepEqual((await tool("list_private_locations")).items.map((it) => it.status), ["active", "error"]);

  const status = "MONITOR_STATUS_ERROR";
  assert.deepEqual((await rpc("GetMonitorStatus")).regions, [{ status }, { region: "REGION_FLY_AMS", status }]);
  assert.deepEqual((await rpc("GetMonitorSummary", { regions: ["REGION_FLY_AMS"] })).regions, ["REGION_FLY_AMS"]);
  assert.partialDeepStrictEqual(await rpc("ListMonitorHTTPResponseLogs"), { logs: [{ region: "REGION_FLY_AMS", statusCode: 503 }] });
});
