//! Connecting an assistant over MCP, and the model that words incidents.

use askama::Template;
use axum::routing::get;
use axum::{Extension, Router};
use belfry_ops::Ops;
use serde_json::json;

use super::show;
use crate::web::Model;
use crate::web::guard::Outcome;
use crate::web::screens::pieces::Snippet;
use crate::web::visit::Visit;

pub fn routes() -> Router<Ops> {
    Router::new()
        .route("/settings/assistants", get(assistants))
        .route("/settings/model", get(model))
}

pub fn snippets(home: &str, token: &str) -> [Snippet; 2] {
    let bridge = json!({ "command": "belfry", "args": ["mcp", "--url", home], "env": { "BELFRY_TOKEN": token } });
    [
        Snippet {
            heading: "Claude Code",
            text: format!(
                "claude mcp add --transport http belfry {home}/mcp \\\n  --header \"Authorization: Bearer {token}\""
            ),
        },
        Snippet {
            heading: "Claude Desktop, in claude_desktop_config.json",
            text: format!("{:#}", json!({ "mcpServers": { "belfry": bridge } })),
        },
    ]
}

#[derive(Template)]
#[template(path = "web/settings/assistants.html")]
struct Assistants<'a> {
    visit: &'a Visit,
    home: &'a str,
}

async fn assistants(visit: Visit) -> Outcome {
    show(&visit, None, Assistants { visit: &visit, home: &visit.home().await? }).await
}

#[derive(Template)]
#[template(path = "web/settings/model.html")]
struct ModelScreen {
    model: Option<String>,
    example: Snippet,
}

async fn model(Extension(Model(model)): Extension<Model>, visit: Visit) -> Outcome {
    let text = "AGENT_BASE_URL=http://localhost:11434/v1\nAGENT_MODEL=model-id\nAGENT_API_KEY=its-key-if-it-needs-one";
    let example = Snippet { heading: "In the environment, or in .env", text: text.into() };
    show(&visit, None, ModelScreen { model, example }).await
}
