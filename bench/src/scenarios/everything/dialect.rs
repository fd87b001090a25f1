//! Every write of OpenStatus's dialect, in steps like the tour's.

use anyhow::{Result, anyhow, ensure};
use belfry_tour::{Caller, filled, send};
use itertools::Itertools;
use serde_json::{Value, json};

use super::timings::{Kind, Timings};
use crate::survey::{Way, dialect};

/// `target` answers a check. It removes what it makes.
pub async fn time(caller: &Caller, target: &str, timings: &mut Timings) -> Result<()> {
    let (calls, mut named) = (dialect::calls(caller).await?, json!({}));
    for step in steps(target).as_array().into_iter().flatten() {
        let (name, input) = (step[0].as_str().unwrap_or_default(), filled(&step[1], &named));
        let reply = match calls.iter().find(|call| call.name == name) {
            Some(call) => {
                let call = send(call.request(caller, &input));
                let reply = timings.time(Way::OpenStatus.to(name), Kind::Step, call).await;
                serde_json::from_str(&reply.map_err(|error| anyhow!("{name}: {error}"))?)?
            }
            None => caller.get(name, input).await,
        };
        if let Some(name) = step[2].as_str() {
            named[name] = reply;
        }
    }
    let writes = calls.iter().filter(|call| !call.is_read).map(|call| &call.name);
    let left_out = writes.filter(|name| !timings.has(&Way::OpenStatus.to(*name))).collect_vec();
    ensure!(left_out.is_empty(), "there is no step for {left_out:?}");
    Ok(())
}

fn steps(target: &str) -> Value {
    let (page, address) = ("@page/statusPage", target.split('/').nth(2));
    let monitor = |field: &str, target, active: bool| {
        let monitor = json!({ "name": "New", field: target, "periodicity": "PERIODICITY_10M", "active": active });
        json!({ "monitor": monitor })
    };
    let renamed = |id: &str| json!({ "id": id, "monitor": { "name": "Renamed" } });
    let (from, to) = ("2098-01-01T02:00:00Z", "2098-01-01T03:00:00Z");
    let mail =
        json!({ "host": "127.0.0.1", "port": 9, "from": "a@example.com", "to": "b@example.com" });
    json!([
        ["CreateHTTPMonitor", monitor("url", Some(target), true), "http"],
        ["CreateTCPMonitor", monitor("uri", address, false), "tcp"],
        ["CreateDNSMonitor", monitor("uri", Some("example.test"), false), "dns"],
        ["UpdateHTTPMonitor", renamed("@http/monitor")],
        ["UpdateTCPMonitor", renamed("@tcp/monitor")],
        ["UpdateDNSMonitor", renamed("@dns/monitor")],
        ["TriggerMonitor", { "id": "@http/monitor" }],
        ["CreateStatusPage", { "title": "New", "slug": "new" }, "page"],
        ["UpdateStatusPage", { "id": page, "title": "Renamed" }],
        ["CreateComponentGroup", { "pageId": "2", "name": "More" }, "group"],
        ["UpdateComponentGroup", { "id": "@group/group", "name": "Others" }],
        ["AddMonitorComponent", { "pageId": "2", "monitorId": "@http/monitor" }],
        ["AddStaticComponent", { "pageId": "2", "name": "Phones" }, "phones"],
        ["UpdateComponent", { "id": "@phones/component", "name": "Hotline" }],
        ["CreateStatusReport", {
            "pageId": "2", "title": "Phones", "message": "Busy.", "date": "2020-01-01T00:00:00Z",
            "status": "STATUS_REPORT_STATUS_INVESTIGATING", "pageComponentIds": ["@phones/component"],
        }, "report"],
        ["AddStatusReportUpdate", {
            "statusReportId": "@report/statusReport", "status": "STATUS_REPORT_STATUS_IDENTIFIED", "message": "Found.",
        }],
        ["UpdateStatusReport", { "id": "@report/statusReport", "title": "The hotline" }],
        ["DeleteStatusReport", { "id": "@report/statusReport" }],
        ["CreateMaintenance", { "pageId": "2", "title": "Move", "message": "Soon.", "from": from, "to": to }, "move"],
        ["UpdateMaintenance", { "id": "@move/maintenance", "title": "Big move" }],
        ["DeleteMaintenance", { "id": "@move/maintenance" }],
        ["create_status_report", { "pageId": 2, "title": "Mail", "message": "Late.", "status": "investigating" }, "late"],
        ["add_status_report_update", { "statusReportId": "@late/statusReport", "status": "identified", "message": "Found." }],
        ["update_status_report", { "statusReportId": "@late/statusReport", "title": "Late mail" }],
        ["resolve_status_report", { "statusReportId": "@late/statusReport", "message": "Mended." }],
        ["create_maintenance", { "pageId": 2, "title": "Tidy", "message": "Soon.", "from": from, "to": to }],
        ["create_channel", { "name": "Mail", "kind": "email", "config": mail, "active": false }, "mail"],
        ["set_subscription", { "id": 2, "enabled": true, "channel_id": "@mail" }],
        ["SubscribeToPage", { "pageId": "2", "email": "c@example.com" }],
        ["UnsubscribeFromPage", { "pageId": "2", "email": "c@example.com" }],
        ["set_subscription", { "id": 2, "enabled": false }],
        ["delete_channel", { "id": "@mail" }],
        ["RemoveComponent", { "id": "@phones/component" }],
        ["DeleteComponentGroup", { "id": "@group/group" }],
        ["DeleteStatusPage", { "id": page }],
        ["DeleteMonitor", { "id": "@http/monitor" }],
        ["DeleteMonitor", { "id": "@tcp/monitor" }],
        ["DeleteMonitor", { "id": "@dns/monitor" }],
    ])
}
