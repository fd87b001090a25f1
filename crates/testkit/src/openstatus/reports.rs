//! Status reports, and OpenStatus's rules for writing them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use belfry_domain::Time;
use serde_json::{Value, json};

use super::Workspace;

#[derive(Debug, Clone)]
pub struct Report {
    pub id: i64,
    pub page: i64,
    pub title: String,
    pub status: String,
    pub components: BTreeSet<i64>,
    /// In the order written.
    pub updates: Vec<Update>,
    pub(super) updated_at: Time,
}

#[derive(Debug, Clone)]
pub struct Update {
    pub id: i64,
    pub status: String,
    pub message: String,
    pub impacts: BTreeMap<i64, String>,
    pub(super) date: Time,
    pub(super) created_at: Time,
}

fn to_the_second(time: Time) -> Time {
    time.floor(Duration::from_secs(1))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn ids(list: &Value) -> BTreeSet<i64> {
    list.as_array().into_iter().flatten().filter_map(Value::as_i64).collect()
}

fn impacts(arguments: &Value) -> BTreeMap<i64, String> {
    let stated = arguments["componentImpacts"].as_array().into_iter().flatten();
    stated.filter_map(|it| Some((it["pageComponentId"].as_i64()?, text(&it["impact"])))).collect()
}

impl Workspace {
    pub fn report(&mut self, id: i64) -> Result<&mut Report, String> {
        let report = self.reports.iter_mut().find(|report| report.id == id);
        report.ok_or_else(|| format!("status_report {id} not found"))
    }

    pub(super) fn create(&mut self, arguments: &Value, now: Time) -> Result<&Report, String> {
        let page = arguments["pageId"].as_i64().unwrap_or_default();
        if self.pages.iter().all(|(id, ..)| *id != page) {
            return Err(format!("page {page} not found"));
        }
        let mut components = ids(&arguments["pageComponentIds"]);
        components.extend(impacts(arguments).keys());
        self.check_components(page, &components)?;
        self.last_report += 1;
        let (id, title, status) = (self.last_report, text(&arguments["title"]), String::new());
        let updates = Vec::new();
        self.reports.push(Report { id, page, title, status, components, updates, updated_at: now });
        self.add_update(id, &text(&arguments["status"]), arguments, now)
    }

    pub(super) fn add_update(
        &mut self,
        id: i64,
        status: &str,
        arguments: &Value,
        now: Time,
    ) -> Result<&Report, String> {
        let mut impacts = impacts(arguments);
        let page = self.report(id)?.page;
        self.check_components(page, &impacts.keys().copied().collect())?;
        self.notified += usize::from(arguments["notify"] == true);
        self.last_update += 1;
        let update_id = self.last_update;

        let report = self.report(id)?;
        report.components.extend(impacts.keys());
        for (component, impact) in report.impacts().into_iter().filter(|it| it.1 != "operational") {
            let carried = if status == "resolved" { "operational".into() } else { impact };
            impacts.entry(component).or_insert(carried);
        }
        let created_at = to_the_second(now);
        let date = text(&arguments["date"]).parse().map_or(created_at, to_the_second);
        let (status, message) = (status.into(), text(&arguments["message"]));
        report.updates.push(Update { id: update_id, status, message, impacts, date, created_at });
        let latest = report.updates.iter().max_by_key(|update| (update.date, update.id)).unwrap();
        if latest.id == update_id {
            (report.status, report.updated_at) = (latest.status.clone(), created_at);
        }
        Ok(report)
    }

    pub(super) fn edit(
        &mut self,
        id: i64,
        arguments: &Value,
        now: Time,
    ) -> Result<&Report, String> {
        let report = self.report(id)?;
        for (field, name) in [(&mut report.title, "title"), (&mut report.status, "status")] {
            if let Some(value) = arguments.get(name) {
                *field = text(value);
            }
        }
        if let Some(components) = arguments.get("pageComponentIds") {
            report.components = ids(components);
        }
        report.updated_at = to_the_second(now);
        Ok(report)
    }

    fn check_components(&self, page: i64, ids: &BTreeSet<i64>) -> Result<(), String> {
        let pages: BTreeMap<_, _> = self.components.iter().map(|it| (it.id, it.page)).collect();
        ids.iter().try_for_each(|id| match pages.get(id) {
            None => Err(format!("page_component {id} not found")),
            Some(other) if *other != page => Err(format!(
                "pageId {page} does not match the page ({other}) of the selected components."
            )),
            Some(_) => Ok(()),
        })
    }
}

impl Report {
    /// The status of each update, in the order written.
    pub fn timeline(&self) -> Vec<&str> {
        self.updates.iter().map(|update| update.status.as_str()).collect()
    }

    /// Each component's impact now.
    pub fn impacts(&self) -> BTreeMap<i64, String> {
        let mut updates: Vec<_> = self.updates.iter().collect();
        updates.sort_by_key(|update| update.date);
        updates.into_iter().flat_map(|update| update.impacts.clone()).collect()
    }

    /// Within one second the older comes first, so the first is not always the latest.
    pub(super) fn newest_first(&self) -> Vec<&Update> {
        let mut updates: Vec<_> = self.updates.iter().collect();
        updates.sort_by_key(|update| Reverse(update.date));
        updates
    }

    pub(super) fn created_at(&self) -> Time {
        self.updates[0].created_at
    }

    pub(super) fn as_rpc(&self) -> Value {
        let named = |prefix: &str, word: &str| format!("{prefix}_{}", word.to_uppercase());
        let updates = self.newest_first().into_iter().map(|update| {
            let impacts = update.impacts.iter().map(|(id, impact)| {
                let impact = named("PAGE_COMPONENT_IMPACT", impact);
                json!({ "pageComponentId": id.to_string(), "impact": impact })
            });
            without_empty_lists(json!({
                "id": update.id.to_string(),
                "status": named("STATUS_REPORT_STATUS", &update.status),
                "date": update.date,
                "message": update.message,
                "createdAt": update.created_at,
                "componentImpacts": impacts.collect::<Value>(),
            }))
        });
        without_empty_lists(json!({
            "id": self.id.to_string(),
            "status": named("STATUS_REPORT_STATUS", &self.status),
            "title": self.title,
            "pageComponentIds": self.components.iter().map(i64::to_string).collect::<Value>(),
            "updates": updates.collect::<Value>(),
            "createdAt": self.created_at(),
            "updatedAt": self.updated_at,
        }))
    }
}

fn without_empty_lists(mut message: Value) -> Value {
    message.as_object_mut().unwrap().retain(|_, field| *field != json!([]));
    message
}
