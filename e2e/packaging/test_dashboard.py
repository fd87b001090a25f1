"""Every query of the Grafana dashboard, put to a real Prometheus that scrapes Belfry."""

import json
import re
import socket
import ssl
import threading
import unittest
from contextlib import suppress
from urllib.parse import urlencode

from shipped import BELFRY, UNPACKED, output
from stage import Stage, eventually, fetch

DASHBOARD = json.loads((UNPACKED / "grafana-dashboard.json").read_text())
VARIABLES = {"$job": "belfry", "$monitor": ".*", "$__rate_interval": "1m"}
# Its network namespace is its own.
PROMETHEUS = 9090


def listen_with_tls(stage):
    output(*"openssl req -x509 -newkey ed25519 -nodes -subj /CN=shop -days 30 -keyout key -out cert".split(), cwd=stage.folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(stage.folder / "cert", stage.folder / "key")
    listener = stage.enter_context(context.wrap_socket(socket.create_server(("127.0.0.1", 0)), server_side=True))

    def shake_hands():
        while listener.fileno() >= 0:
            with suppress(OSError), listener.accept()[0] as stream:
                stream.recv(1)

    threading.Thread(target=shake_hands, daemon=True).start()
    return f"127.0.0.1:{listener.getsockname()[1]}"


def ask(query):
    """The labels of each series that has a number."""
    for name, value in VARIABLES.items():
        query = query.replace(name, value)
    reply = fetch(PROMETHEUS, "GET", "/api/v1/query?" + urlencode({"query": query}))
    assert reply.status == 200, f"{query}: {reply.text}"
    return [it["metric"] for it in reply.json["data"]["result"] if it["value"][1] != "NaN"]


class Dashboard(unittest.TestCase):
    def test_every_query_has_an_answer_with_the_labels_of_its_legend(self):
        stage = self.enterContext(Stage(BELFRY))
        hook = stage.listen(lambda _: (200, {}, []))
        stage.serve(
            notification_channels=[{"name": "Ops", "kind": "webhook", "config": {"url": hook}}],
            monitors=[
                {"name": "Shop", "monitor_type": "tls", "target": listen_with_tls(stage), "ignore_tls": True, "interval_seconds": 1}
            ],
        )
        job = {"job_name": "belfry", "scrape_interval": "1s", "authorization": {"credentials": stage.token}}
        job["static_configs"] = [{"targets": [f"127.0.0.1:{stage.port}"]}]
        (stage.folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=series", f"--web.listen-address=127.0.0.1:{PROMETHEUS}"]
        _, log = stage.spawn("prometheus", *flags)
        eventually("Prometheus", lambda: "ready to receive" in log())

        queries = [(it["expr"], it["legendFormat"]) for panel in DASHBOARD["panels"] for it in panel["targets"]]
        for variable in DASHBOARD["templating"]["list"][1:]:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            queries.append((series, "{{%s}}" % label))
        for query, legend in queries:
            labels = eventually(query, lambda: ask(query))[0]
            self.assertLessEqual(set(re.findall(r"{{(\w+)}}", legend)), set(labels), query)

        # One side of an `or` can answer for the other, so each name is looked for too.
        metrics = stage.fetch("GET", "/metrics", None, stage.bearer).text
        for name in re.findall(r"((?:belfry|monitor)_\w+){", str(queries)):
            self.assertRegex(metrics, f"(?m)^(# TYPE )?{name}[ {{]")
