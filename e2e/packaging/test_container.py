"""The Dockerfile and the Compose file. No image is built: their settings are put on a process."""

import json
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from installed import main_job
from shipped import BELFRY, PING, SOURCE, UNPACKED, WORK, as_user, output
from stage import Stage

DOCKERFILE = (SOURCE / "Dockerfile").read_text()


def service():
    composed = output("docker-compose", "config", "--no-env-resolution", "--format", "json")
    return json.loads(composed)["services"]["belfry"]


class Container(unittest.TestCase):
    def test_the_dockerfile_passes_its_linter(self):
        self.assertEqual(output("dockerfile-utils", "lint", "Dockerfile"), "")

    def test_what_is_not_ignored_is_the_whole_workspace_on_the_builders_rust(self):
        context = WORK / "context"
        context.mkdir()
        output("cp", "--recursive", "--parents", *re.findall("^!(.*)", Path(".dockerignore").read_text(), re.M), context)
        packages = json.loads(output("cargo", "metadata", "--no-deps", "--format-version=1", cwd=context))["packages"]
        for package in packages:
            for path in [Path(target["src_path"]) for target in package["targets"]]:
                self.assertTrue(path.exists(), path)
            for builder in [DOCKERFILE, Path(".github/workflows/release.yml").read_text()]:
                self.assertIn(f"rust:{package['rust_version']}-", builder)

    def test_the_main_job_ping_and_the_health_check_work_without_privileges(self):
        allowed_to_ping = Path("/proc/sys/net/ipv4/ping_group_range")
        self.addCleanup(allowed_to_ping.write_text, allowed_to_ping.read_text())
        allowed_to_ping.write_text(service()["sysctls"]["net.ipv4.ping_group_range"])
        user = int(re.search(r"^USER (\d+)", DOCKERFILE, re.M)[1])
        check = re.search("^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.M)[1]

        with Stage(*as_user(user), BELFRY) as stage:
            shutil.chown(stage.folder, user)
            health = {}

            def look(step):
                command = [*as_user(user), "env", f"PATH={UNPACKED}", f"PORT={stage.port}", "/bin/sh", "-c", check]
                health[step] = subprocess.run(command, cwd=stage.folder, capture_output=True).returncode

            main_job(stage, look, [PING])
        self.assertEqual((health["up"], health["stopped cleanly"]), (0, 1))
