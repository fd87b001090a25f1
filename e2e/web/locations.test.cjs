// Locations, from adding one and running its probe to deleting it. With SCREENSHOTS set to a
// folder, it also leaves pictures there.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { BELFRY, eventually, flaws } = require("../browser/stage.cjs");
const { World, follow, headline, says, submit } = require("./world.cjs");

const world = new World();
before(async () => {
  await world.start();
  await world.addUser("ann", "admin");
  await world.addUser("vic", "viewer");
  await world.api("PATCH", "/settings", { public_url: world.url });
  await world.api("POST", "/locations", { name: "tokyo" });
});
after(() => world.stop());

async function inspect(page, name) {
  for (const [device, width] of Object.entries({ phone: 375, desktop: 1200 })) {
    for (const colorScheme of ["dark", "light"]) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      if (process.env.SCREENSHOTS) {
        const path = `${process.env.SCREENSHOTS}/${device}-${colorScheme}-${name}.png`;
        await page.screenshot({ path, fullPage: true });
      }
      assert.deepEqual(await flaws(page), [], `${name}, ${device}, ${colorScheme}`);
    }
  }
}

const row = (page, name) => page.locator(".list li, #locations tr", { hasText: name });

test("the command that is shown brings a new location online", async (t) => {
  const page = await world.signIn(t, "ann", "settings/locations");
  await submit(page, { Name: "eu west" }, "Add the location");
  await says(page, "Must be 1 to 40 letters");
  await submit(page, { Name: "fra", "Public label": "Frankfurt" }, "Add the location");
  await row(page, "Frankfurt").getByText("Waiting").waitFor();

  const [setting, program, ...args] = (await page.locator(".snippet pre").innerText()).split(" ");
  assert.equal(program, "belfry");
  Object.assign(world.env, Object.fromEntries([setting.split("=")]));
  world.spawn(BELFRY, args);
  await row(page, "Frankfurt").getByText("Online").waitFor();
  await inspect(page, "locations");
});

test("a monitor shows what each of its locations sees", async (t) => {
  const page = await world.signIn(t, "ann", "monitors/new");
  await page.getByLabel("fra (Frankfurt)").check();
  await page.getByLabel("tokyo").check();
  const fields = { Target: `${world.service}/shop`, Name: "Shop", "Interval in seconds": "1" };
  await submit(page, { ...fields, Quorum: "4" }, "Add the monitor");
  await says(page, "Must not be more than the number of its locations, 3.");
  await inspect(page, "monitor-form");
  await submit(page, { Quorum: "2" }, "Add the monitor");
  await headline(page, "Shop");
  await row(page, "Frankfurt").getByText("Up").waitFor();
  await row(page, "tokyo").getByText("Its probe has not connected yet").waitFor();
  await row(page, "Frankfurt").locator('.line [d*="L"]').waitFor({ state: "attached" });
  await says(page, "at 2 of its 3 locations");
  await inspect(page, "monitor-locations");

  await follow(page, "fra");
  await follow(page, "24 h");
  await says(page, "Response time from fra");
  assert.deepEqual([...new Set(await page.locator("#past .tag").allInnerTexts())], ["fra"]);
  const series = /^monitor_location_status\{.*monitor_location="fra"\} 1$/m;
  const headers = { authorization: `Bearer ${world.token}` };
  await eventually("the location's metrics", async () => {
    const metrics = await (await fetch(`${world.url}/metrics`, { headers })).text();
    return series.test(metrics) && metrics.includes('belfry_location_online{location="tokyo"} 0');
  });
});

test("a bulk edit takes a location from the monitors", async (t) => {
  const page = await world.signIn(t, "ann", "monitors/bulk");
  await page.getByRole("group", { name: "No longer check from" }).getByLabel("tokyo").check();
  await submit(page, {}, "Change them");
  await says(page, "Changed 1 monitor.");
  assert.deepEqual((await world.api("GET", "/monitors/1")).locations, ["fra", "server"]);
});

test("a viewer sees the locations and can change none", async (t) => {
  const page = await world.signIn(t, "vic", "settings/locations");
  await row(page, "Frankfurt").getByText("1 monitor").waitFor();
  assert.equal(await page.locator("main").getByRole("button").count(), 0);
  assert.equal((await page.goto(`${world.url}/settings/locations/3`)).status(), 403);
});

test("a location is relabelled, given a new token, and deleted without stranding a monitor", async (t) => {
  await world.api("PATCH", "/monitors/1", { locations: ["fra"], quorum: null });
  const page = await world.signIn(t, "ann", "settings/locations/3");
  await submit(page, { "Public label": "Germany" }, "Save");
  await row(page, "Germany").waitFor();
  await follow(page, "fra");
  await submit(page, {}, "New token");
  await says(page, "belfry probe --server");
  await inspect(page, "location");

  await follow(page, "Delete…");
  await submit(page, {}, "Delete the location");
  await says(page, '"Shop" would have no location');
  await inspect(page, "location-delete");
  await page.getByLabel("Move its monitors to").selectOption("server");
  await submit(page, {}, "Delete the location");
  await says(page, "The location is deleted.");
  assert.deepEqual((await world.api("GET", "/monitors/1")).locations, ["server"]);
});
