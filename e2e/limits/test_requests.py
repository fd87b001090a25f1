"""What arrives at the port."""

import itertools
import json
import re
import socket

from capped import DESCRIPTORS, KIB, MIB, Served
from stage import eventually

OWN_FORM = {"Sec-Fetch-Site": "same-origin"}


class Requests(Served):
    def session_at(self, link, name):
        reply = self.it.fetch("POST", link, f"username={name}&password=correct+horse", OWN_FORM)
        return {"Cookie": reply.headers["Set-Cookie"].split(";")[0], **OWN_FORM}

    def admin(self):
        return self.session_at(eventually("a link", lambda: re.search(r"/setup\S+", self.it.log()))[0], "ann")

    def inbound(self):
        source = self.it.api("POST", "/alert-sources", {"name": "Prometheus", "kind": "alertmanager"})
        return source.json["url"]

    def test_a_body_is_read_up_to_its_limit_and_no_further(self):
        admin, bearer = self.admin(), self.it.bearer
        invited = self.it.api("POST", "/invitations", {"invitee": "Bob", "role": "editor"}).json
        editor = self.session_at(invited["path"], "bob")
        probe = {"Authorization": "Bearer " + self.it.api("POST", "/locations", {"name": "fra"}).json["token"]}
        for path, headers, largest in [
            ("/sign-in", OWN_FORM, 16 * KIB),
            ("/status/acme/subscribe", {}, 256 * KIB),
            ("/mcp", bearer, 256 * KIB),
            ("/openstatus/mcp", {"X-OpenStatus-Key": self.it.token}, 256 * KIB),
            ("/api/v1/monitors", bearer, 2 * MIB),
            ("/monitors/new", editor, 2 * MIB),
            (self.inbound(), {}, 4 * MIB),
            ("/api/probe/results", probe, 4 * MIB),
        ]:
            with self.subTest(path):
                post = lambda body: self.it.fetch("POST", path, body, headers).status
                self.assertNotEqual(post(b"x" * largest), 413)
                self.assertEqual(post(b"x" * (largest + 1)), 413)
                self.assertEqual(post(itertools.repeat(b"x" * MIB, 512)), 413, "with no length given")
        for path, headers, largest in [
            ("/api/v1/config", bearer, 32 * MIB),
            ("/settings/configuration", admin, 96 * MIB),
        ]:
            with self.subTest(path):
                self.assertNotEqual(self.it.fetch("POST", path, b"x" * 3 * MIB, headers).status, 413)
                promised = {"Content-Length": largest + 1, **headers}
                self.assertEqual(self.it.fetch("POST", path, None, promised).status, 413)

    def test_an_rpc_is_bounded_in_size_and_depth(self):
        path = "/openstatus/rpc/openstatus.health.v1.HealthService/Check"
        post = lambda kind, body: self.it.fetch("POST", path, body, {"Content-Type": f"application/{kind}"})
        self.assertEqual(post("proto", b"").status, 200)
        self.assertIn("256 KiB", post("proto", itertools.repeat(b"x" * MIB, 512)).text)
        self.assertRefused(post("proto", b"\x7b" * 256 * KIB), "recursion limit")
        self.assertRefused(post("json", '{"a":' + "[" * 100_000), "invalid_argument")

    def test_a_head_is_bounded(self):
        status = lambda path, headers: self.it.fetch("GET", path, None, headers).status
        self.assertEqual(status("/healthz", {"Cookie": "x" * 60 * KIB}), 200)
        self.assertEqual(status("/healthz", {"Cookie": "x" * 130 * KIB}), 431)
        self.assertEqual(status("/healthz", {f"X-{n}": "" for n in range(101)}), 431)
        self.assertIn(status("/healthz?" + "x" * 130 * KIB, {}), [414, 431])

    def test_stalled_connections_keep_out_neither_a_push_nor_a_check(self):
        for _, said in zip(range(2 * DESCRIPTORS), itertools.cycle([b"", b"GET / HTTP/1.1\r\n"])):
            self.enterContext(socket.create_connection(("127.0.0.1", self.it.port), 5)).sendall(said)
        token = self.it.api("GET", "/monitors/1").json["push_token"]
        self.assertEqual(self.it.fetch("GET", f"/api/push/{token}").status, 200)
        self.it.api("POST", "/monitors", {"name": "Shop", "target": self.it.listen(lambda _: (200, {}, []))})
        eventually("a check", lambda: self.it.api("GET", "/monitors/2").json["status"] == "up")

    def test_deep_json_is_refused(self):
        deep = '{"a":' + "[" * 100_000
        for path in ["/api/v1/monitors", "/mcp"]:
            self.assertIn("recursion limit", self.it.fetch("POST", path, deep, self.it.bearer).text)
        self.assertRefused(self.it.fetch("POST", self.inbound(), deep), "not a webhook")

    def test_a_storm_of_alerts_is_taken_up_to_its_limit(self):
        url = self.inbound()
        alerts = [{"status": "firing", "labels": {"alertname": str(n)}} for n in range(10_001)]
        self.assertRefused(self.it.fetch("POST", url, json.dumps({"alerts": alerts})), "10000")
        self.assertEqual(self.it.fetch("POST", url, json.dumps({"alerts": alerts[1:]})).json["unmatched"], 10_000)

    def test_a_list_that_fills_the_body_is_refused_briefly(self):
        many = list(range(10, 250_000))
        job = {"name": "Other", "monitor_type": "push"}
        for method, route, fields in [
            ("POST", "/monitors", {**job, "depends_on": many}),
            ("POST", "/monitors", {**job, "notifications": many}),
            ("POST", "/monitors", {**job, "tags": [f"{n:x}" for n in many]}),
            ("POST", "/monitors/bulk", {"ids": many, "set": {"retries": 1}}),
            ("POST", "/monitors/bulk", {"ids": [1], "set": {"tags": {"add": [f"{n:x}" for n in many]}}}),
            ("POST", "/maintenance", {"title": "Work", "monitor_ids": many}),
            ("POST", "/status-pages/1/incidents", {"title": "Down", "components": many}),
            ("PATCH", "/status-pages/1", {"sections": [{"monitors": many}]}),
            ("PATCH", "/settings", {"trusted_proxies": ["::1"] * 250_000}),
        ]:
            with self.subTest(route, fields=list(fields)):
                self.assertRefused(self.it.api(method, route, fields), "validation_failed")

    def test_an_expression_that_would_be_costly_is_refused(self):
        for assertion, saying in [
            ({"source": "body", "operator": "matches", "expected": r"((\w{99}){99}){99}"}, "regular expression"),
            ({"source": "body", "operator": "matches", "expected": "(" * 1000 + ")" * 1000}, "regular expression"),
            ({"source": "json", "operator": "exists", "property": "$" + "[?@" * 40 + "]" * 40}, "no more than 2"),
            ({"source": "json", "operator": "exists", "property": "$..*..*..*"}, ".."),
        ]:
            monitor = {"name": "Shop", "target": "http://127.0.0.1:1", "assertions": [assertion]}
            self.assertRefused(self.it.api("POST", "/monitors", monitor), saying)
        for cron in ["0 0 30 2 *", "1," * 200 + "1 * * * *"]:
            self.assertRefused(self.it.api("POST", "/monitors", {"name": "C", "monitor_type": "push", "cron": cron}), "cron")

    def test_the_worst_markdown_makes_a_page_of_modest_size(self):
        post = lambda body: self.it.api("POST", "/status-pages/1/incidents", {"title": "Down", "body": body})
        self.assertRefused(post("x" * 20_001), "20000")
        for body in [">" * 20_000, "- " * 9999 + "x", "[" * 20_000, "*a " * 6666, "[a] " * 2400 + "\n\n[a]: http://" + "x" * 10_000]:
            self.assertEqual(post(body).status, 201)
        for path in ["", "/feed.xml"]:
            page = self.it.fetch("GET", f"/status/acme{path}")
            self.assertEqual(page.status, 200)
            self.assertLess(len(page.text), 4 * MIB)
