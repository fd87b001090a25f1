// Every screen of the demo, on a desktop and a phone, light and dark. With SCREENSHOTS set to a
// folder, it also leaves a picture of each there.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { BELFRY, Stage, eventually, flaws } = require("../browser/stage.cjs");
const { says, submit } = require("./world.cjs");

const stage = new Stage();
const LOOKS = {
  "desktop-light": { viewport: { width: 1200, height: 800 }, colorScheme: "light" },
  "phone-dark": { viewport: { width: 375, height: 740 }, colorScheme: "dark" },
};
const screens = `./ ./?q=nothing monitors/1?days=90 monitors/3 monitors/3?days=1 monitors/3/checks
  monitors/3/events monitors/3/events/3 monitors/new monitors/3/edit monitors/bulk incidents
  incidents/new pages/1/incidents/1 pages/1/incidents/1/edit pages/1/incidents/1/retract
  pages/1/incidents/1/postmortem runs runs/1 pages pages/new pages/1 pages/1/settings
  pages/1/subscribers channels channels/new channels/1 channels/1/edit sources maintenance
  maintenance/new reports account account/second-factor settings settings/users settings/users/1
  settings/oidc settings/tokens settings/assistants settings/model settings/locations
  settings/locations/1 settings/tags settings/configuration settings/import settings/audit
  sign-in monitors/99`.split(/\s+/);

before(async () => {
  await stage.startProxy();
  stage.spawn(BELFRY, ["demo"]);
  await stage.startBrowser();
  await eventually(
    "the responder's first run",
    async () => (await fetch(`${stage.url}/runs/1`)).ok,
  );
  const checks = await (await fetch(`${stage.url}/monitors/3/checks`)).text();
  screens.unshift(checks.match(/monitors\/3\/checks\/\d+/)[0]);
});
after(() => stage.stop());

for (const [look, options] of Object.entries(LOOKS)) {
  test(`no screen has an accessibility violation or scrolls sideways: ${look}`, async (t) => {
    const page = await stage.newPage(t, options);
    const found = [];
    for (const screen of screens) {
      const reply = await page.goto(`${stage.url}/${screen}`);
      assert.equal(reply.status(), screen === "monitors/99" ? 404 : 200, screen);
      if (process.env.SCREENSHOTS) {
        const path = `${process.env.SCREENSHOTS}/${look}-${screen.replace(/\W+/g, "_")}.png`;
        await page.screenshot({ path, fullPage: true });
      }
      await page
        .locator("details")
        .evaluateAll((folds) => folds.map((it) => it.toggleAttribute("open", true)));
      found.push(...(await flaws(page)).map((flaw) => `${screen}: ${flaw}`));
    }
    assert.deepEqual(found, []);
  });
}

test("each form and button does what it says", async (t) => {
  const page = await stage.newPage(t);
  page.on("dialog", (dialog) => dialog.accept());
  const saved = `monitors/1/edit channels/1/edit pages/1 pages/1/settings pages/1/subscribers
    pages/1/incidents/1/edit settings settings/oidc settings/users/1`.split(/\s+/);
  for (const [screen, fields, button, said] of [
    ...saved.map((screen) => [screen, {}, "Save", "Saved."]),
    ["settings/tags/1", { Name: "inside" }, "Rename", "Saved."],
    ["./", {}, "Mute for an hour", "All alerts are muted"],
    ["./", {}, "Unmute", "Alerts are back on."],
    ["monitors/2", {}, "Pause", "Paused."],
    ["monitors/2", {}, "Resume", "Resumed."],
    ["monitors/3/events/3", {}, "Mark it as false", "its time counts as up"],
    ["channels/1", {}, "Send a test", "The test message was delivered."],
    ["incidents/new", { Title: "By hand" }, "Publish", "The incident is published."],
    ["pages/1/incidents/1", {}, "Delete", "The update is deleted."],
    ["pages/1/incidents/1/edit", {}, "Delete…", "The incident is deleted."],
    ["sources", { Name: "Elsewhere" }, "Add the source", "This is shown only once"],
    ["sources", {}, "Delete", "The source is deleted."],
    ["settings/tokens", { Name: "Claude" }, "Make the token", "Authorization: Bearer bf_"],
    ["settings/tokens", {}, "Revoke", "The token is revoked."],
    ["settings/users/1", {}, "Delete…", "is the only admin"],
    ["monitors/7/edit", {}, "Delete…", "The monitor is deleted."],
  ]) {
    await page.goto(`${stage.url}/${screen}`);
    await submit(page, fields, button);
    await says(page, said);
  }
  const file = async (address) => (await fetch(`${stage.url}/${address}`)).text();
  assert.match(await file("reports/csv"), /^\d+,"Checkout",[\d.]+,/m);
  assert.match(await file("settings/configuration/export"), /name: Payment gateway/);
});
