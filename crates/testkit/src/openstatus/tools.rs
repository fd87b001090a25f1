//! What each MCP tool answers.

use belfry_domain::Time;
use serde_json::{Value, json};

use super::{Monitor, Workspace, arguments};

pub(super) fn call(
    workspace: &mut Workspace,
    tool: &str,
    arguments: &Value,
    may_write: bool,
    now: Time,
) -> Result<Value, String> {
    arguments::check(tool, arguments, may_write)?;
    match arguments["monitorId"].as_i64() {
        _ if arguments::is_write(tool) => write(workspace, tool, arguments, now),
        Some(_) if workspace.broken_tool == Some(tool) => Err("Internal error".into()),
        Some(_) if workspace.is_on_free_plan && tool.contains("_log") => {
            Err("MCP error -32600: Response logs are not enabled on this plan.".into())
        }
        Some(id) => read_monitor(id, workspace.monitor(id)?, tool, arguments),
        None => Ok(list(workspace, tool, arguments)),
    }
}

fn write(
    workspace: &mut Workspace,
    tool: &str,
    arguments: &Value,
    now: Time,
) -> Result<Value, String> {
    let id = arguments["statusReportId"].as_i64().unwrap_or_default();
    let status = arguments["status"].as_str().unwrap_or("resolved");
    let report = match tool {
        "create_status_report" => workspace.create(arguments, now)?,
        "update_status_report" => workspace.edit(id, arguments, now)?,
        _ => workspace.add_update(id, status, arguments, now)?,
    };
    let mut shown = json!({ "id": report.id, "title": report.title });
    if tool != "resolve_status_report" {
        shown["status"] = report.status.as_str().into();
    }
    let update_field = match tool {
        "update_status_report" => return Ok(shown),
        "create_status_report" => {
            shown["createdAt"] = json!(report.created_at());
            "initialUpdateId"
        }
        _ => "statusReportUpdateId",
    };
    shown["pageId"] = report.page.into();
    let update = report.updates.last().map(|update| update.id);
    Ok(json!({ "statusReport": shown, update_field: update, "notified": arguments["notify"] }))
}

fn list(workspace: &Workspace, tool: &str, arguments: &Value) -> Value {
    let is_asked = |page: i64| arguments["pageId"].as_i64().is_none_or(|asked| asked == page);
    match tool {
        "list_status_pages" => {
            let pages = workspace.pages.iter().rev();
            let pages =
                pages.map(|(id, title, slug)| json!({ "id": id, "title": title, "slug": slug }));
            json!({ "items": pages.collect::<Value>() })
        }
        "list_page_components" => {
            let items = workspace.components.iter().filter(|it| is_asked(it.page)).map(|it| {
                json!({
                    "id": it.id, "name": it.name, "pageId": it.page, "monitorId": it.monitor,
                    "type": if it.monitor.is_some() { "monitor" } else { "static" },
                })
            });
            json!({ "items": items.collect::<Value>() })
        }
        "list_status_reports" => {
            let reports = workspace.reports.iter().rev().filter(|it| is_asked(it.page));
            let reports =
                reports.filter(|it| arguments["filter"] == "all" || it.status != "resolved");
            paged(arguments, 50, reports.map(|it| {
                let first = it.newest_first()[0];
                json!({
                    "id": it.id, "title": it.title, "status": it.status, "pageId": it.page,
                    "createdAt": it.created_at(), "updatedAt": it.updated_at,
                    "latestUpdate": { "message": first.message, "status": first.status, "date": first.date },
                })
            }))
        }
        "list_maintenances" => {
            let windows =
                workspace.maintenances.iter().zip(1..).filter(|(it, _)| is_asked(it.page));
            paged(arguments, 50, windows.map(|(it, id)| {
                json!({
                    "id": id, "title": "Maintenance", "message": "Planned work.", "from": it.from,
                    "to": it.to, "pageId": it.page, "pageComponentIds": it.components,
                })
            }))
        }
        _ => paged(
            arguments,
            25,
            workspace.monitors.iter().map(|(id, monitor)| {
                merged(
                    summary_of(*id, monitor),
                    json!({ "activeIncidentCount": monitor.active_incidents }),
                )
            }),
        ),
    }
}

fn read_monitor(
    id: i64,
    monitor: &Monitor,
    tool: &str,
    arguments: &Value,
) -> Result<Value, String> {
    if tool.contains("_log") && monitor.job_type != "http" {
        return Err(format!(
            "listResponseLogs only supports HTTP monitors (got '{}').",
            monitor.job_type
        ));
    }
    let mut logs = monitor.logs.iter().enumerate().map(|(index, log)| (log, log.as_row(id, index)));
    Ok(match tool {
        "get_monitor" => merged(
            summary_of(id, monitor),
            json!({
                "method": "GET", "timeout": 45_000, "degradedAfter": null, "retry": 3,
                "followRedirects": true, "public": false, "notifications": [],
                "privateLocationIds": monitor.private_locations,
            }),
        ),
        "get_monitor_status" => {
            let rows = monitor.states.iter().map(|(at, is)| json!({ "region": at, "status": is }));
            json!({ "monitorId": id, "regions": rows.collect::<Value>() })
        }
        "get_monitor_summary" => {
            let names = "totalSuccessful totalDegraded totalFailed p50 p75 p90 p95 p99".split(' ');
            let heading = json!({
                "monitorId": id,
                "timeRange": arguments["timeRange"].as_str().unwrap_or("1d"),
                "regions": monitor.regions,
                "lastPingAt": monitor.logs.first().map(|log| log.tick.to_string()).unwrap_or_default(),
            });
            merged(heading, names.zip(monitor.summary).collect())
        }
        "list_response_logs" => {
            let (limit, offset) = (count(arguments, "limit", 25), count(arguments, "offset", 0));
            let rows: Value = logs.skip(offset).take(limit).map(|(_, row)| row).collect();
            let has_more = monitor.logs.len() > offset + limit;
            let page =
                json!({ "logs": rows, "limit": limit, "offset": offset, "hasMore": has_more });
            merged(page, has_more.then_some(("nextOffset", offset + limit)).into_iter().collect())
        }
        _ => {
            let found = logs.find(|(_, row)| row["id"] == arguments["logId"]);
            let (log, row) = found.ok_or("response log not found")?;
            let detail = json!({
                "url": monitor.url, "error": log.status == "error", "message": log.message,
                "headers": {}, "assertions": null,
            });
            merged(row, detail)
        }
    })
}

fn summary_of(id: i64, monitor: &Monitor) -> Value {
    json!({
        "id": id, "name": monitor.name, "url": monitor.url, "jobType": monitor.job_type,
        "active": monitor.active, "periodicity": "1m", "regions": monitor.regions, "tags": [],
    })
}

fn merged(mut object: Value, mut more: Value) -> Value {
    object.as_object_mut().unwrap().append(more.as_object_mut().unwrap());
    object
}

fn count(arguments: &Value, name: &str, by_default: usize) -> usize {
    arguments[name].as_u64().map_or(by_default, |count| count as usize)
}

fn paged(arguments: &Value, by_default: usize, items: impl Iterator<Item = Value>) -> Value {
    let items: Vec<_> = items.collect();
    let (page, size) = (count(arguments, "page", 1), count(arguments, "perPage", by_default));
    let pagination = json!({
        "page": page, "perPage": size, "totalSize": items.len(),
        "totalPages": items.len().div_ceil(size).max(1),
    });
    json!({ "items": items.chunks(size).nth(page - 1).unwrap_or_default(), "pagination": pagination })
}
