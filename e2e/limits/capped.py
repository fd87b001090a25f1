"""A process that takes more than it is allowed is ended by the system, which fails its test."""

import os
import unittest

from stage import Stage

KIB, MIB = 1 << 10, 1 << 20
DESCRIPTORS = 256


def capped(memory=256 * MIB):
    """Every thread's stack counts as memory, so the number of threads must not follow the cores."""
    caps = [f"--data={memory}", f"--nofile={DESCRIPTORS}", "--cpu=60", "--core=0"]
    return Stage("prlimit", *caps, os.path.abspath(os.environ["BELFRY"]), TOKIO_WORKER_THREADS="2")


class Served(unittest.TestCase):
    """Each test has a server, which must be well afterwards."""

    def setUp(self):
        self.it = self.enterContext(capped())
        self.it.serve(
            monitors=[{"name": "Job", "monitor_type": "push", "interval_seconds": 3600}],
            status_pages=[
                {"slug": "acme", "title": "Acme", "published": True, "sections": [{"monitors": ["Job"]}]}
            ],
        )

    def tearDown(self):
        self.assertIsNone(self.it.server.poll(), self.it.log())
        self.assertEqual(self.it.fetch("GET", "/healthz").status, 200)
        self.assertNotIn("panicked", self.it.log())

    def assertRefused(self, reply, saying):
        self.assertIn(reply.status, [400, 422], reply.text[:300])
        self.assertTrue(saying in reply.text and len(reply.text) < 64 * KIB, reply.text[:300])
