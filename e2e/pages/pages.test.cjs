const assert = require("node:assert/strict");
const { DatabaseSync } = require("node:sqlite");
const { after, before, test } = require("node:test");
const axe = require("axe-core");
const { World, eventually } = require("./world.cjs");

const MARKUP = `"'></style></title><img src=x onerror=alert(1)><x-evil>`;
const LOGO =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'%3E" +
  "%3Ccircle cx='1' cy='1' r='1' fill='gold'/%3E%3C/svg%3E";
const [ACME, MARKED] = [1, 2];
const HOUR_MS = 3_600_000;

const world = new World();

function configuration({ url, service }) {
  const watched = ["Checkout", "Search", "Webhooks"];
  const many = Array.from({ length: 1000 }, (_, number) => ({ name: `Service ${number}` }));
  const page = (slug, title, more) => ({ slug, title, published: true, ...more });
  const inHours = (hours) => new Date(Date.now() + hours * HOUR_MS).toISOString();
  return {
    settings: { public_url: url },
    monitors: [
      ...watched.map((name) => ({
        name,
        target: `${service}/${name}`,
        interval_seconds: 1,
        retries: 0,
      })),
      ...many.map(({ name }) => ({ name, monitor_type: "external" })),
    ],
    status_pages: [
      page("acme", "Acme", {
        responder: "publish",
        refresh_seconds: 1,
        show_response: true,
        logo_url: LOGO,
        accent_color: "#ffd700",
        footer_text: "Write to [support](mailto:help@acme.test).",
        sections: [
          { name: "Shop", monitors: watched },
          { name: "People", monitors: [{ name: "Support", description: "Chat and phone" }] },
        ],
      }),
      page("marked", MARKUP, {
        description: MARKUP,
        footer_text: MARKUP,
        custom_css: MARKUP,
        logo_url: LOGO + MARKUP,
        sections: [
          { name: MARKUP, monitors: [{ monitor: "Search", name: MARKUP, description: MARKUP }] },
        ],
      }),
      page("staff", "Personal", {
        language: "de",
        password: "sesame",
        sections: [{ monitors: ["Search"] }],
      }),
      page("large", "Large", { sections: [{ monitors: many.map(({ name }) => name) }] }),
    ],
    maintenance: [
      ["Database upgrade", "acme"],
      [MARKUP, "marked"],
    ].map(([title, slug]) => ({
      title,
      description: title,
      strategy: "once",
      start_at: inHours(30),
      end_at: inHours(31),
      monitors: ["Search"],
      status_pages: [slug],
    })),
  };
}

/** Fails the test if the page errs, breaks its security policy, or asks another host for anything. */
async function open(t, address, options = {}) {
  const context = await world.browser.newContext({ locale: "en-GB", ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => {
    const isOwn = [world.url, "data:", "file:"].some((start) => request.url().startsWith(start));
    if (!isOwn) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(new URL(address, `${world.url}/status/`).href);
  return page;
}

const headline = (page, text) => page.getByRole("heading", { level: 1, name: text }).waitFor();

async function report(page, incident, change) {
  const route = `/status-pages/${page}/incidents`;
  const { id } = await world.api("POST", route, incident);
  await world.api("PATCH", `${route}/${id}`, change);
  return id;
}

before(async () => {
  await world.start(configuration);
  const from = "status@acme.test";
  const config = { host: "127.0.0.1", port: world.smtpPort, security: "none", from, to: from };
  const mail = { name: "Mail", kind: "email", config };
  const { id } = await world.api("POST", "/notification-channels", mail);
  const subscription = { enabled: true, channel_id: id, webhooks: true };
  await world.api("PUT", `/status-pages/${ACME}/subscription`, subscription);
});
after(() => world.stop());

test("an open page shows an outage and its incident without being reloaded", async (t) => {
  const page = await open(t, "acme");
  await headline(page, "All systems are operational.");
  await page.getByRole("heading", { name: "People" }).click();

  world.broken.add("/Checkout");
  await headline(page, "An outage is affecting Checkout.");
  await page.locator("article", { hasText: "HTTP 503" }).getByText("Automatic").first().waitFor();
  assert.equal(await page.getByText("Chat and phone").isVisible(), false, "it stays folded");

  await page.locator(".bars a").first().focus();
  assert.match(await page.locator(".tip").innerText(), /Down for \d+ s\nCheckout/);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Timeline" }).waitFor();
});

test("no page has an accessibility violation or scrolls sideways", async (t) => {
  const update = { status: "resolved", body: "Deliveries have caught up." };
  const postmortem = "# Cause\nA full disk, see `df`.\n\n- More room\n- An alert";
  const incident = { title: "Late webhooks", severity: "warning", components: [3] };
  const id = await report(ACME, incident, { update, postmortem });
  const addresses = ["", `/incidents/${id}`, "/history", "/subscribe", "/confirm", "/nothing"];
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];

  for (const width of [360, 1280]) {
    for (const colorScheme of ["light", "dark"]) {
      const page = await open(t, "staff", { viewport: { width, height: 2400 }, colorScheme });
      // A refresh would replace the elements under axe's hands.
      await page.route("**/*", (it) =>
        it.request().resourceType() === "fetch" ? it.abort() : it.continue(),
      );
      for (const address of ["staff", ...addresses.map((path) => `acme${path}`)]) {
        await page.goto(`${world.url}/status/${address}`);
        await page.evaluate(axe.source);
        const { violations, passes } = await page.evaluate((it) => window.axe.run(it), { runOnly });
        const found = violations.map(({ id, nodes }) => [
          id,
          nodes.map((it) => it.failureSummary + it.html),
        ]);
        assert.deepEqual(found, [], `${address} at ${width}, ${colorScheme}`);
        assert.ok(passes.some(({ id }) => id === "color-contrast"));
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      }
    }
  }
});

test("times are in the visitor's zone, and in UTC on a page that is whole without script", async (t) => {
  const plain = await open(t, "acme/history", { javaScriptEnabled: false });
  const time = plain.locator("li time").first();
  const instant = new Date(await time.getAttribute("datetime"));
  const clock = (hours) => new Date(+instant + hours * HOUR_MS).toISOString().slice(11, 16);
  assert.ok((await time.innerText()).endsWith(`${clock(0)} UTC`));
  await plain.goto(`${world.url}/status/acme`);
  await headline(plain, "An outage is affecting Checkout.");

  const local = await open(t, "acme/history", { timezoneId: "Asia/Tokyo" });
  const text = await local.locator("li time").first().innerText();
  assert.ok(text.includes(`${clock(9).replace(/^0/, "")} GMT+9`), text);
});

test("a page that can no longer be refreshed says how old it is", async (t) => {
  const page = await open(t, "acme");
  t.after(() => {
    world.isCutOff = false;
  });
  world.isCutOff = true;
  await page.clock.setSystemTime(Date.now() + 2.5 * HOUR_MS);
  await page.getByText("This page may be out of date").waitFor();
  await page.getByText("2 hours ago").waitFor();

  world.isCutOff = false;
  await page.getByText("This page may be out of date").waitFor({ state: "hidden" });
});

test("a page outlasts a failing database, and says that it may be out of date", async (t) => {
  const page = await open(t, "acme");
  const database = new DatabaseSync(`${world.folder}/belfry.db`, { timeout: 10_000 });
  t.after(() => database.close());
  const change = "UPDATE change_sequence SET events = events + 1";

  database.exec(`ALTER TABLE sections RENAME TO lost; ${change}`);
  await page.getByText("This page may be out of date").waitFor();
  await page.reload();
  await headline(page, "An outage is affecting Checkout.");

  database.exec("ALTER TABLE lost RENAME TO sections");
  await page.getByText("This page may be out of date").waitFor({ state: "hidden" });
});

test("markup in every field that a user supplies stays text", async (t) => {
  const [component] = (await world.api("GET", `/status-pages/${MARKED}/components`)).data;
  const incident = { title: MARKUP, body: MARKUP, components: [component.id] };
  const update = { status: "identified", body: `[x](javascript:alert(1)) ${MARKUP}` };
  const id = await report(MARKED, incident, { update, postmortem: MARKUP });
  const badge = `../api/badge/2/status?label=${encodeURIComponent(MARKUP)}`;
  for (const path of ["", `/incidents/${id}`, "/history", "/subscribe"]) {
    const page = await open(t, `marked${path}`);
    assert.ok((await page.locator("body").innerText()).includes(MARKUP));
    assert.equal(await page.locator("x-evil, [onerror], [href^=javascript]").count(), 0);
  }
  const page = await open(t, badge);
  assert.equal(await page.locator("text").count(), 2);
  assert.equal(await page.locator("img, parsererror").count(), 0);
});

test("a password opens the page at the address that was asked for", async (t) => {
  const page = await open(t, "staff/history");
  for (const [password, then] of [
    ["guess", "Das Passwort ist falsch"],
    ["sesame", "Vorfälle im"],
  ]) {
    await page.getByLabel("Passwort").fill(password);
    await page.keyboard.press("Enter");
    await headline(page, then);
  }
  await page.getByRole("link", { name: "Aktueller Status" }).click();
  await headline(page, "Alle Systeme sind in Betrieb.");
  assert.equal((await page.context().cookies())[0].path, "/up");
});

test("a subscriber confirms by mail, hears what is announced, and leaves with one click", async (t) => {
  const mailWith = async (subject) => {
    const { ID } = await eventually(subject, async () =>
      (await world.mail("/messages")).messages.find((it) => it.Subject === subject),
    );
    return {
      ...(await world.mail(`/message/${ID}`)),
      headers: await world.mail(`/message/${ID}/headers`),
    };
  };
  const page = await open(t, "acme");
  await page.getByRole("link", { name: "Get updates" }).click();
  const form = page.locator("form", { hasText: "By email" });
  await form.getByText("Only for some services").click();
  await form.getByLabel("Search").check();
  await form.getByLabel("By email").fill("ann@example.test");
  await form.getByRole("button").click();
  await headline(page, "Check your inbox");

  const invitation = await mailWith("[Acme] Confirm your subscription");
  await page.goto(invitation.Text.match(/http\S+/)[0]);
  const subscribers = async () =>
    (await world.api("GET", `/status-pages/${ACME}/subscribers`)).data;
  assert.equal((await subscribers())[0].confirmed_at, null, "following a link is not consent");
  await page.getByRole("button", { name: "Confirm" }).click();
  await headline(page, "You are subscribed");

  for (const [title, component, notify] of [
    ["Unannounced", 2, false],
    ["Another service", 1, true],
    ["Slow search", 2, true],
  ]) {
    const incident = { title, body: "We are **on it**.", components: [component], notify };
    await world.api("POST", `/status-pages/${ACME}/incidents`, incident);
  }
  const news = await mailWith("[Acme] Investigating: Slow search");
  assert.equal(news.To[0].Address, "ann@example.test");
  assert.ok(news.HTML.includes("<strong>on it</strong>") && news.Text.includes("We are on it."));
  assert.equal((await world.mail("/search?query=to:ann@example.test")).messages.length, 2);

  const [oneClick] = news.headers["List-Unsubscribe-Post"];
  const address = news.headers["List-Unsubscribe"][0].trim().slice(1, -1);
  const reply = await fetch(address, { method: "POST", body: new URLSearchParams(oneClick) });
  assert.equal(reply.status, 200);
  assert.deepEqual(await subscribers(), []);
});

test("an exported copy works from plain files", async (t) => {
  world.belfry("page", "export", "acme", "--out", "site");
  const page = await open(t, `file://${world.folder}/site/index.html`);
  await headline(page, "An outage is affecting Checkout.");
  await page.getByRole("link", { name: "Full history" }).click();
  await page.getByRole("link", { name: "Late webhooks" }).click();
  await page.getByText("A full disk").waitFor();
});

test("a page of 1,000 components draws only what is in view", async (t) => {
  const page = await open(t, "large");
  await headline(page, "There is no current data for 1000 services.");
  const count = () => {
    const all = [...document.querySelectorAll(".bars")];
    const drawn = all.filter((it) => it.checkVisibility({ contentVisibilityAuto: true }));
    return [all.length, drawn.length, performance.getEntriesByType("navigation")[0].duration];
  };
  const [all, drawn, milliseconds] = await page.evaluate(count);
  t.diagnostic(`loaded in ${Math.round(milliseconds)} ms`);
  assert.ok(all === 1000 && drawn < 100, `${drawn} of ${all}`);
});
