// Moving in from another tool. With SCREENSHOTS set to a folder, it leaves a picture of each step.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { flaws } = require("../browser/stage.cjs");
const { World, follow, says, submit } = require("./world.cjs");

const world = new World();

before(async () => {
  await world.start();
  await world.addUser("ann", "admin");
});
after(() => world.stop());

const gatus = (service) => `
alerting:
  slack: { webhook-url: "${service}/\${HOOK}" }
  messagebird: { access-key: abc }
endpoints:
  - name: Shop
    group: Store
    url: ${service}/shop
    alerts: [{ type: slack }]
    conditions: ["[STATUS] == 200", "[BODY] == pat(*answer*)", "[IP] == 127.0.0.1"]
`;

test("a file is previewed, imported muted and checked", async (t) => {
  const page = await world.signIn(t, "ann");
  const look = async (step) => {
    assert.deepEqual(await flaws(page), [], step);
    const path = `${process.env.SCREENSHOTS}/import-${step}.png`;
    if (process.env.SCREENSHOTS) await page.screenshot({ path, fullPage: true });
  };
  const choose = (text) =>
    page.getByLabel("File").setInputFiles({ name: "a.yaml", mimeType: "", buffer: Buffer.from(text) });

  await follow(page, "import from another tool");
  await choose("services: {}");
  await submit(page, {}, "Show what comes over");
  await says(page, "The file is not Uptime Kuma's");
  await look("refused");
  await submit(page, {}, "Start again");

  await choose(gatus(world.service));
  await page.getByLabel("Alerts", { exact: true }).selectOption("7");
  await page.getByText("Variables and overwriting").click();
  await look("form");
  await submit(page, { Variables: "HOOK=s3cret-hook" }, "Show what comes over");
  await says(page, "Belfry has no equal of its condition 3");
  await look("preview");
  assert.deepEqual((await world.api("GET", "/monitors")).data, []);

  await submit(page, {}, "Import");
  await says(page, "Imported from Gatus");
  assert.doesNotMatch(await page.content(), /s3cret/);
  await follow(page, "See the monitors");
  await says(page, "All alerts are muted");
  await says(page, "2 up");
});
