// What a test in a browser stands on, all on loopback: a folder, servers, processes and Chromium.

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const axe = require("axe-core");
const { chromium } = require("playwright-core");

const BELFRY = path.resolve(process.env.BELFRY);
const SUB_PATH = "/up";
const BROWSER_FLAGS = [
  "--no-sandbox",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // A page of another program may link to the internet.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

async function eventually(what, ask) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const answer = await ask().catch(() => null);
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** What axe finds wrong with a page, and whether it is wider than its window. */
async function flaws(page) {
  await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await axe.run({ iframes: false });
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...found, "it scrolls sideways"] : found;
  });
}

class Stage {
  /** The proxy drops every request while this is set. */
  isCutOff = false;
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "belfry-browser-"));
  env = { PATH: process.env.PATH, DATA_DIR: this.folder, HOST: "127.0.0.1" };
  #endings = [];

  /** Chooses Belfry's port, and sets `url` to a proxy that gives it a sub-path. */
  async startProxy() {
    const [port] = await this.freePorts(1);
    const proxy = await this.listen((request, reply) => {
      if (this.isCutOff) return reply.destroy();
      if (!request.url.startsWith(`${SUB_PATH}/`)) return reply.writeHead(404).end();
      const { method, headers, url } = request;
      const to = { host: "127.0.0.1", port, method, headers, path: url.slice(SUB_PATH.length) };
      const passed = http.request(to, (it) => it.pipe(reply.writeHead(it.statusCode, it.headers)));
      request.pipe(passed).on("error", () => reply.destroy());
    });
    this.env.PORT = port;
    this.url = proxy + SUB_PATH;
  }

  async startBrowser() {
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    this.browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
    this.#endings.push(() => this.browser.close());
  }

  async stop() {
    for (const end of this.#endings.reverse()) await end();
    fs.rmSync(this.folder, { recursive: true });
  }

  /** A page of a new visitor. The test fails if it errs or breaks its security policy. */
  async newPage(t, options = {}) {
    const context = await this.browser.newContext({ locale: "en-GB", ...options });
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return page;
  }

  /** Runs a command of Belfry's to its end, and returns what it printed. */
  belfry(...args) {
    return execFileSync(BELFRY, args, { cwd: this.folder, env: this.env, encoding: "utf8" });
  }

  async api(method, route, body) {
    this.token ??= this.belfry("token", "create", "--scope", "write", "--notify").trim();
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const options = { method, headers, body: JSON.stringify(body) };
    const reply = await fetch(`${this.url}/api/v1${route}`, options);
    if (!reply.ok) throw new Error(`${method} ${route}: ${await reply.text()}`);
    return reply.json();
  }

  /** Returns a function that gives its log so far. */
  spawn(program, args) {
    const stdio = ["ignore", "ignore", "pipe"];
    const child = spawn(program, args, { cwd: this.folder, env: this.env, stdio });
    const ended = once(child, "exit");
    this.#endings.push(() => child.kill() && ended);
    let log = "";
    child.stderr.on("data", (text) => {
      log += text;
    });
    return () => log;
  }

  async listen(answer) {
    const server = http.createServer(answer).listen(0, "127.0.0.1");
    await once(server, "listening");
    this.#endings.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  async freePorts(count) {
    const servers = Array.from({ length: count }, () => http.createServer().listen(0, "127.0.0.1"));
    await Promise.all(servers.map((server) => once(server, "listening")));
    const ports = servers.map((server) => server.address().port);
    await Promise.all(servers.map((server) => once(server.close(), "close")));
    return ports;
  }
}

module.exports = { BELFRY, Stage, eventually, flaws };
