// Who gets in, and what each role is offered.

const assert = require("node:assert/strict");
const { createHmac } = require("node:crypto");
const { after, before, test } = require("node:test");
const { eventually, flaws } = require("../browser/stage.cjs");
const { PASSWORD, World, follow, headline, says, submit } = require("./world.cjs");

const world = new World();

before(async () => {
  await world.start();
  await world.api("PATCH", "/settings", { public_url: world.url });
  await world.api("POST", "/monitors", { name: "Shop", target: world.service });
  for (const role of ["admin", "editor", "viewer"]) await world.addUser(role, role);
});
after(() => world.stop());

/** As an authenticator app computes it, `steps` of 30 seconds from now. */
function codeFor(key, steps) {
  const digits = [...key].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter));
  const bits = digits.map((digit) => digit.toString(2).padStart(5, "0")).join("");
  const secret = Buffer.from(bits.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2)));
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000) + steps, 4);
  const mac = createHmac("sha1", secret).update(counter).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

test("each role is offered what it may do, and refused the rest", async (t) => {
  const screens = [
    "monitors/1",
    "reports",
    "monitors/new",
    "channels/new",
    "settings/users",
    "settings/tokens",
  ];
  for (const [role, allowed] of Object.entries({ viewer: 2, editor: 4, admin: 6 })) {
    const page = await world.signIn(t, role, "monitors/1");
    await headline(page, "Shop");
    const buttons = await page.getByRole("main").getByRole("button").count();
    assert.equal(buttons > 0, role !== "viewer", role);
    for (const [place, screen] of screens.entries()) {
      const reply = await page.goto(`${world.url}/${screen}`);
      assert.equal(reply.status(), place < allowed ? 200 : 403, `${role} at ${screen}`);
    }
    await page.goto(`${world.url}/monitors/1`);
    const post = (address) => fetch(address, { method: "POST" }).then((reply) => reply.status);
    assert.equal(await page.evaluate(post, "monitors/1/check"), role === "viewer" ? 403 : 200);
  }
});

test("an invitation makes a user, who adds a second factor and then needs it", async (t) => {
  const admin = await world.signIn(t, "admin", "settings/users");
  await submit(admin, { Name: "bo" }, "Make an invitation link");
  const link = await admin.locator(".snippet pre").innerText();

  const page = await world.newPage(t);
  await page.goto(link);
  await submit(page, { Password: PASSWORD }, "Join");
  await follow(page, "bo");
  await follow(page, "Add a second factor");
  const key = await page.locator(".aside code").innerText();
  await submit(page, { Code: codeFor(key, 0), "Current password": PASSWORD }, "Turn it on");
  const [recoveryCode] = (await page.locator(".snippet pre").innerText()).split("\n");
  assert.equal((await page.goto(link)).status(), 403);

  for (const code of [codeFor(key, 1), recoveryCode]) {
    const again = await world.signIn(t, "bo", "monitors/1");
    await submit(again, { Code: "wrong" }, "Continue");
    await says(again, "Is wrong, or has been used.");
    assert.deepEqual(await flaws(again), []);
    await submit(again, { Code: code }, "Continue");
    await headline(again, "Shop");
  }

  await page.goto(`${world.url}/account`);
  await submit(page, {}, "Sign out");
  await headline(page, "Sign in");
  const password = world.belfry("user", "reset-password", "bo", "--remove-second-factor").trim();
  await submit(page, { Username: "bo", Password: password }, "Sign in");
  await headline(page, "Everything is up");
});

test("a real OpenID provider signs a newcomer in with the default role", async (t) => {
  const [port] = await world.freePorts(1);
  const issuer = `http://localhost:${port}`;
  world.spawn("oidc-provider-mock", ["--port", port]);
  const claims = { email: "cy@acme.test", email_verified: true };
  const put = {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(claims),
  };
  await eventually("the provider", async () => (await fetch(`${issuer}/users/cy`, put)).ok);

  const admin = await world.signIn(t, "admin", "settings/oidc");
  await admin.getByLabel("Default role").selectOption("editor");
  const client = { "Client ID": "belfry", "Client secret": "hunter22" };
  await submit(admin, { Issuer: issuer, ...client, "Allowed domains": "acme.test" }, "Save");
  await says(admin, "Saved.");

  const arriveAs = async (subject) => {
    const page = await world.newPage(t);
    await page.goto(`${world.url}/account`);
    await follow(page, "Continue with single sign-on");
    await page.locator("input[name=sub]").fill(subject);
    await page.locator("input[name=sub]").press("Enter");
    return page;
  };
  const page = await arriveAs("cy");
  await headline(page, "cy@acme.test");
  await says(page, "with the editor role");
  await says(await arriveAs("stranger@other.test"), "no verified address at an allowed domain");
});
