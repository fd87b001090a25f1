"""The archive of the binary under test, made once and unpacked where any user can read it."""

import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from installed import unpack


def output(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


SOURCE = Path.cwd()
WORK = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, WORK)
WORK.chmod(0o755)

_packing = {"cwd": WORK, "env": {**os.environ, "CARGO_TARGET_DIR": "built"}}
ARCHIVE = Path(output(SOURCE / "packaging/archive", SOURCE / os.environ["BELFRY"], **_packing).strip())
UNPACKED = unpack(ARCHIVE, WORK)
BELFRY = UNPACKED / "belfry"

PING = {"name": "Ping", "monitor_type": "ping", "target": "127.0.0.1"}


def as_user(id, *capabilities):
    """What goes before a command, for it to run as this user and with only these capabilities."""
    only = ",".join(["-all", *(f"+{it}" for it in capabilities)])
    sets = [f"--{name}={only}" for name in ["inh-caps", "ambient-caps", "bounding-set"]]
    return ["setpriv", f"--reuid={id}", f"--regid={id}", "--clear-groups", "--no-new-privs", *sets]
