"""What other servers answer."""

import gzip
import itertools
import json
import time
import unittest

from capped import MIB, Served, capped
from stage import eventually

JSON = {"Content-Type": "application/json"}
ZEROS = gzip.compress(bytes(300 * MIB), compresslevel=1)


def flood(_):
    """Twice the memory that Belfry is allowed."""
    return 200, JSON, itertools.repeat(b" " * MIB, 512)


def bomb(_):
    return 200, {"Content-Encoding": "gzip", **JSON}, [ZEROS]


def trickle(_):
    return 200, JSON, (time.sleep(0.1) or b" " for _ in range(600))


class ToCommands(unittest.TestCase):
    def setUp(self):
        self.it = self.enterContext(capped())

    def test_a_targets_body(self):
        nested = lambda _: (200, JSON, [b"[" * MIB])
        for answer, saying in [(flood, "4 MiB"), (bomb, "4 MiB"), (nested, "JSON"), (trickle, "response_timeout")]:
            with self.subTest(saying):
                fields = ["--type", "json_query", "--set", "json_path=a", "--set", "json_expected=b", "--timeout", "2"]
                ended = self.it.run("check", self.it.listen(answer), *fields, check=False)
                self.assertEqual(ended.returncode, 1, ended.stderr)
                self.assertIn(saying, ended.stdout)

    def test_a_models_reply(self):
        for answer in [flood, bomb]:
            self.it.env["AGENT_BASE_URL"] = self.it.listen(answer)
            self.assertIn("larger than 1 MiB", self.it.run("eval", "--only", "tls_expired", check=False).stderr)

    def test_openstatuss_reply(self):
        self.it.env |= {"OPENSTATUS_API_KEY": "os_any", "WEBHOOK_SECRET": "x" * 32}
        self.it.env["OPENSTATUS_API_URL"] = self.it.listen(flood)
        responder, log = self.it.spawn(*self.it.belfry, "respond")
        eventually("the refusal", lambda: "1 MiB" in log() and "listening" in log())
        self.assertIsNone(responder.poll())

    def test_a_servers_reply_to_the_bridge(self):
        self.it.env["BELFRY_TOKEN"] = "bf_any"
        ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
        for answer in [flood, bomb]:
            self.assertIn("larger than 8 MiB", self.it.run("mcp", "--url", self.it.listen(answer), input=ping).stdout)


class ToTheServer(Served):
    def test_a_providers_reply(self):
        for id, answer in enumerate([flood, bomb], 1):
            refusal = self.it.listen(lambda body: (400, *answer(body)[1:]))
            self.it.api("POST", "/notification-channels", {"name": str(id), "kind": "webhook", "config": {"url": refusal}})
            tried = self.it.api("POST", f"/notification-channels/{id}/test")
            self.assertIn("400", tried.text)
            self.assertLess(len(tried.text), 1000)

    def test_an_identity_providers_reply(self):
        self.it.api("PATCH", "/settings", {"public_url": f"http://127.0.0.1:{self.it.port}"})
        for answer in [flood, bomb]:
            fields = {"issuer": self.it.listen(answer), "client_id": "belfry"}
            self.assertEqual(self.it.api("PATCH", "/settings/oidc", fields).status, 200)
            self.assertIn("did not answer as OpenID Connect requires", self.it.fetch("GET", "/oidc").text)
