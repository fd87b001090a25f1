//! The audit log. It keeps what was done in a line, and never a field's value.

use belfry_domain::Time;
use belfry_domain::id::AuditId;
use belfry_domain::time::DAY;
use belfry_ops::audit::ListAudit;
use belfry_ops::{About, Found, Operation, Query, Reading, Result};
use belfry_store::Db;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::paging::{PageNumber, Paged, PerPage, page_of};

const DAYS_LISTED: u32 = 14;

/// What an operation's subject is, by a word in its name. The first match wins.
const ENTITIES: &[(&str, &str)] = &[
    ("incident", "status_report"),
    ("maintenance", "maintenance"),
    ("monitor", "monitor"),
    ("check_now", "monitor"),
    ("false_outage", "monitor"),
    ("component", "page_component"),
    ("rename_section", "page_component_group"),
    ("sections", "page"),
    ("status_page", "page"),
    ("subscription", "page"),
    ("subscriber", "page_subscriber"),
    ("channel", "notification"),
    ("location", "private_location"),
    ("alert_source", "alert_source"),
    ("token", "api_key"),
    ("invitation", "invitation"),
    ("user", "user"),
    ("tag", "monitor_tag"),
];

fn entity_type(operation: &str) -> &'static str {
    ENTITIES.iter().find(|(word, _)| operation.contains(word)).map_or("workspace", |it| it.1)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditLog {
    id: AuditId,
    /// Belfry's name for the operation.
    action: String,
    summary: String,
    entity_type: &'static str,
    entity_id: String,
    actor: String,
    actor_type: &'static str,
    actor_id: String,
    created_at: Time,
    /// Always null, as are `after` and `changedFields`. See `summary`.
    before: Option<Map<String, Value>>,
    after: Option<Map<String, Value>>,
    changed_fields: Option<Vec<String>>,
}

fn text(id: Option<i64>) -> String {
    id.map(|id| id.to_string()).unwrap_or_default()
}

async fn load(db: &mut Db, id: AuditId) -> Result<AuditLog> {
    let deed = db.deed(id).await?.found("audit log", id)?;
    let (actor_type, actor_id) = match (deed.token_id, deed.user_id) {
        (Some(token), _) => ("apiKey", Some(token.0)),
        (None, Some(user)) => ("user", Some(user.0)),
        (None, None) => ("system", None),
    };
    Ok(AuditLog {
        id,
        entity_type: entity_type(&deed.operation),
        action: deed.operation,
        summary: deed.summary,
        entity_id: text(deed.subject_id),
        actor: deed.actor,
        actor_type,
        actor_id: text(actor_id),
        created_at: deed.at,
        before: None,
        after: None,
        changed_fields: None,
    })
}

/// List the writes of the last 14 days, newest first, with who made each.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ListAuditLogs {
    /// Such as `monitor`, `page`, `status_report` or `maintenance`.
    entity_type: Option<String>,
    entity_id: Option<String>,
    page: PageNumber,
    per_page: PerPage<25, 50>,
}

impl Operation for ListAuditLogs {
    const ABOUT: About = About { name: "list_audit_logs", route: None, ..ListAudit::ABOUT }.tool();
    type Output = Paged<AuditLog>;
}

impl Query for ListAuditLogs {
    const NEEDS_SNAPSHOT: bool = true;

    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let mut index = cx.db.audit_index(cx.now - DAY * DAYS_LISTED).await?;
        index.retain(|(_, operation, subject)| {
            self.entity_type.as_deref().is_none_or(|it| it == entity_type(operation))
                && self.entity_id.as_deref().is_none_or(|it| it == text(*subject))
        });
        let (index, pagination) = page_of(&index, self.page, self.per_page);
        let mut items = Vec::new();
        for (id, ..) in index {
            items.push(load(&mut cx.db, *id).await?);
        }
        Ok(Paged { items, pagination })
    }
}

/// Get one write from the audit log.
#[derive(Deserialize, JsonSchema)]
pub struct GetAuditLog {
    id: AuditId,
}

impl Operation for GetAuditLog {
    const ABOUT: About = About { name: "get_audit_log", ..ListAuditLogs::ABOUT };
    type Output = AuditLog;
}

impl Query for GetAuditLog {
    async fn run(self, cx: &mut Reading<'_>) -> Result<AuditLog> {
        load(&mut cx.db, self.id).await
    }
}
