// A `belfry serve` of a test file's own, and a target for its monitors.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

export const registry = (file) => createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(file)));

/** `configure` is given the target's URL, which answers with the status in its path. */
export async function start(configure) {
  const service = createServer((request, reply) => {
    reply.writeHead(parseInt(request.url.slice(1)), { "content-type": "text/plain", "set-cookie": "id=PLANTED" });
    reply.end("Hello");
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const target = `http://127.0.0.1:${service.address().port}`;

  const cwd = mkdtempSync("data-");
  const options = { cwd, env: { DATA_DIR: ".", HOST: "127.0.0.1", PORT: "0", MCP_RATE_LIMIT: "0" } };
  const token = (...flags) => `${execFileSync(process.env.BELFRY, ["token", "create", ...flags], options)}`.trim();
  const keys = { read: token("--scope", "read"), write: token("--scope", "write", "--notify"), quiet: token("--scope", "write") };
  writeFileSync(`${cwd}/belfry.json`, JSON.stringify({ version: 1, ...configure(target) }));
  const server = spawn(process.env.BELFRY, ["serve", "--config", "belfry.json"], options);
  after(async () => {
    service.closeAllConnections();
    service.close();
    server.kill("SIGKILL");
    await once(server, "exit");
  });

  const log = [];
  createInterface(server.stderr).on("line", (line) => log.push(line));
  const root = await eventually(() => log.join("\n").match(/listening url=(\S+)/)?.[1], log);
  const rest = async (line, body) => {
    const [method, path] = line.split(" ");
    const headers = { authorization: `Bearer ${keys.write}` };
    return (await fetch(`${root}/api/v1${path}`, { method, headers, body: JSON.stringify(body) })).json();
  };
  return { root, url: `${root}/openstatus`, target, keys, rest };
}

export async function eventually(read, context = read) {
  for (let tries = 0; tries < 300; tries++) {
    const found = await read();
    if (found) return found;
    await setTimeout(100);
  }
  throw new Error(`waited in vain: ${context}`);
}
