//! `belfry mcp`: MCP on standard input and output, passed on to a server's /mcp.
//!
//! Standard output carries only protocol. A request always gets an answer, even if only an error.

use std::process::ExitCode;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, stdin, stdout,
};

use crate::remote::{self, Remote};

/// More than a server takes, so that it is usually the one to refuse, and with the request's id.
const LONGEST_LINE: usize = 1 << 20;
const LARGEST_REPLY: usize = 8 << 20;
const VERSION_HEADER: &str = "MCP-Protocol-Version";

#[derive(clap::Args)]
pub struct Args {
    /// The server. Its token comes from BELFRY_TOKEN
    #[arg(long, env = "BELFRY_URL")]
    url: Option<String>,
}

impl Args {
    pub async fn run(self) -> Result<ExitCode> {
        let url = self.url.or_else(|| std::env::var("VV_MCP_URL").ok());
        let remote = url.context("give the server with --url or BELFRY_URL");
        match remote
            .and_then(|url| Remote::new(&url, &["BELFRY_TOKEN", "VV_MCP_TOKEN", "VV_TOKEN"]))
        {
            Ok(remote) => Bridge { remote, version: None }.run().await.map(|()| ExitCode::SUCCESS),
            Err(error) => {
                eprintln!("belfry: {error}");
                Ok(ExitCode::from(2))
            }
        }
    }
}

struct Bridge {
    remote: Remote,
    /// What `initialize` settled on.
    version: Option<String>,
}

/// A JSON-RPC error's code and message.
type Trouble = (i32, String);

impl Bridge {
    async fn run(mut self) -> Result<()> {
        let (mut input, mut output) = (BufReader::new(stdin()), stdout());
        while let Some(line) = next_line(&mut input).await? {
            if let Some(reply) = self.answer(&line).await {
                output.write_all(format!("{reply}\n").as_bytes()).await?;
                output.flush().await?;
            }
        }
        Ok(())
    }

    async fn answer(&mut self, line: &[u8]) -> Option<Value> {
        let error = |id: &Value, (code, message): Trouble| json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } });
        if line.len() > LONGEST_LINE {
            return Some(error(&Value::Null, (-32600, "the message is larger than 1 MiB".into())));
        }
        let message: Value = match serde_json::from_slice(line) {
            Ok(message) => message,
            Err(_) if line.trim_ascii().is_empty() => return None,
            Err(cause) => return Some(error(&Value::Null, (-32700, format!("not JSON: {cause}")))),
        };
        let id = &message["id"];
        let awaits_answer = !message.is_object() || !id.is_null() && !message["method"].is_null();
        match self.send(&message).await {
            Ok(Some(mut reply)) if awaits_answer => {
                if message["method"] == "initialize" {
                    self.version = reply["result"]["protocolVersion"].as_str().map(str::to_owned);
                }
                // The server turns some requests away before it has read their id.
                reply["id"] = id.clone();
                Some(reply)
            }
            Ok(None) if awaits_answer => {
                Some(error(id, (-32003, "the server gave no answer".into())))
            }
            Err(trouble) if awaits_answer => Some(error(id, trouble)),
            Err((_, reason)) => {
                eprintln!("belfry: a notification was not delivered: {reason}");
                None
            }
            Ok(_) => None,
        }
    }

    async fn send(&self, message: &Value) -> Result<Option<Value>, Trouble> {
        let response = self.request(message).send().await.map_err(|error| {
            (
                -32004,
                format!("cannot reach {}: {}", self.remote.base, crate::explain(&error.into())),
            )
        })?;
        let status = response.status();
        let wait =
            response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()).unwrap_or("60");
        match status.as_u16() {
            202 => return Ok(None),
            401 | 403 => {
                return Err((-32001, format!("the server refused BELFRY_TOKEN ({status})")));
            }
            429 => return Err((-32002, format!("too many requests; try again in {wait} s"))),
            300..=399 => return Err((-32003, "the server redirects; give its final URL".into())),
            _ => {}
        }
        let body = remote::read(response, LARGEST_REPLY)
            .await
            .map_err(|error| (-32003, error.to_string()))?;
        let reply =
            serde_json::from_slice::<Value>(&body).ok().filter(|reply| reply["jsonrpc"] == "2.0");
        reply
            .map(Some)
            .ok_or_else(|| (-32003, format!("the answer ({status}) is not MCP; is this a Belfry?")))
    }

    fn request(&self, message: &Value) -> RequestBuilder {
        let path = if self.remote.base.ends_with("/mcp") { "" } else { "/mcp" };
        let request = self.remote.request(Method::POST, path).json(message);
        let params = &message["params"];
        let headers = match params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str() {
            None => vec![(VERSION_HEADER, self.version.as_deref())],
            modern => vec![
                (VERSION_HEADER, modern),
                ("Mcp-Method", message["method"].as_str()),
                ("Mcp-Name", params["name"].as_str().or(params["uri"].as_str())),
            ],
        };
        let request = request.header(ACCEPT, "application/json, text/event-stream");
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, encoded(value?))));
        headers.fold(request, |request, (name, value)| request.header(name, value))
    }
}

/// Of a line that is too long, only enough is kept to show that.
async fn next_line(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Vec<u8>>> {
    let mut line = None;
    loop {
        let mut piece = Vec::new();
        if (&mut *input).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut piece).await? == 0 {
            return Ok(line);
        }
        let has_ended = piece.ends_with(b"\n");
        line.get_or_insert(piece);
        if has_ended {
            return Ok(line);
        }
    }
}

fn encoded(value: &str) -> String {
    if value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.starts_with("=?") {
        return value.to_owned();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
}
