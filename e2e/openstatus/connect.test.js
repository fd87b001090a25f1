// Every method, through Connect's own clients. The first two transports are set up as the two
// generations of OpenStatus's Node SDK set theirs up.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fromJson, toJson } from "@bufbuild/protobuf";
import { Code, createClient } from "@connectrpc/connect";
import * as node from "@connectrpc/connect-node";
import * as web from "@connectrpc/connect-web";
import { eventually, registry, start } from "./world.js";

const transports = {
  "binary over h2c": (options) => node.createConnectTransport({ ...options, httpVersion: "2", idleConnectionTimeoutMs: 100 }),
  "JSON over fetch": (options) => web.createConnectTransport(options),
  "JSON over h2c, with GET": (options) =>
    node.createConnectTransport({ ...options, httpVersion: "2", idleConnectionTimeoutMs: 100, useBinaryFormat: false, useHttpGet: true }),
  "binary over HTTP/1.1, with GET": (options) => node.createConnectTransport({ ...options, httpVersion: "1.1", useHttpGet: true }),
};
const methods = [...registry("ours.binpb")].flatMap((it) => (it.kind === "service" ? it.methods : []));
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
const has = assert.partialDeepStrictEqual;

const { url, keys, target, rest } = await start((target) => ({
  settings: { public_url: "https://ops.example.com" },
  locations: [{ name: "ams" }, { name: "office" }],
  notification_channels: [{ name: "Mail", kind: "email", active: false, config: { host: "127.0.0.1", port: Number(new URL(target).port), from: "a@example.com", to: "a@example.com" } }],
}));

for (const [index, [name, connect]] of Object.entries(transports).entries()) {
  describe(name, () => {
    const transport = connect({ baseUrl: `${url}/rpc` });
    const visited = new Set();
    async function call(name, request = {}, key = keys.write) {
      const method = methods.find((it) => it.name === name);
      const send = createClient(method.parent, transport)[method.localName];
      const reply = toJson(method.output, await send(fromJson(method.input, request), { headers: { "x-openstatus-key": key } }));
      assert.doesNotMatch(JSON.stringify(reply), /PLANTED/);
      visited.add(name);
      return reply;
    }
    const refused = (name, request, message, code = Code.InvalidArgument, key) => assert.rejects(call(name, request, key), { code, message });
    const slug = `page-${index}`;
    let shop, pageId, shown, support;

    test("health needs no key, and the rest a key that may do it", async () => {
      assert.deepEqual(await call("Check", {}, ""), { status: "SERVING_STATUS_SERVING" });
      await refused("ListMonitors", {}, /token/, Code.Unauthenticated, "os_wrong");
      for (const { name } of methods.filter((it) => !it.idempotency && !/^(Trigger|Subscribe)/.test(it.name))) {
        await refused(name, {}, /editor role/, Code.PermissionDenied, keys.read);
      }
    });

    test("an HTTP monitor can be read and written back, and keeps its secrets", async () => {
      const wanted = {
        name: `Shop ${index}`, periodicity: "PERIODICITY_30S", method: "HTTP_METHOD_POST", active: true, followRedirects: false,
        degradedAt: "20000", description: "Sells",
        statusCodeAssertions: [{ target: "200", comparator: "NUMBER_COMPARATOR_EQUAL" }],
        bodyAssertions: [{ target: "Hello", comparator: "STRING_COMPARATOR_CONTAINS" }],
        headerAssertions: [{ key: "content-type", target: "text/plain", comparator: "STRING_COMPARATOR_EQUAL" }],
      };
      const secrets = { url: `${target}/200?key=PLANTED1`, body: "PLANTED2", headers: [{ key: "x-key", value: "PLANTED3" }] };
      const { monitor } = await call("CreateHTTPMonitor", { monitor: { ...wanted, ...secrets } });
      has(monitor, { ...wanted, timeout: "30000", retry: "3", url: `${target}/200?key=••••••` });
      shop = monitor.id;

      const own = await rest(`GET /monitors/${shop}`);
      const hidden = { source: "body", operator: "matches", expected: "^H" };
      await rest(`PATCH /monitors/${shop}`, { assertions: [...own.assertions, hidden] });
      const { status, ...settings } = monitor;
      has((await call("UpdateHTTPMonitor", { id: shop, monitor: { ...monitor, name: "Shop" } })).monitor, { ...settings, name: "Shop" });
      has((await rest(`GET /monitors/${shop}`)).assertions, [hidden]);
      has(await call("GetMonitor", { id: shop }), { monitor: { http: { id: shop } } });
    });

    test("its checks can be read", async () => {
      assert.deepEqual(await call("TriggerMonitor", { id: shop }), { success: true });
      assert.deepEqual(await call("GetMonitorStatus", { id: shop }), { id: shop, regions: [{ status: "MONITOR_STATUS_ACTIVE" }] });
      const { logs, pagination } = await call("ListMonitorHTTPResponseLogs", { id: shop, limit: 1 });
      has(logs, [{ statusCode: 200, monitorId: shop, requestStatus: "HTTP_RESPONSE_LOG_REQUEST_STATUS_SUCCESS", timing: {} }]);
      assert.equal(pagination.limit, 1);
      assert.equal((await call("ListMonitorHTTPResponseLogs", { id: shop, toTimestamp: "1" })).logs, undefined);
      has(await call("GetMonitorHTTPResponseLog", { id: shop, logId: logs[0].id }), { log: { log: logs[0] } });
      const summary = () => call("GetMonitorSummary", { id: shop, timeRange: "TIME_RANGE_7D" });
      await eventually(async () => (await summary()).totalSuccessful);
      has(await summary(), { id: shop, timeRange: "TIME_RANGE_7D" });
    });

    test("TCP and DNS monitors start paused, and regions are locations", async () => {
      const office = `${(await rest("GET /locations")).data.find((it) => it.name === "office").id}`;
      const port = { name: "Port", uri: new URL(target).host, periodicity: "PERIODICITY_5M", regions: ["REGION_FLY_AMS"] };
      const { id } = (await call("CreateTCPMonitor", { monitor: port })).monitor;
      const changed = await call("UpdateTCPMonitor", { id, monitor: { privateLocationIds: [office] } });
      has(changed.monitor, { ...port, active: false, timeout: "45000", privateLocationIds: [office] });
      assert.deepEqual((await rest(`GET /monitors/${id}`)).locations, ["ams", "office"]);

      const recordAssertions = [{ record: "A", comparator: "RECORD_COMPARATOR_EQUAL", target: "192.0.2.1" }];
      const dns = (await call("CreateDNSMonitor", { monitor: { name: "Name", uri: "example.test", periodicity: "PERIODICITY_1H" } })).monitor;
      has((await call("UpdateDNSMonitor", { id: dns.id, monitor: { recordAssertions } })).monitor, { recordAssertions });
      const listed = await call("ListMonitors", { limit: 2 });
      assert.deepEqual([listed.httpMonitors, listed.tcpMonitors[0].id, listed.dnsMonitors[0].id], [undefined, id, dns.id]);

      await refused("UpdateHTTPMonitor", { id }, /of type tcp/);
      await refused("TriggerMonitor", { id }, /paused/, Code.FailedPrecondition);
      await refused("CreateTCPMonitor", { monitor: { ...port, regions: ["REGION_FLY_SYD"] } }, /regions: .* named syd/);
      await refused("CreateTCPMonitor", { monitor: { ...port, public: true } }, /public: has no meaning/);
      await refused("CreateTCPMonitor", { monitor: { ...port, uri: "127.0.0.1" } }, /uri: /);
      const negated = [{ ...recordAssertions[0], comparator: "RECORD_COMPARATOR_NOT_EQUAL" }];
      await refused("UpdateDNSMonitor", { id: dns.id, monitor: { recordAssertions: negated } }, /any other with EQUAL/);
      const partly = [{ record: "CNAME", target: "shop", comparator: "RECORD_COMPARATOR_CONTAINS" }];
      await refused("UpdateDNSMonitor", { id: dns.id, monitor: { recordAssertions: partly } }, /any other with EQUAL/);
      for (const gone of [id, dns.id]) await call("DeleteMonitor", { id: gone });
      await refused("GetMonitor", { id }, /no monitor/, Code.NotFound);
    });

    test("a page is published at once, and keeps its password to itself", async () => {
      const wanted = { title: "Acme", slug, theme: "PAGE_THEME_DARK", defaultLocale: "LOCALE_DE", accessType: "PAGE_ACCESS_TYPE_PASSWORD_PROTECTED" };
      const { statusPage } = await call("CreateStatusPage", { ...wanted, password: "PLANTED4" });
      has(statusPage, { ...wanted, published: true });
      pageId = statusPage.id;
      const open = { accessType: "PAGE_ACCESS_TYPE_PUBLIC", theme: "PAGE_THEME_SYSTEM" };
      await call("UpdateStatusPage", { id: pageId, ...open });
      has(await call("GetStatusPage", { id: pageId }), { statusPage: { title: "Acme", ...open } });
      has(await call("ListStatusPages"), { statusPages: [{ id: pageId, slug }], totalSize: 1 });
      await refused("UpdateStatusPage", { id: pageId, accessType: "PAGE_ACCESS_TYPE_IP_RESTRICTED" }, /accessType: has no meaning/);
      await refused("UpdateStatusPage", { id: pageId, accessType: wanted.accessType }, /password: is required/);
    });

    test("components move between groups, which keep their ids", async () => {
      const groupId = (await call("CreateComponentGroup", { pageId, name: "Core" })).group.id;
      shown = (await call("AddMonitorComponent", { pageId, monitorId: shop, groupId })).component.id;
      const first = await call("AddStaticComponent", { pageId, name: "Support", groupId, order: 0 });
      support = first.component.id;
      has(await call("UpdateComponentGroup", { id: groupId, name: "Main" }), { group: { id: groupId, name: "Main" } });
      const expected = { name: "Shop", type: "PAGE_COMPONENT_TYPE_MONITOR", monitorId: shop, groupId, groupOrder: 1 };
      has(await call("GetPageComponent", { id: shown }), { component: expected });
      await refused("CreateComponentGroup", { pageId, name: "Main" }, /name: /);

      assert.equal((await call("UpdateComponent", { id: support, groupId: "" })).component.groupId, undefined);
      await call("DeleteComponentGroup", { id: groupId });
      await call("RemoveComponent", { id: (await call("AddStaticComponent", { pageId, name: "Brief" })).component.id });
      const { components, groups } = await call("GetStatusPageContent", { slug });
      assert.deepEqual([components.map((it) => [it.id, it.groupId]), groups], [[[shown, undefined], [support, undefined]], undefined]);
    });

    test("a report colours the page until it is resolved", async () => {
      const impact = (name) => [{ pageComponentId: support, impact: `PAGE_COMPONENT_IMPACT_${name}` }];
      const opening = { status: "STATUS_REPORT_STATUS_IDENTIFIED", message: "Found.", date: inHours(-2), componentImpacts: impact("MAJOR_OUTAGE") };
      await refused("CreateStatusReport", { ...opening, title: "T", pageId, notify: true }, /notify/, Code.PermissionDenied, keys.quiet);
      const { statusReport } = await call("CreateStatusReport", { ...opening, title: "Phones", pageId, notify: true });
      has(statusReport, { status: opening.status, createdAt: opening.date, pageComponentIds: [support], updates: [opening] });
      assert.equal(statusReport.updates.length, 1);
      const { id } = statusReport;
      has(await call("GetStatusPageOverview", { id: pageId }), {
        overallStatus: "OVERALL_STATUS_MAJOR_OUTAGE", statusReports: [statusReport], configuration: { days: 90 },
        componentStatuses: [{ componentId: shown, status: "OVERALL_STATUS_OPERATIONAL" }],
      });
      has(await call("UpdateStatusReport", { id, title: "Calls", pageComponentIds: [shown] }), { statusReport: { title: "Calls", pageComponentIds: [support] } });
      has(await call("ListStatusReports", { statuses: [opening.status] }), { statusReports: [{ id }], totalSize: 1 });

      const ending = { statusReportId: id, status: "STATUS_REPORT_STATUS_RESOLVED", message: "Fixed." };
      await refused("AddStatusReportUpdate", { ...ending, date: inHours(-3) }, /date: must not be before/);
      await refused("AddStatusReportUpdate", { ...ending, date: inHours(1) }, /date: must not be in the future/);
      await call("AddStatusReportUpdate", { ...ending, date: inHours(-1) });
      has((await call("GetStatusReport", { id })).statusReport.updates[0], { message: "Fixed.", componentImpacts: impact("OPERATIONAL") });
      assert.deepEqual(await call("ListStatusReports", { statuses: [opening.status] }), {});
      assert.equal((await call("GetOverallStatus", { slug })).overallStatus, "OVERALL_STATUS_OPERATIONAL");

      const { components } = await call("GetPageComponentDailySummary", { slug, days: 3 });
      has(components[1], { componentId: support, events: [{ id, type: "COMPONENT_EVENT_TYPE_REPORT", status: "COMPONENT_EVENT_STATUS_DOWN" }] });
      assert.deepEqual([components[0].buckets.length, components[0].buckets[0].status], [3, "COMPONENT_DAY_STATUS_EMPTY"]);
      await call("DeleteStatusReport", { id });
    });

    test("a maintenance covers its components' monitors", async () => {
      const wanted = { title: "Upgrade", message: "Soon.", from: inHours(1), to: inHours(2), pageId, pageComponentIds: [shown] };
      await refused("CreateMaintenance", { ...wanted, pageComponentIds: [support] }, /has no monitor/);
      await refused("CreateMaintenance", { ...wanted, to: inHours(0) }, /to: /);
      const { maintenance } = await call("CreateMaintenance", wanted);
      has(maintenance, wanted);
      const { id } = maintenance;
      assert.deepEqual((await rest(`GET /maintenance/${id}`)).monitor_ids, [Number(shop)]);
      await call("UpdateMaintenance", { id, message: "Later.", updatePageComponentIds: true });
      const changed = (await call("GetMaintenance", { id })).maintenance;
      assert.deepEqual([changed.message, changed.from, changed.pageComponentIds], ["Later.", wanted.from, undefined]);
      assert.deepEqual(await call("ListMaintenances", { pageId }), { maintenances: [changed], totalSize: 1 });
      await call("DeleteMaintenance", { id });
    });

    test("a subscriber must confirm, and mailing one takes the permission to notify", async () => {
      const person = { pageId, email: "ann@example.com" };
      await refused("SubscribeToPage", person, /takes no subscribers/, Code.FailedPrecondition);
      await rest(`PUT /status-pages/${pageId}/subscription`, { enabled: true, channel_id: 1 });
      await refused("SubscribeToPage", person, /notify/, Code.PermissionDenied, keys.quiet);
      const { subscriber } = await call("SubscribeToPage", person);
      assert.deepEqual([subscriber.email, subscriber.acceptedAt], [person.email, undefined]);
      assert.deepEqual(await call("ListSubscribers", { pageId }), { subscribers: [subscriber], totalSize: 1 });
      await refused("ListSubscribers", { pageId }, /editor role/, Code.PermissionDenied, keys.read);
      await call("UnsubscribeFromPage", { pageId, email: "Ann@example.com" });
      assert.deepEqual(await call("ListSubscribers", { pageId }), {});
    });

    test("no method is left out", async () => {
      await call("DeleteStatusPage", { id: pageId });
      await call("DeleteMonitor", { id: shop });
      assert.deepEqual(methods.map((it) => it.name).filter((name) => !visited.has(name)), []);
    });
  });
}
