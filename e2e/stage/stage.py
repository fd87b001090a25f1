"""What a test of the built program stands on, all on loopback: a folder, servers and processes."""

import contextlib
import http.client
import http.server
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

PATIENCE = 30


def eventually(what, ask):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if answer := ask():
            return answer
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting for {what}")


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def fetch(port, method, path, body=None, headers=None):
    """A server may refuse a request and hang up before all of it is sent."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE)) as connection:
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read().decode())


class Stage(contextlib.ExitStack):
    """`belfry` is the program, after any others that wrap it."""

    def __init__(self, *belfry, **variables):
        super().__init__()
        self.belfry = belfry
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="belfry-")))
        self.env = {"PATH": os.environ["PATH"], "HOST": "127.0.0.1", "PORT": "0", **variables}

    def run(self, *args, check=True, **options):
        """Runs a command of Belfry's to its end."""
        options = {"cwd": self.folder, "env": self.env, "timeout": PATIENCE, **options}
        ended = subprocess.run([*self.belfry, *args], capture_output=True, text=True, **options)
        assert ended.returncode == 0 or not check, ended.stderr
        return ended

    def spawn(self, *command):
        """Returns the process, and a function that gives its log so far."""
        log = self.enter_context(tempfile.NamedTemporaryFile(dir=self.folder))
        process = subprocess.Popen(command, cwd=self.folder, env=self.env, stderr=log)
        self.callback(process.wait, PATIENCE)
        self.callback(process.terminate)
        return process, Path(log.name).read_text

    def serve(self, **document):
        """Starts the server with this configuration, and waits until it listens."""
        (self.folder / "belfry.json").write_text(json.dumps({"version": 1, **document}))
        self.token = self.run("token", "create", "--scope", "write").stdout.strip()
        self.bearer = {"Authorization": f"Bearer {self.token}"}
        self.server, self.log = self.spawn(*self.belfry, "serve", "--config", "belfry.json")

        def listening():
            assert self.server.poll() is None, self.log()
            return re.search(r"listening url=\S+:(\d+)\n", self.log())

        self.port = int(eventually("the server", listening)[1])

    def fetch(self, method, path, body=None, headers=None):
        return fetch(self.port, method, path, body, headers)

    def api(self, method, route, fields=None):
        body = None if fields is None else json.dumps(fields, separators=(",", ":"))
        return self.fetch(method, f"/api/v1{route}", body, self.bearer)

    def listen(self, answer):
        """Serves HTTP. `answer` takes the body, and gives a status, headers and chunks."""

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, chunks = answer(self.rfile.read(int(self.headers["Content-Length"] or 0)))
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.writelines(chunks)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        server = self.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"
