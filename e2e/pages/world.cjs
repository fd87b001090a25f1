// The stage for status pages: Belfry behind a proxy, a service for it to watch, and a mail server.

const fs = require("node:fs");
const path = require("node:path");
const { BELFRY, Stage, eventually } = require("../browser/stage.cjs");

class World extends Stage {
  /** The watched service answers 503 at these paths. */
  broken = new Set();

  /** `configure` is given this world, and returns Belfry's configuration document. */
  async start(configure) {
    await this.startProxy();
    this.service = await this.listen((request, reply) => {
      reply.writeHead(this.broken.has(request.url) ? 503 : 200).end();
    });
    const [smtp, inbox] = await this.freePorts(2);
    this.smtpPort = smtp;
    this.inbox = `http://127.0.0.1:${inbox}/api/v1`;

    fs.writeFileSync(path.join(this.folder, "belfry.json"), JSON.stringify(configure(this)));
    const ports = ["--smtp", `127.0.0.1:${smtp}`, "--listen", `127.0.0.1:${inbox}`];
    this.spawn("mailpit", [...ports, "--disable-version-check", "--smtp-disable-rdns", "--quiet"]);
    this.spawn(BELFRY, ["serve", "--config", "belfry.json"]);
    await this.startBrowser();
    await eventually("Belfry", () => this.api("GET", "/status-pages"));
    await eventually("mailpit", () => this.mail("/messages"));
  }

  async mail(route) {
    return (await fetch(this.inbox + route)).json();
  }
}

module.exports = { World, eventually };
