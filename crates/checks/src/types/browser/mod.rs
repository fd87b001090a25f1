//! Passes when a page loads in a real browser and shows what it should. The browser is Belfry's
//! instrument, so its own trouble never counts against the page.

mod devtools;
mod load;
mod tab;

use std::time::Duration;

use belfry_domain::check::Phase;
use belfry_domain::{Address, Cause, Problems, word_enum};
use belfry_net::{Endpoint, Failure, Host};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use self::devtools::Browser;
use self::tab::Tab;
use super::http::Login;
use super::keyword::KeywordFields;
use super::service::{LoginFields, unmet};
use crate::fields::{Group, Optional};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protection, Protocol, Recipient};

const LONGEST_CONDITION: usize = 2048;
/// Of the check's time, this much or a quarter is kept for the screenshot.
const FOR_THE_SCREENSHOT: Duration = Duration::from_secs(3);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

word_enum! {
    #[derive(Default)]
    enum Wait {
        #[default]
        Load = "load",
        NetworkIdle = "network_idle",
    }
}

word_enum! {
    #[derive(Default)]
    enum Viewport {
        #[default]
        Desktop = "desktop",
        Mobile = "mobile",
    }
}

#[derive(Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct BrowserFields {
    /// The Chromium to use, which must be named: its debugging port, as `http://host:9222`, or a
    /// DevTools `ws` or `wss` URL.
    browser_url: Option<Address>,
    /// A CSS selector that must come to match a visible element.
    browser_selector: Option<String>,
    /// When the page counts as loaded: at its `load` event, or after 500 ms without a request.
    browser_wait: Wait,
    /// `desktop` is 1280 by 720; `mobile` is a phone's 390 by 844.
    browser_viewport: Viewport,
    /// Fail when a script throws an error that nothing catches.
    browser_js_errors: bool,
    /// Accept any certificate. Its expiry is still read.
    ignore_tls: bool,
}

impl Group for BrowserFields {}

struct Visit {
    browser: Browser,
    /// Without its login.
    url: Url,
    endpoint: Endpoint,
    login: Option<Login>,
    fields: BrowserFields,
    keyword: Option<String>,
    keyword_invert: bool,
}

pub(super) fn prepare(
    target: &Address,
    (fields, (keyword, login)): &(BrowserFields, (KeywordFields, LoginFields)),
) -> Result<Prepared, Problems> {
    // Any other scheme could show the browser's own files.
    let url =
        Url::parse(target.expose()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let (endpoint, mut url) =
        url.as_ref().and_then(Endpoint::of_url).zip(url).ok_or_else(|| {
            Problems::one("target", "must be an http or https URL, such as https://example.com/")
        })?;
    let login = login.over(Login::of_url(&url))?;
    url.set_username("").and(url.set_password(None)).expect("the URL has a host");
    for (field, text) in
        [("browser_selector", &fields.browser_selector), ("keyword", &keyword.keyword)]
    {
        Problems::of_text(field, text.given().unwrap_or_default(), 0..=LONGEST_CONDITION)?;
    }
    Ok(Prepared::polled(Visit {
        browser: Browser::new(fields.browser_url.as_ref().map_or("", Address::expose))?,
        url,
        endpoint,
        login,
        fields: fields.clone(),
        keyword: keyword.keyword.given().map(str::to_owned),
        keyword_invert: keyword.keyword_invert,
    }))
}

impl Protocol for Visit {
    fn host(&self) -> &Host {
        &self.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let until =
                probe.deadline - FOR_THE_SCREENSHOT.min((probe.deadline - Instant::now()) / 4);
            let opened = timeout_at(until, Tab::open(probe, self)).await;
            let opened = opened.unwrap_or_else(|_| Err(probe.out_of_time()));
            probe.start_over();
            let mut tab = opened.map_err(of_browser)?;

            let mut unmet = None;
            let verdict = timeout_at(until, self.judge(probe, &mut tab, &mut unmet)).await;
            let verdict = verdict.unwrap_or_else(|_| Err(self.out_of_time(probe, unmet)));
            tab.load.show(probe);
            let phase = probe.detail.phase;
            probe.enter(None);
            if verdict.as_ref().is_err_and(|it| it.outcome.cause().is_some()) && tab.load.has_page()
            {
                let taken = timeout_at(probe.deadline, tab.screenshot()).await;
                probe.detail.screenshot = taken.ok().flatten();
            }
            probe.enter(phase);
            verdict
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        let protection = match (self.url.scheme(), self.fields.ignore_tls) {
            ("http", _) => Protection::Plain,
            (_, true) => Protection::Encrypted,
            (_, false) => Protection::Verified,
        };
        let endpoint = self.endpoint.clone();
        let page = Recipient { role: "target", endpoint, identity: Vec::new(), protection };
        [page].into_iter().chain(self.browser.client.recipients()).collect()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        self.browser.client.refine_secrets(secrets);
    }
}

/// An assertion that does not hold yet, and what was found instead.
type Objection = (String, &'static str);

impl Visit {
    /// Scripts may still be drawing a page that has loaded, so this looks until it is stopped.
    async fn judge(
        &self,
        probe: &mut Probe<'_>,
        tab: &mut Tab<'_>,
        objection: &mut Option<Objection>,
    ) -> Result<(), Failure> {
        probe.enter(Phase::Ttfb);
        tab.navigate().await?;
        probe.enter(Phase::Transfer);
        loop {
            tab.wait_until_loaded().await?;
            let sight = tab.look().await?;
            if let Some(error) =
                tab.load.script_error.as_ref().filter(|_| self.fields.browser_js_errors)
            {
                probe.enter(None);
                return Err(unmet(probe, "no script error".into(), error));
            }
            if let Some(sight) = sight {
                *objection = self.objection(&sight);
                if objection.is_none() {
                    return Ok(());
                }
            }
            sleep(BETWEEN_LOOKS).await;
        }
    }

    fn objection(&self, sight: &tab::Sight) -> Option<Objection> {
        let selector = self.fields.browser_selector.given().and_then(|selector| {
            let found = match sight.has_element {
                Some(true) => return None,
                Some(false) => "none",
                None => "that to be no valid CSS selector",
            };
            Some((format!("a visible {selector}"), found))
        });
        let keyword = self.keyword.as_ref().filter(|_| sight.has_text == self.keyword_invert);
        selector.or(keyword.map(|keyword| match self.keyword_invert {
            true => (format!("a page without \"{keyword}\""), "it there"),
            false => (format!("a page with \"{keyword}\""), "no such text"),
        }))
    }

    fn out_of_time(&self, probe: &mut Probe<'_>, objection: Option<Objection>) -> Failure {
        let Some((assertion, found)) = objection else {
            let what = match probe.detail.phase {
                Some(Phase::Ttfb) => "The server did not answer in time",
                _ => "The page did not finish loading in time",
            };
            return Failure::new(Cause::ResponseTimeout, what);
        };
        probe.enter(None);
        unmet(probe, assertion, found)
    }
}

fn of_browser(failure: Failure) -> Failure {
    failure.within("The browser at browser_url cannot be used").on_the_way()
}
