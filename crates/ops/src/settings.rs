//! Settings of the whole installation.

use belfry_domain::Problems;
use belfry_notify::Hook;
use belfry_store::{Db, Tx};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::sign_in::Proxies;
use crate::{About, Command, Done, Entry, Operation, Ops, Patch, Query, Reading, Result, Writing};

impl Ops {
    pub async fn public_url(&self) -> Result<Option<String>> {
        Ok(Settings::load(&mut self.store.read().await?).await?.public_url)
    }
}

pub fn operations() -> Vec<Entry> {
    vec![Entry::query::<GetSettings>(), Entry::command::<UpdateSettings>()]
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where people reach Belfry, with any sub-path. Links in alerts, feeds and mail start with it.
    pub public_url: Option<String>,
    /// The addresses or networks (such as 10.0.0.0/8) of reverse proxies. X-Forwarded-For is
    /// believed only when it comes from one of them.
    pub trusted_proxies: Vec<String>,
    /// Makes the responder draft on every page, whatever the page says.
    pub drafts_only: bool,
    /// How many days every check is kept. Hourly and daily totals are kept for good.
    #[schemars(range(min = 1, max = 3650))]
    pub history_days: u32,
    /// Requested regularly while Belfry runs, so that another service can alert when it stops.
    #[schemars(with = "Option<String>")]
    pub heartbeat_url: Option<Hook>,
    /// Seconds between those requests.
    #[schemars(range(min = 1, max = 86_400))]
    pub heartbeat_seconds: u32,
    /// A `host:port` that accepts connections whenever Belfry's own link works. While it does not,
    /// a monitor that gets no answer is unknown instead of down.
    pub canary: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            public_url: None,
            trusted_proxies: Vec::new(),
            drafts_only: false,
            history_days: 90,
            heartbeat_url: None,
            heartbeat_seconds: 60,
            canary: None,
        }
    }
}

const NAME: &str = "general";

/// The check of a canary at `host:port`.
pub fn canary_check(target: &str) -> Option<belfry_checks::Settings> {
    let fields = [("monitor_type", "tcp"), ("target", target)];
    let fields = fields.into_iter().map(|(name, value)| (name.to_owned(), value.into()));
    belfry_checks::Settings::parse(fields.collect()).ok()
}

impl Settings {
    pub async fn load(db: &mut Db) -> belfry_store::Result<Self> {
        Ok(db.setting(NAME).await?.unwrap_or_default())
    }

    pub fn canary_check(&self) -> Option<belfry_checks::Settings> {
        canary_check(self.canary.as_deref()?)
    }

    /// Returns them as they were stored.
    pub(crate) async fn save(self, tx: &mut Tx) -> Result<Self> {
        let settings = self.checked()?;
        tx.set_setting(NAME, &settings).await?;
        Ok(settings)
    }

    fn checked(mut self) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let public_url = self.public_url.take().filter(|url| !url.trim().is_empty());
        self.public_url = public_url.and_then(|url| problems.keep(base_url(&url)));
        self.canary = self.canary.filter(|canary| !canary.trim().is_empty());
        if self.canary.is_some() && self.canary_check().is_none() {
            problems.add("canary", "must be a host and a port, such as 192.0.2.1:443");
        }
        problems.keep(Proxies::parse(&self.trusted_proxies));
        problems.range("history_days", self.history_days, 1..=3650);
        problems.range("heartbeat_seconds", self.heartbeat_seconds, 1..=86_400);
        problems.into_result().map(|()| self)
    }
}

/// Without a closing slash, so that a path can follow it.
fn base_url(text: &str) -> Result<String, Problems> {
    let plain = |url: &Url| format!("{}{}", url.origin().ascii_serialization(), url.path());
    let url = Url::parse(text).ok().filter(|url| url.scheme().starts_with("http"));
    url.filter(|url| plain(url) == url.as_str())
        .map(|url| url.as_str().trim_end_matches('/').to_owned())
        .ok_or_else(|| Problems::one("public_url", "must be an http(s) URL with no login or query"))
}

/// Get the installation's settings.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetSettings {}

impl Operation for GetSettings {
    const ABOUT: About = About::admin("get_settings").get("/settings");
    type Output = Settings;
}

impl Query for GetSettings {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Settings> {
        Ok(Settings::load(&mut cx.db).await?)
    }
}

/// Change some of the installation's settings.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct UpdateSettings {
    #[serde(flatten)]
    pub patch: Patch<Settings>,
}

impl Operation for UpdateSettings {
    const ABOUT: About = About::admin("update_settings").patch("/settings");
    type Output = Settings;
}

impl Command for UpdateSettings {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<Settings>> {
        let summary = format!("set {}", self.patch.fields.keys().join(", "));
        let settings = self.patch.apply(&Settings::load(&mut cx.tx).await?)?;
        Ok(Done::new(settings.save(&mut cx.tx).await?, summary))
    }
}
