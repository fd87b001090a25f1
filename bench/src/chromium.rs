//! A headless Chromium with one page, driven over its DevTools protocol.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio_tungstenite::{WebSocketStream, client_async};

use crate::process::{self, Process};

const FLAGS: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

pub struct Chromium {
    process: Process,
    socket: WebSocketStream<TcpStream>,
    _folder: TempDir,
}

impl Chromium {
    pub async fn start() -> Result<Self> {
        let (folder, address) = (process::folder()?, process::free_address()?);
        let mut command = process::command("chromium");
        // It will not start as root with its sandbox.
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.args(FLAGS).arg(format!("--remote-debugging-port={}", address.port()));
        command.arg(format!("--user-data-dir={}", folder.path().display())).arg("about:blank");
        let mut process = Process::start(command.env("HOME", folder.path()), folder.path())?;
        process.until_listening(address).await?;

        let opened = reqwest::Client::new().put(format!("http://{address}/json/new")).send();
        let page: Value = opened.await?.json().await?;
        let url = page["webSocketDebuggerUrl"].as_str().context("a page to drive")?;
        let (socket, _) = client_async(url, TcpStream::connect(address).await?).await?;
        let mut chromium = Self { process, socket, _folder: folder };
        chromium.call("Page.enable", json!({})).await?;
        Ok(chromium)
    }

    /// Returns once the page has loaded.
    pub async fn visit(&mut self, url: &str) -> Result<()> {
        self.call("Page.navigate", json!({ "url": url })).await?;
        self.until(|message| message["method"] == "Page.loadEventFired").await.map(drop)
    }

    /// The value of `expression`, or of the promise that it makes.
    pub async fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let ask = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", ask).await?;
        ensure!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        Ok(answer["result"]["value"].take())
    }

    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let request = json!({ "id": 1, "method": method, "params": params });
        self.socket.send(request.to_string().into()).await?;
        let mut reply = self.until(|message| message["id"] == 1).await?;
        ensure!(reply["error"].is_null(), "{method}: {reply}");
        Ok(reply["result"].take())
    }

    pub async fn stop(mut self) -> Result<()> {
        self.process.stop().await
    }

    async fn until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let next = tokio::time::timeout(Duration::from_secs(60), self.socket.next()).await?;
            let message = serde_json::from_slice(&next.context("Chromium hung up")??.into_data())?;
            if is_wanted(&message) {
                return Ok(message);
            }
        }
    }
}
