// Sends exchanges recorded with a real OpenStatus server to Belfry's /openstatus. A reply must have
// the recorded status, framing and shape, though it may say more.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { fromBinary, toJson } from "@bufbuild/protobuf";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import Ajv from "ajv";
import { eventually, registry, start } from "./world.js";

const succeeds = ({ json }) => assert.equal(json.result.isError, false);
const says = (text) => ({ json }) => assert.match(JSON.stringify(json), text);
const status = (code) => (reply) => assert.equal(reply.status, code);

/** Where Belfry differs on purpose, and what it does instead. */
const DIFFERENCES = [
  [[4], "a notification gets no body", status(202)],
  [[5, 6, 7, 8], "any Accept will do", succeeds],
  [[9], "an unknown version is named", says(/MCP-Protocol-Version must be/)],
  [[10, 11], "there is no stream or session", status(405)],
  [[12], "bad JSON is named", says(/not JSON/)],
  [[14], "there are no batches", says(/one message at a time/)],
  [[17], "arguments may be left out", succeeds],
  [[31, 32], "every monitor has logs", succeeds],
  [[44, 50, 51], "notify may be left out, and a date may have an offset or be null", succeeds],
  [[47, 48], "a timeline stays in order", says(/date: must not be before the latest update/)],
  [[69], "of REST there is only whoami", status(404)],
];
/** Outside lists, these must have the recorded value too. */
const SAME = ["title", "status", "notified", "code", "isError", "jobType", "periodicity", "protocolVersion"];

const recordings = readdirSync(process.env.RECORDINGS).sort().map((file) => ({
  file,
  number: parseInt(file),
  ...JSON.parse(readFileSync(`${process.env.RECORDINGS}/${file}`)),
}));
const recordedTools = recordings.find((it) => it.number === 16).response.json.result.tools;
const services = registry("ours.binpb");

const { url, keys, rest } = await start((target) => ({
  locations: [{ name: "ams" }],
  notification_channels: [{ name: "Ops", kind: "webhook", config: { url: `${target}/200` } }],
  monitors: Array.from({ length: 26 }, (_, index) => ({
    name: `svc${index + 1}`,
    ...(index === 23 ? { monitor_type: "tcp", target: new URL(target).host } : { target: `${target}/503` }),
    active: index === 0,
    retries: 0,
    notifications: ["Ops"],
  })),
  status_pages: [
    { slug: "acme", title: "Acme Public", responder: "off", sections: [{ monitors: ["svc1", "svc2", "svc3", { name: "Billing" }] }] },
    { slug: "acme-partners", title: "Acme Partners", sections: [{ monitors: ["svc3"] }] },
  ],
}));
for (let checks = 0; checks < 4; checks++) await rest("POST /monitors/1/check");
await eventually(async () => (await rest("GET /monitors/1/latency")).checks);
const logId = `${(await rest("GET /monitors/1/heartbeats")).data[0].id}`;

function read(path, type, bytes) {
  const [service, name] = path.split("/").slice(2);
  if (type === "application/proto") {
    const { output } = services.getService(service).methods.find((it) => it.name === name);
    return toJson(output, fromBinary(output, bytes));
  }
  const text = `${bytes}`;
  return text && JSON.parse(type === "text/event-stream" ? text.match(/^event: message\ndata: (.*)\n\n$/)[1] : text);
}

const bytesOf = (it) => (it.body_base64 ? Buffer.from(it.body_base64, "base64") : Buffer.from(it.body));
const typeOf = (header) => header?.split(";")[0];

async function send(request) {
  const { host, connection, "content-length": length, ...headers } = request.headers;
  const key = { a: keys.read, b: keys.write, c: keys.read }[headers["x-openstatus-key"]?.match(/^os_(.)\1{31}$/)?.[1]];
  if (key) headers["x-openstatus-key"] = key;
  const text = bytesOf(request).toString("latin1").replace(/log-\d/, logId).replace(/2027-01-02T[\d:.]{12}Z/, new Date().toISOString());
  const reply = await fetch(url + request.path, { method: request.method, headers, body: text ? Buffer.from(text, "latin1") : undefined });
  const type = typeOf(reply.headers.get("content-type"));
  return { status: reply.status, type, json: read(request.path, type, Buffer.from(await reply.arrayBuffer())) };
}

/** What all the recorded items of a list have, each of Belfry's must have. */
function assertShape(ours, real, path, isListed = false) {
  if (real === null || ours === null) return;
  assert.equal(Array.isArray(ours) || typeof ours, Array.isArray(real) || typeof real, path);
  if (Array.isArray(real)) {
    assert.ok(ours.length > 0 || real.length === 0, `${path} is empty`);
    const isCommon = ([key]) => real.every((it) => key in it);
    const common = real[0] instanceof Object ? Object.fromEntries(Object.entries(real[0]).filter(isCommon)) : (real[0] ?? null);
    for (const item of ours) assertShape(item, common, `${path}[]`, true);
  } else if (real instanceof Object) {
    for (const key of Object.keys(real).filter((key) => !["docs", "requestId", "headers"].includes(key))) {
      assertShape(ours[key], real[key], `${path}.${key}`, isListed);
      if (SAME.includes(key) && !isListed) assert.equal(ours[key], real[key], `${path}.${key}`);
    }
  }
}

function assertSchema(name, output) {
  const lenient = (key, value) => (key === "$schema" || (key === "additionalProperties" && value === false) ? undefined : value);
  const schema = JSON.parse(JSON.stringify(recordedTools.find((it) => it.name === name).outputSchema, lenient));
  const ajv = new Ajv({ strict: false });
  assert.ok(ajv.validate(schema, output), `${name}: ${ajv.errorsText()}`);
}

function assertTools(ours, real, isAdmin) {
  real = real.filter((it) => isAdmin || !it.name.includes("audit"));
  assert.deepEqual(ours.map((it) => it.name).sort(), real.map((it) => it.name).sort());
  for (const tool of real) {
    const { inputSchema, annotations } = ours.find((it) => it.name === tool.name);
    assert.partialDeepStrictEqual(annotations, tool.annotations);
    for (const [name, { type }] of Object.entries(tool.inputSchema.properties)) {
      assert.ok([inputSchema.properties[name]?.type].flat().includes(type), `${tool.name}.${name}`);
    }
    assert.deepEqual(inputSchema.required ?? [], (tool.inputSchema.required ?? []).filter((it) => it !== "notify"), tool.name);
  }
}

for (const { file, number, request, response } of recordings) {
  if (DIFFERENCES.some(([numbers]) => numbers.includes(number))) continue;
  test(file, async () => {
    const [ours, type] = [await send(request), typeOf(response.headers["content-type"])];
    assert.deepEqual([ours.status, ours.type], [response.status, type], JSON.stringify(ours.json));
    const real = read(request.path, type, bytesOf(response));
    if (real.result?.tools) return assertTools(ours.json.result.tools, real.result.tools, number === 16);
    assertShape(ours.json, real, "reply");
    if (real.result?.structuredContent) assertSchema(JSON.parse(request.body).params.name, ours.json.result.structuredContent);
  });
}

// These come last, since some of them make reports and would shift the recorded ids.
for (const [numbers, difference, check] of DIFFERENCES) {
  test(`${numbers.join(", ")}: ${difference}`, async () => {
    for (const number of numbers) check(await send(recordings.find((it) => it.number === number).request));
  });
}

test("through the official client, the tools without a recording fit the recorded schemas", async (t) => {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { "x-openstatus-key": keys.write } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  t.after(() => client.close());
  assert.equal((await client.listTools()).tools.length, 19);
  async function call(name, input = {}) {
    const { structuredContent, content } = await client.callTool({ name, arguments: input });
    assertSchema(name, structuredContent ?? assert.fail(content[0].text));
    return structuredContent;
  }

  const span = { from: "2090-01-01T00:00:00Z", to: "2090-01-02T00:00:00Z" };
  const { id } = await call("create_maintenance", { title: "Upgrade", message: "Soon.", pageId: 1, pageComponentIds: [2], ...span });
  assert.partialDeepStrictEqual(await call("list_maintenances"), { items: [{ id, pageComponentIds: [2] }] });
  assert.equal((await call("list_notifications")).items[0].monitorIds.length, 26);
  assert.partialDeepStrictEqual(await call("list_private_locations"), { items: [{ name: "ams", status: "error" }] });
  const { items } = await call("list_audit_logs", { entityType: "maintenance", entityId: `${id}` });
  assert.partialDeepStrictEqual(await call("get_audit_log", { id: items[0].id }), { action: "schedule_maintenance", actorType: "apiKey" });

  assert.ok((await call("get_monitor_status", { monitorId: 1, timeRange: "14d" })).regions[0].totalFailed > 0);
  assert.deepEqual(Object.keys((await call("get_monitor_summary", { monitorId: 1 })).timing), ["dns", "connect", "tls", "ttfb", "transfer"]);
  assert.partialDeepStrictEqual(await call("get_response_log", { monitorId: 1, logId }), { error: true, headers: { "set-cookie": "••••••" } });
});
