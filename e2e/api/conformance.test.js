// The scenarios that need no fixture tools, prompts, sessions or streams.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { after, test } from "node:test";

const { BELFRY_URL, BELFRY_TOKEN } = process.env;

// The suite cannot send a token, so this adds it.
const proxy = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${BELFRY_TOKEN}` };
  const onward = request(BELFRY_URL + incoming.url, { method: incoming.method, headers }, (reply) => {
    reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  });
  incoming.pipe(onward);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
after(() => proxy.close());

const scenarios = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "resources-list",
    "sep-2164-resource-not-found",
    "dns-rebinding-protection",
    "caching",
    "http-header-validation",
  ],
};

// A few checks inside these scenarios still ask for the suite's own tools, or for prompts.
const applies = (check) => !check.errorMessage?.startsWith("Not testable") && !check.id.includes("prompts-list");

for (const [revision, names] of Object.entries(scenarios)) {
  for (const name of names) {
    test(`${name} in ${revision}`, async () => {
      const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
      const args = ["server", "--url", url, "--scenario", name, "--spec-version", revision];
      const folder = mkdtempSync("results-");
      await new Promise((done) => execFile("conformance", [...args, "--output-dir", folder], done));
      const checks = JSON.parse(readFileSync(globSync(`${folder}/*/checks.json`)[0]));
      assert.ok(checks.some((check) => check.status === "SUCCESS"));
      assert.deepEqual(checks.filter((check) => check.status === "FAILURE" && applies(check)), []);
    });
  }
}
