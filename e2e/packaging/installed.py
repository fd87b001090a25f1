"""What someone does with a Belfry that they have just installed."""

import json
import subprocess
from pathlib import Path

from stage import PATIENCE, eventually


def unpack(archive, folder):
    subprocess.run(["sha256sum", "--check", "--quiet", f"{archive.name}.sha256"], cwd=archive.parent, check=True)
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
    return Path(folder, archive.name.removesuffix(".tar.gz"))


def main_job(stage, say=lambda _: None, more_monitors=()):
    """A service fails and recovers. Each time one alert comes, and the status page says so."""
    status, alerts = 200, []
    shop = stage.listen(lambda _: (status, {}, []))
    hook = stage.listen(lambda body: alerts.append(json.loads(body)) or (200, {}, []))
    checkout = {"name": "Checkout", "target": shop, "interval_seconds": 1, "retries": 0, "notifications": ["Ops"]}
    page = {"slug": "acme", "title": "Acme", "published": True, "responder": "publish"}
    stage.serve(
        notification_channels=[{"name": "Ops", "kind": "webhook", "config": {"url": hook}}],
        monitors=[checkout, *more_monitors],
        status_pages=[{**page, "sections": [{"name": "Services", "monitors": ["Checkout"]}]}],
    )

    def incidents():
        return stage.fetch("GET", "/status/acme/api/v2/incidents.json").json["incidents"]

    eventually("the monitors", lambda: {it["status"] for it in stage.api("GET", "/monitors").json["data"]} == {"up"})
    assert "Belfry" in stage.fetch("GET", "/sign-in").text
    say("up")

    status = 503
    say("alert: " + eventually("the alert", lambda: alerts)[0]["summary"])
    (incident,) = eventually("the incident", incidents)
    assert "Checkout" in incident["name"] and incident["name"] in stage.fetch("GET", "/status/acme").text
    say("published: " + incident["name"])

    status = 200
    say("alert: " + eventually("the recovery", lambda: alerts[1:])[0]["summary"])
    eventually("the incident's end", lambda: [it["status"] for it in incidents()] == ["resolved"])
    assert [(it["event"], it["monitor"]) for it in alerts] == [("down", "Checkout"), ("up", "Checkout")], alerts
    say("resolved")

    stage.server.terminate()
    assert stage.server.wait(PATIENCE) == 0, stage.log()
    say("stopped cleanly")
