// Every screen of the demo, on a desktop and a phone, light and dark. With SCREENSHOTS set to a
// folder, it also leaves a picture of each there.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { BELFRY, Stage, eventually, flaws } = require("../browser/stage.cjs");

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
  settings/oidc settings/tokens settings/assistants settings/model settings/tags
  settings/configuration settings/audit sign-in monitors/99`.split(/\s+/);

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
