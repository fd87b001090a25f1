//! Which code answers each Connect method. Requests and replies are plain JSON, of which the codec
//! sends only the keys that the method's reply has.

use belfry_domain::access::Role;
use belfry_domain::problem::parse;
use belfry_openstatus::rpc::Method;
use belfry_ops::health::CheckNow;
use belfry_ops::maintenance::DeleteWindow;
use belfry_ops::monitors::DeleteMonitor;
use belfry_ops::pages::DeletePage;
use belfry_ops::{Actor, Error, Ops, Reading, Result, Writing};
use serde::Deserialize;
use serde_json::{Value, json};

use super::monitors::Job;
use super::pages::{components, content, days, groups, settings, subscribers};
use super::{maintenance, monitors, reports};

pub const HEALTH: &str = "openstatus.health.v1.HealthService";

/// Why there is no such method, and what to use instead.
pub fn absence(service: &str, method: &str) -> String {
    let advice = match (service.rsplit('.').next(), method) {
        (Some("NotificationService"), _) => "; use /api/v1/notification-channels",
        (Some("PrivateLocationService"), _) => "; use /api/v1/locations",
        (_, "CreatePageSubscription") => ", since subscribers must agree; use SubscribeToPage",
        _ => "",
    };
    format!("Belfry does not have {service}/{method}{advice}")
}

pub fn health(ops: &Ops) -> Value {
    let is_well = ops.runtime.vitals().loops.iter().all(|it| it.is_healthy);
    json!({ "status": if is_well { "serving" } else { "not_serving" } })
}

pub async fn answer(ops: &Ops, actor: &Actor, method: &Method, request: Value) -> Result<Value> {
    // The first few take their own connections, so none may be held for them.
    match method.name() {
        "TriggerMonitor" => ops.act(actor, parse::<CheckNow>(request)?).await.map(success),
        "GetOverallStatus" => content::overall_status(ops, actor, parse(request)?).await,
        "GetStatusPageOverview" => content::overview(ops, actor, parse(request)?).await,
        "GetPageComponentDailySummary" => days::summary(ops, actor, parse(request)?).await,
        "SubscribeToPage" => ops.act(actor, parse::<subscribers::Subscribe>(request)?).await,
        name if method.only_reads() => read(&mut ops.reading(actor).await?, name, request).await,
        name => {
            actor.require_to_write(Role::Editor)?;
            let mut cx = ops.begin(actor).await?;
            let reply = write(&mut cx, name, request).await?;
            cx.commit().await.map(|()| reply)
        }
    }
}

async fn read(cx: &mut Reading<'_>, method: &str, request: Value) -> Result<Value> {
    match method {
        "GetStatusReport" => reports::get(&mut cx.db, id(request)?).await,
        "ListStatusReports" => reports::list(&mut cx.db, parse(request)?).await,
        "GetMaintenance" => maintenance::get(&mut cx.db, id(request)?, cx.now).await,
        "ListMaintenances" => maintenance::list(cx, parse(request)?).await,
        "GetMonitor" => monitors::get(cx, id(request)?).await,
        "ListMonitors" => monitors::list(cx, parse(request)?).await,
        "GetMonitorStatus" => monitors::status(cx, id(request)?).await,
        "GetMonitorSummary" => monitors::summary(cx, parse(request)?).await,
        "ListMonitorHTTPResponseLogs" => monitors::logs(cx, parse(request)?).await,
        "GetMonitorHTTPResponseLog" => monitors::log(cx, parse(request)?).await,
        "GetStatusPage" => settings::get(&mut cx.db, id(request)?).await,
        "ListStatusPages" => settings::list(cx, parse(request)?).await,
        "GetStatusPageContent" => content::content(cx, &parse(request)?).await,
        "GetPageComponent" => components::get(&mut cx.db, id(request)?).await,
        "ListSubscribers" => subscribers::list(cx, parse(request)?).await,
        _ => Err(Error::NotFound(format!("there is no method {method}"))),
    }
}

async fn write(cx: &mut Writing<'_>, method: &str, request: Value) -> Result<Value> {
    match method {
        "CreateStatusReport" => reports::create(cx, parse(request)?).await,
        "AddStatusReportUpdate" => reports::add_update(cx, parse(request)?).await,
        "UpdateStatusReport" => reports::update(cx, parse(request)?).await,
        "DeleteStatusReport" => reports::delete(cx, id(request)?).await.map(success),
        "CreateMaintenance" => maintenance::create(cx, parse(request)?).await,
        "UpdateMaintenance" => maintenance::update(cx, parse(request)?).await,
        "DeleteMaintenance" => cx.perform(parse::<DeleteWindow>(request)?).await.map(success),
        "CreateHTTPMonitor" => monitors::create(cx, Job::Http, parse(request)?).await,
        "CreateTCPMonitor" => monitors::create(cx, Job::Tcp, parse(request)?).await,
        "CreateDNSMonitor" => monitors::create(cx, Job::Dns, parse(request)?).await,
        "UpdateHTTPMonitor" => monitors::update(cx, Job::Http, parse(request)?).await,
        "UpdateTCPMonitor" => monitors::update(cx, Job::Tcp, parse(request)?).await,
        "UpdateDNSMonitor" => monitors::update(cx, Job::Dns, parse(request)?).await,
        "DeleteMonitor" => cx.perform(parse::<DeleteMonitor>(request)?).await.map(success),
        "CreateStatusPage" => settings::create(cx, parse(request)?).await,
        "UpdateStatusPage" => settings::update(cx, parse(request)?).await,
        "DeleteStatusPage" => cx.perform(parse::<DeletePage>(request)?).await.map(success),
        "AddMonitorComponent" => components::add_monitored(cx, parse(request)?).await,
        "AddStaticComponent" => components::add(cx, parse(request)?).await,
        "UpdateComponent" => components::update(cx, parse(request)?).await,
        "RemoveComponent" => components::remove(cx, id(request)?).await.map(success),
        "CreateComponentGroup" => groups::create(cx, parse(request)?).await,
        "UpdateComponentGroup" => groups::update(cx, parse(request)?).await,
        "DeleteComponentGroup" => groups::delete(cx, id(request)?).await.map(success),
        "UnsubscribeFromPage" => subscribers::unsubscribe(cx, parse(request)?).await.map(success),
        _ => Err(Error::NotFound(format!("there is no method {method}"))),
    }
}

fn id<Id: for<'de> Deserialize<'de>>(request: Value) -> Result<Id> {
    #[derive(Deserialize)]
    struct Request<Id> {
        id: Id,
    }

    Ok(parse::<Request<Id>>(request)?.id)
}

fn success<T>(_: T) -> Value {
    json!({ "success": true })
}
