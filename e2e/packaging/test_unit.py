"""The systemd unit. Its limits are read from it, and then put on the process by other means."""

import os
import re
import shutil
import unittest
from pathlib import Path

from installed import main_job
from shipped import BELFRY, PING, UNPACKED, WORK, as_user, output
from stage import Stage

UNIT = UNPACKED / "belfry.service"
NOBODY = 65534


def setting(name):
    return " ".join(re.findall(f"^{name}=(.*)", UNIT.read_text(), re.M)).split()


def calls_in(name):
    if not name.startswith("@"):
        return {name}
    members = re.findall(r"^ +([@\w-]+)$", output("systemd-analyze", "syscall-filter", name), re.M)
    return set().union(*map(calls_in, members))


class Unit(unittest.TestCase):
    def test_systemd_finds_no_fault_and_little_exposure(self):
        here = WORK / UNIT.name
        here.write_text(UNIT.read_text().replace("/usr/local/bin/belfry", str(BELFRY)))
        self.assertEqual(output("sh", "-c", f"systemd-analyze verify {here} 2>&1"), "")
        output("systemd-analyze", "security", "--offline=true", "--threshold=20", UNIT)

    def test_ping_needs_the_capability(self):
        with Stage(*as_user(NOBODY), BELFRY) as stage:
            shutil.chown(stage.folder, NOBODY)
            self.assertIn("CAP_NET_RAW", stage.run("check", "--type", "ping", "127.0.0.1", check=False).stdout)

    def test_the_main_job_and_ping_stay_within_its_limits(self):
        capabilities = [it.removeprefix("CAP_").lower() for it in setting("AmbientCapabilities")]
        traces = Path(self.enterContext(Stage()).folder)
        tracing = ["strace", "--daemonize", "--follow-forks", "--output-separately", f"--output={traces}/of"]
        with Stage(*as_user(NOBODY, *capabilities), *tracing, BELFRY, DATA_DIR="state") as stage:
            stage.folder.chmod(0o755)
            os.mkdir(stage.folder / "state")
            for folder in [traces, stage.folder / "state"]:
                shutil.chown(folder, NOBODY)
            main_job(stage, more_monitors=[PING])
        trace = "".join(path.read_text() for path in traces.iterdir())

        allowed = set()
        for name in setting("SystemCallFilter"):
            allowed = allowed - calls_in(name[1:]) if name.startswith("~") else allowed | calls_in(name)
        self.assertIn("SOCK_RAW", trace)
        self.assertEqual(set(re.findall(r"^(\w+)\(", trace, re.M)) - allowed, set())
        self.assertLessEqual(set(re.findall(r"^socket\((\w+)", trace, re.M)), set(setting("RestrictAddressFamilies")))
        self.assertNotRegex(trace, r"PROT_WRITE\|PROT_EXEC|mprotect\(.*PROT_EXEC")
