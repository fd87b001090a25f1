//! The operations that the responder's model may read with. It calls them as a viewer.

use async_trait::async_trait;
use belfry_domain::access::Role;
use belfry_ops::{Actor, Entry};
use belfry_responder::words::{ReadTools, ToolDescription};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use super::OwnPages;

fn read_tools() -> impl Iterator<Item = &'static Entry> {
    belfry_ops::entries().filter(|entry| entry.about.tool.is_some() && !entry.writes)
}

#[async_trait]
impl ReadTools for OwnPages {
    async fn list(&self) -> Vec<ToolDescription> {
        let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        let mut generator = settings.into_generator();
        let describe = |entry: &Entry| {
            let mut schema = (entry.input)(&mut generator);
            let description = schema.remove("description").unwrap_or_default();
            ToolDescription {
                name: entry.about.name.into(),
                description: description.as_str().unwrap_or_default().into(),
                input_schema: schema.into(),
            }
        };
        read_tools().map(describe).collect()
    }

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> Result<Value, String> {
        let tool = read_tools().find(|entry| entry.about.name == name);
        let viewer = Actor { role: Role::Viewer, ..Actor::responder() };
        let reply = tool.ok_or("there is no such tool")?.call(&self.ops, &viewer, arguments).await;
        reply.map(|reply| reply.value()).map_err(|error| error.to_string())
    }
}
