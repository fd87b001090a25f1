"""What a command reads from a file or from its standard input."""

import json
import subprocess
import unittest

from capped import KIB, MIB, capped


class Files(unittest.TestCase):
    def setUp(self):
        self.it = self.enterContext(capped())

    def refusal(self, *args):
        ended = self.it.run(*args, check=False)
        self.assertIn(ended.returncode, [1, 2], ended.stderr[:300])
        self.assertLess(len(ended.stderr), 64 * KIB)
        return ended.stderr

    def test_a_file_without_an_end(self):
        self.assertIn("32 MiB", self.refusal("config", "check", "/dev/zero"))
        self.assertIn("32 MiB", self.refusal("import", "/dev/zero"))
        self.assertIn("backup", self.refusal("restore", "--check", "/dev/zero"))
        self.assertIn("1 MiB", self.refusal("check", "http://127.0.0.1:1", "--set", "http_body=@/dev/zero"))
        (self.it.folder / ".env").symlink_to("/dev/zero")
        self.assertIn("1 MiB", self.refusal("token", "list"))

    def test_a_document_that_would_grow_when_read(self):
        levels = "".join(f"x-{n}: &a{n} [{f'*a{n - 1},' * 10}]\n" for n in range(1, 12))
        for name, text, saying in [
            ("nesting", "monitors: " + "[" * MIB, "line 1"),
            ("aliases of aliases", "x-0: &a0 x\n" + levels, "too large"),
            ("aliases of a long text", f"x-0: &a {'x' * MIB}\nx-1: [{'*a,' * 1000}]", "large"),
            ("many values", '{"x-0":[' + "0," * 15 * MIB + "0]}", "values"),
            ("mistakes under a long key", json.dumps({"x" * MIB: ["${"] * 1000}), "${"),
        ]:
            with self.subTest(name):
                (self.it.folder / "belfry.yaml").write_text(text)
                self.assertIn(saying, self.refusal("config", "check", "belfry.yaml"))
                self.assertIn("belfry.yaml", self.refusal("import", "--dry-run", "belfry.yaml"))

    def test_a_backup_that_promises_a_huge_row(self):
        """A zstd frame of one raw block, which holds only the row's length."""
        frame = b"\x28\xb5\x2f\xfd\x20\x04\x21\0\0" + b"\xff" * 4
        (self.it.folder / "huge").write_bytes(b"Belfry backup, layout 1\n" + frame)
        self.assertIn("impossible length", self.refusal("restore", "--check", "huge"))

    def test_the_bridge_refuses_a_long_line_and_reads_on(self):
        self.it.env["BELFRY_TOKEN"] = "bf_any"
        url = self.it.listen(lambda _: (200, {}, [b'{"jsonrpc": "2.0", "result": {}}']))
        lines = f"head -c {300 * MIB} /dev/zero; echo; echo '{json.dumps({'id': 7, 'method': 'ping'})}'"
        with subprocess.Popen(lines, shell=True, stdout=subprocess.PIPE) as writer:
            refused, answered = map(json.loads, self.it.run("mcp", "--url", url, stdin=writer.stdout).stdout.splitlines())
        self.assertEqual((refused["error"]["code"], answered["id"]), (-32600, 7))
