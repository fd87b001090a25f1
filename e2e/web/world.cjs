// A new Belfry under a sub-path, a service for it to watch, and the steps that the tests share.

const { text } = require("node:stream/consumers");
const { BELFRY, Stage, eventually } = require("../browser/stage.cjs");

const PASSWORD = "correct horse battery";

class World extends Stage {
  /** The service answers 503 at these paths. */
  broken = new Set();
  /** What was posted to the service. */
  posts = [];

  async start() {
    this.service = await this.listen(async (request, reply) => {
      if (request.method === "POST") this.posts.push(await text(request));
      reply.writeHead(this.broken.has(request.url) ? 503 : 200).end("<b>an answer</b>");
    });
    await this.startProxy();
    this.log = this.spawn(BELFRY, ["serve"]);
    await this.startBrowser();
    await eventually("Belfry", async () => (await fetch(`${this.url}/healthz`)).ok);
  }

  addUser(username, role) {
    return this.api("POST", "/users", { username, role, password: PASSWORD });
  }

  /** Asks for `address` as a stranger, and signs in on the way there. */
  async signIn(t, username, address = "", options = {}) {
    const page = await this.newPage(t, options);
    page.on("dialog", (dialog) => dialog.accept());
    await page.goto(`${this.url}/${address}`);
    await submit(page, { Username: username, Password: PASSWORD }, "Sign in");
    return page;
  }
}

/** Fills fields by their labels, and presses a button. */
async function submit(page, fields, button) {
  for (const [label, value] of Object.entries(fields)) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  await page.getByRole("button", { name: button, exact: true }).click();
}

const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
const headline = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
const says = (page, words) => page.getByText(words).first().waitFor();

module.exports = { PASSWORD, World, follow, headline, says, submit };
