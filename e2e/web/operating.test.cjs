// One installation, from its first start through a whole incident.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { flaws } = require("../browser/stage.cjs");
const { PASSWORD, World, follow, headline, says, submit } = require("./world.cjs");

const world = new World();
before(() => world.start());
after(() => world.stop());

test("the setup link and a pasted URL lead to a result, a tested channel and a page", async (t) => {
  const page = await world.newPage(t);
  await page.goto(`${world.url}/`);
  await says(page, "open the setup link");
  assert.equal((await page.goto(`${world.url}/setup?token=guess`)).status(), 403);

  await page.goto(world.url + world.log().match(/\/setup\?token=\w+/)[0]);
  assert.deepEqual(await flaws(page), []);
  await submit(page, { Username: "ann", Password: "short" }, "Create the admin");
  await says(page, "Must be at least 8 characters.");
  await submit(page, { Password: PASSWORD }, "Create the admin");
  await headline(page, "What should Belfry watch?");
  assert.deepEqual(await flaws(page), []);
  const [{ path, httpOnly, sameSite }] = await page.context().cookies();
  assert.deepEqual([path, httpOnly, sameSite], ["/up", true, "Lax"]);
  assert.equal((await world.api("GET", "/settings")).public_url, world.url);

  await submit(page, { "URL, or host and port": `${world.service}/shop` }, "Watch it");
  await page.locator("#title strong", { hasText: "Up" }).waitFor();
  await follow(page, "Add an alert channel");
  await submit(page, { URL: `${world.service}/alerts` }, "Save and send a test");
  await says(page, "The test message was delivered.");
  assert.match(world.posts.join(), /A test from Belfry/);
  await follow(page, "Create a status page");
  await submit(page, { Title: "Acme Shop" }, "Create the page");
  await submit(page, { "Public name": "Checkout" }, "Save");
  await page.frameLocator("iframe").getByText("Checkout").waitFor();
  await follow(page, "Visit the page");
  await headline(page, "All systems are operational.");
  assert.equal(page.url(), `${world.url}/status/acme-shop`);
});

test("a form follows its type, keeps its input on an error, and tests before saving", async (t) => {
  const page = await world.signIn(t, "ann", "monitors/1/edit");
  await page.getByLabel("Name", { exact: true }).fill("Shop");
  await page.getByLabel("Type").selectOption("keyword");
  await submit(page, { Keyword: "absent", "Interval in seconds": "soon" }, "Save");
  await says(page, "Must be a whole number");
  assert.equal(await page.locator(":focus").inputValue(), "soon");

  await submit(page, { "Interval in seconds": "1" }, "Test");
  await says(page, "The test failed");
  await submit(page, { Keyword: "answer" }, "Test");
  await says(page, "The test passed");
  assert.equal((await world.api("GET", "/monitors/1")).monitor_type, "http");

  await page.getByText("Request and assertions").click();
  await submit(page, { "HTTP headers": "X-Key: hunter22" }, "+ Add assertion");
  await page.getByLabel("Expected").fill("200");
  await page.getByText("Retries and timing").click();
  await submit(page, { Retries: "0" }, "Save");
  await headline(page, "Shop");
  const saved = await world.api("GET", "/monitors/1");
  assert.deepEqual([saved.keyword, saved.assertions[0].expected], ["answer", "200"]);

  await follow(page, "Edit");
  assert.doesNotMatch(await page.content(), /hunter22/);
  await submit(page, {}, "Save");
  await headline(page, "Shop");
  assert.equal((await world.api("GET", "/monitors/1")).updated_at, saved.updated_at);
});

test("an outage goes from the dashboard through its draft to a postmortem", async (t) => {
  const page = await world.signIn(t, "ann");
  await headline(page, "Everything is up");
  await page.getByRole("checkbox", { name: "Shop" }).check();
  world.broken.add("/shop");
  await headline(page, "1 monitor is down");
  await page.locator(".problem", { hasText: "503" }).waitFor();
  assert.ok(await page.getByRole("checkbox", { name: "Shop" }).isChecked(), "a tick survives");

  await follow(page, "Review it");
  await page.locator("section", { hasText: "Server error" }).waitFor();
  assert.deepEqual(await flaws(page), []);
  assert.equal(await page.getByLabel("Notify subscribers").isChecked(), false);
  assert.deepEqual((await world.api("GET", "/incidents")).incidents, []);
  await page.getByText("Edit the words").click();
  await submit(page, { Title: "Checkout is failing" }, "Publish");
  await headline(page, "Checkout is failing");

  await submit(page, {}, "Take over");
  await says(page, "A person is in charge.");
  await submit(page, { Message: "We **found** it." }, "Preview");
  await page.locator("#result strong", { hasText: "found" }).waitFor();
  await submit(page, {}, "Post the update");
  await submit(page, {}, "Hand to the responder");
  await says(page, "The responder keeps this up to date");

  world.broken.clear();
  await page
    .locator(".timeline li", { hasText: /Monitoring|Resolved/ })
    .first()
    .waitFor({ timeout: 180_000 });
  await follow(page, "Retract");
  await submit(page, {}, "Retract");
  await headline(page, "Retracted: Checkout is failing");
  await follow(page, "Write a postmortem");
  assert.match(await page.getByLabel("Postmortem").inputValue(), /We \*\*found\*\* it\./);
  await submit(page, {}, "Publish");
  await follow(page, "On Acme Shop");
  await says(page, "What we are changing");

  await page.goto(`${world.url}/channels/1`);
  for (const alert of ["Shop is down", "Shop is up again"]) {
    await page.locator("#log li", { hasText: alert }).getByText("Sent").waitFor();
  }
});

test("search, bulk actions and a lost connection need no reload", async (t) => {
  for (const name of ["<img src=x> job", "Other job"]) {
    await world.api("POST", "/monitors", { name, monitor_type: "push" });
  }
  const page = await world.signIn(t, "ann");
  await page.getByRole("searchbox").pressSequentially("job");
  await page.getByRole("link", { name: "Shop", exact: true }).waitFor({ state: "detached" });
  await page.getByLabel("Tick all").check();
  await submit(page, {}, "Pause");
  await says(page, "Paused 2 monitors.");
  assert.equal(await page.getByRole("searchbox").inputValue(), "job");
  await follow(page, "Edit them all");
  await submit(page, { "Add tags": "jobs" }, "Change them");
  await says(page, "Changed 2 monitors.");
  assert.equal(await page.locator("img").count(), 0);

  world.isCutOff = true;
  await says(page, "Belfry is not answering");
  world.isCutOff = false;
  await page.getByText("Belfry is not answering").waitFor({ state: "detached" });
});

test("a time is typed in the reader's zone, and a plan is shown before it is applied", async (t) => {
  const page = await world.signIn(t, "ann", "maintenance/new", { timezoneId: "Asia/Kolkata" });
  const times = { From: "2099-07-01T10:00", Until: "2099-07-01T11:00" };
  await submit(page, { Title: "Upgrade", ...times }, "Save");
  await follow(page, "Upgrade");
  await headline(page, "Edit the maintenance");
  assert.equal(await page.getByLabel("From", { exact: true }).inputValue(), times.From);
  assert.equal((await world.api("GET", "/maintenance/1")).start_at, "2099-07-01T04:30:00.000Z");

  await page.goto(`${world.url}/settings/configuration`);
  await submit(
    page,
    { Document: "monitors: [{ name: Nightly, monitor_type: push }]" },
    "Show the plan",
  );
  await page.locator(".plan", { hasText: "Nightly" }).waitFor();
  assert.deepEqual((await world.api("GET", "/monitors?q=Nightly")).data, []);
  await submit(page, {}, "Apply the plan");
  await says(page, "Applied");
  assert.equal((await world.api("GET", "/monitors?q=Nightly")).data.length, 1);
});

test("a plan that has changed since it was shown is not applied", async (t) => {
  const page = await world.signIn(t, "ann", "settings/configuration");
  await submit(page, { Document: "tags: [{ name: late, color: '#ff0000' }]" }, "Show the plan");
  await page.locator(".plan", { hasText: "late" }).waitFor();
  const { id } = await world.api("POST", "/tags", { name: "late", color: "#0000ff" });
  await submit(page, {}, "Apply the plan");
  await says(page, "the plan has changed");
  const { data } = await world.api("GET", "/tags");
  assert.equal(data.find((tag) => tag.id === id).color, "#0000ff");
});

test("the page editor keeps a pinned name, and a component that it renames", async (t) => {
  const page = await world.signIn(t, "ann", "pages/new");
  await submit(page, { Title: "障害情報" }, "Create the page");
  await says(page, "The page is ready.");
  const path = `/status-pages/${new URL(page.url()).pathname.split("/").pop()}`;
  const { name } = await world.api("GET", "/monitors/1");
  const sections = [{ monitors: [{ name: "Phones" }, { monitor: 1, name }] }];
  const [phones, shop] = (await world.api("PATCH", path, { sections })).sections[0].components;

  await page.reload();
  await page.getByLabel("Public name").first().fill("Hotline");
  await submit(page, {}, "Save");
  await says(page, "Saved.");
  const saved = (await world.api("GET", path)).sections[0].components;
  assert.deepEqual(saved, [{ ...phones, name: "Hotline" }, shop]);
});
