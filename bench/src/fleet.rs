//! An installation that has been in use: monitors in groups with tags, pages, a channel, and a past.
//! The first of everything exists, and monitor 1 is in trouble.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use belfry_domain::id::PageId;
use belfry_store::Store;
use belfry_tour::Caller;
use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::belfry::{self, Belfry};
use crate::postgres::Database;
use crate::{Bench, past, process};

pub const ADMIN: &str = "bench";
const GROUP: i64 = 100;
const COMPONENTS: usize = 50;

pub struct Plan<'a> {
    pub monitors: i64,
    pub days: u32,
    /// Takes alerts.
    pub webhook: String,
    /// The target and the timing of the HTTP monitor with this id.
    pub check: &'a dyn Fn(i64) -> Value,
}

/// Before it is served.
pub struct Data {
    folder: TempDir,
    store: Store,
    variables: Vec<(&'static str, String)>,
}

pub struct Fleet {
    pub belfry: Belfry,
    pub store: Store,
    pub caller: Caller,
    /// The cookie of [`ADMIN`].
    pub session: String,
    pub starting_took: Duration,
}

impl Plan<'_> {
    /// On SQLite without a `database`.
    pub async fn prepare(&self, bench: &Bench, database: Option<&Database>) -> Result<Data> {
        let (folder, url) = (process::folder()?, database.map(|it| it.url.as_str()));
        let mut variables = vec![("MCP_RATE_LIMIT", "0".to_owned())];
        variables.extend(url.map(|url| ("DATABASE_URL", url.to_owned())));
        fs::write(folder.path().join("belfry.json"), self.document().to_string())?;
        let mut apply = belfry::command(bench, folder.path(), &variables);
        process::finish(apply.args(["config", "apply", "belfry.json"])).await?;

        let store = belfry::store_at(folder.path(), url).await?;
        tokio::spawn(past::checks(store.clone(), self.monitors, self.days)).await??;
        past::alerts(&store, &past::outages(&store, self.monitors).await?).await?;
        past::edits(&store, self.monitors).await?;
        let mut tx = store.edit().await?;
        for number in 1..=self.monitors as u32 / 10 {
            tx.add_subscriber(&belfry_tour::subscriber(&store, PageId(1), number)).await?;
        }
        tx.commit().await?;
        if let Some(database) = database {
            database.settle().await?;
        }
        Ok(Data { folder, store, variables })
    }

    fn document(&self) -> Value {
        let group = |number| json!({ "name": format!("Group {number}"), "monitor_type": "group" });
        let others = (0..=(self.monitors - 1) / GROUP).map(group).chain([
            json!({ "name": "Elsewhere", "monitor_type": "external" }),
            json!({ "name": "Job", "monitor_type": "push", "interval_seconds": 86_400 }),
        ]);
        let others = others.collect_vec();
        let services = (1..=self.monitors - others.len() as i64).map(|id| {
            let mut service = (self.check)(id);
            service["name"] = format!("Service {id}").into();
            service["parent_id"] = format!("Group {}", id / GROUP).into();
            service["tags"] = json!(["live", format!("team-{}", id % 20)]);
            service
        });
        let services = services.collect_vec();
        let names = services.iter().map(|service| &service["name"]).collect_vec();
        let pages = (1..=(self.monitors / 500).max(2)).zip(names.chunks(COMPONENTS).cycle());
        let pages = pages.map(|(id, names)| {
            json!({
                "slug": format!("page-{id}"), "title": "Acme", "published": true,
                "responder": if id == 1 { "draft" } else { "publish" },
                "sections": [{ "name": "Services", "monitors": names }],
            })
        });
        let hook = json!({ "url": self.webhook });
        json!({
            "notification_channels": [{ "name": "Hook", "kind": "webhook", "config": hook, "is_default": true }],
            "monitors": services.iter().chain(&others).collect_vec(),
            "status_pages": pages.collect_vec(),
            "maintenance": [{
                "title": "Move", "strategy": "once", "status_pages": ["page-1"],
                "start_at": "2099-01-01T02:00:00Z", "end_at": "2099-01-01T03:00:00Z",
            }, {
                "title": "Backups", "strategy": "daily", "time_from": "02:00", "time_to": "03:00",
                "monitors": ["Service 3"], "status_pages": ["page-1"],
            }],
        })
    }
}

impl Data {
    /// Returns once the responder has drafted something about monitor 1.
    pub async fn serve(self, bench: &Bench) -> Result<Fleet> {
        let Self { folder, store, variables } = self;
        let variables = variables.iter().map(|(name, value)| (*name, value.as_str())).collect_vec();
        let started = Instant::now();
        let mut belfry = Belfry::serve_in(bench, folder, &variables).await?;
        let starting_took = started.elapsed();
        let url = format!("http://{}", belfry.address);
        let caller = Caller::new(&url, belfry.token(bench).await?);

        let set_up = caller.client.post(belfry.setup_link().await?).header("origin", url);
        let password = format!("{:032x}", fastrand::u128(..));
        let reply = set_up.form(&[("username", ADMIN), ("password", &password)]).send().await?;
        let cookie = reply.headers().get("set-cookie").context("setting up gave no session")?;
        let session = cookie.to_str()?.split(';').next().unwrap_or_default().to_owned();
        let is_drafted =
            async || caller.get("list_drafts", json!({})).await["data"].get(0).map(drop);
        belfry_testkit::eventually("a draft", is_drafted).await;
        Ok(Fleet { belfry, store, caller, session, starting_took })
    }
}
