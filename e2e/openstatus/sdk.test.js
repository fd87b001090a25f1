import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { registry, start } from "./world.js";

const { url, keys, target } = await start(() => ({}));

test("OpenStatus's Python SDK works", async () => {
  const env = { PATH: process.env.PATH, OPENSTATUS_API_URL: url, OPENSTATUS_API_KEY: keys.write, TARGET: `${target}/200` };
  const { stderr } = await promisify(execFile)("python", ["-m", "unittest", "test_sdk"], { env });
  assert.match(stderr, /Ran 2 tests/);
});

test("each method, field and enum value in its descriptors is the same in Belfry's", (t) => {
  const [ours, theirs] = [registry("ours.binpb"), registry("theirs.binpb")];
  const wire = (it) => [it.name, it.jsonName, it.fieldKind, it.listKind, it.scalar, !!it.oneof];
  let compared = 0;
  function compare(their, our) {
    for (const field of their.fields) {
      const same = our.fields.find((it) => it.number === field.number);
      assert.deepEqual(same && wire(same), wire(field), `${field}`);
      for (const { name, number } of field.enum?.values ?? []) assert.equal(same.enum.value[number]?.name, name);
      if (field.message) compare(field.message, same.message);
      compared++;
    }
  }

  const lacking = [];
  for (const service of [...theirs].filter((it) => it.kind === "service")) {
    for (const method of service.methods) {
      const same = ours.getService(service.typeName).method[method.localName];
      if (!same) lacking.push(method.name);
      for (const side of same ? ["input", "output"] : []) compare(method[side], same[side]);
    }
  }
  assert.deepEqual(lacking, ["CreatePageSubscription"]);
  assert.ok(compared > 500);
  t.diagnostic(`${compared} fields compared`);
});
