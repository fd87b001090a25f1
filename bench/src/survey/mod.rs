//! Everything that can be read from a [`Fleet`]. It is found, not listed, so that nothing new is
//! left out: operations in the catalogue, screens by their links, and formats in a page's export.

pub mod dialect;

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Error, Result};
use belfry_domain::access::Door;
use belfry_ops::Entry;
use itertools::Itertools;
use regex::Regex;
use reqwest::{RequestBuilder, Url};
use serde_json::json;

use crate::fleet::Fleet;
use crate::{Bench, process};

/// Filters and ranges that make a read do other work.
const REST_VARIANTS: [&str; 10] = [
    "/monitors?status=degraded",
    "/monitors?q=service+9999",
    "/monitors?tag=live",
    "/overview?q=service+7",
    "/monitors/1/uptime?days=90",
    "/monitors/1/latency?days=90",
    "/incidents?open_only=true",
    "/notification-channels/1/deliveries?state=failed",
    "/audit?operation=delete_user",
    "/config?format=yaml",
];
const FIRST_SCREENS: [&str; 4] = ["/", "/?q=service+7", "/monitors/1", "/monitors/1?days=90"];
const BADGES: [&str; 4] = ["status", "uptime", "ping", "cert-exp"];
const ABOUT_BELFRY: [&str; 6] = [
    "/healthz",
    "/metrics",
    "/api-docs",
    "/api-docs.md",
    "/api/v1/openapi.json",
    "/api/v1/config/schema.json",
];

/// A way in, and what is asked there. It is the same in fleets of any size.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    pub way: Way,
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Way {
    Rest,
    Mcp,
    OpenStatus,
    Screen,
    Public,
    Command,
}

impl Way {
    pub fn to(self, name: impl Into<String>) -> Subject {
        Subject { way: self, name: name.into() }
    }

    /// Those that lead to an operation.
    pub fn all_to(entry: &Entry) -> impl Iterator<Item = (Self, Door)> + use<> {
        let rest = entry.about.route.map(|_| (Self::Rest, Door::Rest));
        rest.into_iter().chain(entry.about.tool.map(|_| (Self::Mcp, Door::Mcp)))
    }
}

pub struct Read(RequestBuilder);

impl Read {
    pub async fn send(&self) -> Result<reqwest::Response> {
        Ok(self.0.try_clone().context("a body in memory")?.send().await?.error_for_status()?)
    }
}

/// Each has been seen to succeed.
pub async fn reads(bench: &Bench, fleet: &Fleet) -> Result<BTreeMap<Subject, Read>> {
    let caller = &fleet.caller;
    let get = |path: &str| caller.client.get(format!("{}{path}", caller.url));
    let mut requests = Vec::new();
    for (entry, input) in belfry_tour::reads(caller).await {
        for (way, door) in Way::all_to(entry) {
            requests.push((way.to(entry.about.name), caller.request(entry, door, &input)));
        }
    }
    for path in
        REST_VARIANTS.map(|it| format!("/api/v1{it}")).iter().map(AsRef::as_ref).chain(ABOUT_BELFRY)
    {
        requests.push((Way::Rest.to(path), get(path).bearer_auth(&caller.token)));
    }
    for method in ["tools/list", "resources/list", "resources/read"] {
        let request = caller.mcp(method, json!({ "uri": "belfry://monitor/1" }));
        requests.push((Way::Mcp.to(method), request));
    }
    let dialect = dialect::reads(caller).await?.into_iter();
    requests.extend(dialect.map(|(name, request)| (Way::OpenStatus.to(name), request)));
    let badges = BADGES.map(|figure| format!("/api/badge/1/{figure}"));
    for path in documents(bench, fleet).await?.iter().chain(&badges) {
        requests.push((Way::Public.to(shape(path)), get(path).header("accept-encoding", "br")));
    }

    let mut reads = screens(fleet).await?;
    for (subject, request) in requests.into_iter().unique_by(|(it, _)| it.clone()) {
        let outcome = belfry_tour::send(request.try_clone().context("a body in memory")?).await;
        outcome.map_err(Error::msg).with_context(|| format!("{subject:?}"))?;
        reads.insert(subject, Read(request));
    }
    Ok(reads)
}

/// One of each shape that an admin can reach by links.
async fn screens(fleet: &Fleet) -> Result<BTreeMap<Subject, Read>> {
    let (home, link) = (Url::parse(&fleet.caller.url)?, Regex::new(r#"<a [^>]*?href="([^"]*)""#)?);
    let mut waiting: VecDeque<_> = FIRST_SCREENS.iter().map(|it| home.join(it)).try_collect()?;
    let mut screens = BTreeMap::new();
    while let Some(url) = waiting.pop_front() {
        let keys = url.query_pairs().map(|(key, _)| format!(" ?{key}")).join("");
        let subject = Way::Screen.to(shape(url.path()) + &keys);
        let is_ours = url.origin() == home.origin() && !url.path().starts_with("/status/");
        if !is_ours || screens.contains_key(&subject) {
            continue;
        }
        let read = Read(fleet.caller.client.get(url).header("cookie", &fleet.session));
        let page = read.send().await?.text().await?;
        let links =
            link.captures_iter(&page).map(|it| it[1].replace("&#38;", "&").replace("&amp;", "&"));
        waiting.extend(links.filter_map(|link| home.join(&link).ok()));
        screens.insert(subject, read);
    }
    Ok(screens)
}

/// The paths at which the first page's files are served.
async fn documents(bench: &Bench, fleet: &Fleet) -> Result<Vec<String>> {
    process::finish(fleet.belfry.command(bench).args(["page", "export", "page-1"])).await?;
    let (root, mut paths) = (fleet.belfry.folder.path(), Vec::new());
    let mut waiting = vec![PathBuf::from("page-1")];
    while let Some(path) = waiting.pop() {
        if root.join(&path).is_dir() {
            for file in fs::read_dir(root.join(&path))? {
                waiting.push(path.join(file?.file_name()));
            }
        } else {
            let path = Path::new("/status").join(path).display().to_string();
            paths.push(path.trim_end_matches("index.html").trim_end_matches(".html").to_owned());
        }
    }
    paths.sort();
    Ok(paths)
}

/// With `N` for each id or date.
fn shape(path: &str) -> String {
    static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"/\d[^/]*").expect("a pattern"));
    ID.replace_all(path, "/N").into_owned()
}
