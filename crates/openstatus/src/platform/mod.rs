//! The client as the responder's platform. Every write is here, and none can notify.

mod evidence;
mod page;
mod readings;

use std::time::Duration;

use async_trait::async_trait;
use belfry_domain::id::{IncidentId, MonitorId, PageId};
use belfry_domain::incident::Stage;
use belfry_domain::signal::Standing;
use belfry_responder::platform::{Evidence, Interest, Page, Platform, PlatformError, Publication};
use belfry_responder::words::{ReadTools, ToolDescription};
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use crate::Client;
use crate::client::CALL_TIMEOUT;
use crate::wire::{PageComponent, Written};

#[async_trait]
impl Platform for Client {
    async fn placements(&self) -> Result<Vec<(PageId, MonitorId)>, PlatformError> {
        let components: Vec<PageComponent> = self.list("list_page_components", json!({})).await?;
        Ok(components.into_iter().filter_map(|it| Some((it.page_id, it.monitor_id?))).collect())
    }

    async fn page(&self, id: PageId, interest: &Interest) -> Result<Option<Page>, PlatformError> {
        page::read(self, id, interest).await
    }

    async fn evidence(&self, standing: &Standing) -> Evidence {
        evidence::gather(self, &standing.signal).await
    }

    async fn publish(&self, publication: &Publication) -> Result<IncidentId, PlatformError> {
        let Publication { page, incident, title, stage, message, impacts, .. } = publication;
        let stated = impacts.iter().map(|(id, it)| json!({ "pageComponentId": id, "impact": it }));
        let stated: Vec<_> = stated.collect();
        // No date is sent: a report's status follows its latest date, so the server's clock must
        // give them all.
        let (tool, mut arguments) = match incident {
            None => (
                "create_status_report",
                json!({
                    "pageId": page,
                    "title": title,
                    "status": stage,
                    "pageComponentIds": impacts.keys().collect::<Vec<_>>(),
                    "componentImpacts": stated,
                }),
            ),
            Some(id) if *stage == Stage::Resolved => {
                ("resolve_status_report", json!({ "statusReportId": id }))
            }
            Some(id) => (
                "add_status_report_update",
                json!({ "statusReportId": id, "status": stage, "componentImpacts": stated }),
            ),
        };
        arguments["message"] = message.as_str().into();
        arguments["notify"] = false.into();
        self.tool(tool, arguments).await.map(|written: Written| written.status_report.id)
    }

    async fn retitle(&self, incident: IncidentId, title: &str) -> Result<(), PlatformError> {
        let arguments = json!({ "statusReportId": incident, "title": title });
        self.tool::<IgnoredAny>("update_status_report", arguments).await.map(drop)
    }

    fn slowest_write(&self) -> Duration {
        CALL_TIMEOUT
    }

    fn tools(&self) -> Option<&dyn ReadTools> {
        Some(self)
    }
}

#[async_trait]
impl ReadTools for Client {
    async fn list(&self) -> Vec<ToolDescription> {
        let listed = self.mcp("tools/list", json!({})).await.unwrap_or_default();
        let describe = |tool: &Value| {
            Some(ToolDescription {
                name: tool["name"].as_str()?.into(),
                description: tool["description"].as_str().unwrap_or_default().into(),
                input_schema: tool["inputSchema"].clone(),
            })
        };
        listed["tools"].as_array().into_iter().flatten().filter_map(describe).collect()
    }

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, String> {
        self.tool(name, arguments.into()).await.map_err(|error| error.to_string())
    }
}
