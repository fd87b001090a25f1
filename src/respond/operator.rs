//! Telling the operator: in the log, and at OPERATOR_WEBHOOK_URL if there is one.

use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use belfry_domain::Secret;
use belfry_net::{Chooser, Network, Outbound};
use belfry_responder::platform::Page;
use belfry_responder::{Notice, Operator};
use serde_json::json;

/// The page's next pass waits for this.
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct OperatorWebhook {
    url: Option<Secret>,
    http: Outbound,
}

impl OperatorWebhook {
    pub fn new(url: Option<Secret>, network: &Network) -> Result<Self> {
        let http = network.http(Chooser::Operator).clone();
        if let Some(url) = &url {
            let usable = url.expose().parse().map_err(anyhow::Error::from);
            let usable = usable.and_then(|url| Ok(http.client_for(&url)?));
            usable.context("OPERATOR_WEBHOOK_URL must be an http or https URL")?;
        }
        Ok(Self { url, http })
    }
}

#[async_trait]
impl Operator for OperatorWebhook {
    async fn tell(&self, page: &Page, notice: &Notice) -> Result<(), String> {
        let text = notice.to_string();
        tracing::warn!(page = page.title, notice = text, "for the operator");
        let Some(url) = &self.url else { return Ok(()) };
        let body = json!({ "text": text, "page": page.title, "notice": notice });
        let request = self.http.post(url.expose()).json(&body).timeout(TIMEOUT);
        match self.http.send(request).await.map_err(|failure| failure.to_string())?.status {
            status if status.is_success() => Ok(()),
            status => Err(format!("OPERATOR_WEBHOOK_URL answered {status}")),
        }
    }
}

/// What follows from a made-up event is not worth telling.
pub struct Nobody;

#[async_trait]
impl Operator for Nobody {
    async fn tell(&self, _: &Page, _: &Notice) -> Result<(), String> {
        Ok(())
    }
}
