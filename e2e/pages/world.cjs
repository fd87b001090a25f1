// What the tests stand on, all on loopback: Belfry behind a proxy that gives it a sub-path, a
// service for it to watch, a mail server and a browser.

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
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
];

async function eventually(what, ask) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const answer = await ask().catch(() => null);
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${what}`);
}

class World {
  /** The watched service answers 503 at these paths. */
  broken = new Set();
  /** The proxy drops every request while this is set. */
  isCutOff = false;
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "belfry-pages-"));
  #endings = [];

  /** `configure` is given this world, and returns Belfry's configuration document. */
  async start(configure) {
    const [port, smtp, inbox] = await this.#freePorts(3);
    this.smtpPort = smtp;
    this.inbox = `http://127.0.0.1:${inbox}/api/v1`;
    this.service = await this.#listen((request, reply) => {
      reply.writeHead(this.broken.has(request.url) ? 503 : 200).end();
    });
    const proxy = await this.#listen((request, reply) => {
      if (this.isCutOff) return reply.destroy();
      if (!request.url.startsWith(`${SUB_PATH}/`)) return reply.writeHead(404).end();
      const { method, headers, url } = request;
      const to = { host: "127.0.0.1", port, method, headers, path: url.slice(SUB_PATH.length) };
      const passed = http.request(to, (it) => it.pipe(reply.writeHead(it.statusCode, it.headers)));
      request.pipe(passed).on("error", () => reply.destroy());
    });
    this.url = proxy + SUB_PATH;

    this.env = { PATH: process.env.PATH, DATA_DIR: this.folder, HOST: "127.0.0.1", PORT: port };
    fs.writeFileSync(path.join(this.folder, "belfry.json"), JSON.stringify(configure(this)));
    this.token = this.belfry("token", "create", "--scope", "write", "--notify").trim();
    const ports = ["--smtp", `127.0.0.1:${smtp}`, "--listen", `127.0.0.1:${inbox}`];
    this.#spawn("mailpit", [...ports, "--disable-version-check", "--smtp-disable-rdns", "--quiet"]);
    this.#spawn(BELFRY, ["serve", "--config", "belfry.json"]);
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    this.browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
    this.#endings.push(() => this.browser.close());
    await eventually("Belfry", () => this.api("GET", "/status-pages"));
    await eventually("mailpit", () => this.mail("/messages"));
  }

  async stop() {
    for (const end of this.#endings.reverse()) await end();
    fs.rmSync(this.folder, { recursive: true });
  }

  belfry(...args) {
    return execFileSync(BELFRY, args, { cwd: this.folder, env: this.env, encoding: "utf8" });
  }

  async api(method, route, body) {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const options = { method, headers, body: JSON.stringify(body) };
    const reply = await fetch(`${this.url}/api/v1${route}`, options);
    if (!reply.ok) throw new Error(`${method} ${route}: ${await reply.text()}`);
    return reply.json();
  }

  async mail(route) {
    return (await fetch(this.inbox + route)).json();
  }

  #spawn(program, args) {
    const stdio = ["ignore", "ignore", "inherit"];
    const child = spawn(program, args, { cwd: this.folder, env: this.env, stdio });
    const ended = once(child, "exit");
    this.#endings.push(() => child.kill() && ended);
  }

  async #listen(answer) {
    const server = http.createServer(answer).listen(0, "127.0.0.1");
    await once(server, "listening");
    this.#endings.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  async #freePorts(count) {
    const servers = Array.from({ length: count }, () => http.createServer().listen(0, "127.0.0.1"));
    await Promise.all(servers.map((server) => once(server, "listening")));
    const ports = servers.map((server) => server.address().port);
    await Promise.all(servers.map((server) => once(server.close(), "close")));
    return ports;
  }
}

module.exports = { World, eventually };
