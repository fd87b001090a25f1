//! A tab in a browser context of its own, so that no check sees another's cookies or cache. The
//! browser closes the context when the connection ends, however that comes about.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belfry_net::{Chooser, Failure, Family, Host, Network};
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::devtools::{Connection, Incoming};
use super::load::{Load, of_network_error};
use super::{Viewport, Visit, of_browser};
use crate::fields::Optional;
use crate::probe::Probe;

/// In base64. A failure keeps its screenshot, so a larger one is taken again at the next quality.
const LARGEST_SCREENSHOT: usize = 64 * 1024;
const QUALITIES: [u8; 2] = [50, 10];

/// Its arguments are written as JSON, so an operator's text is never script.
const LOOK: &str = "(selector, text) => {
    let hasElement = null;
    try {
        hasElement = [...document.querySelectorAll(selector)]
            .some(element => element.checkVisibility({ visibilityProperty: true }));
    } catch {}
    return [hasElement, (document.body?.innerText ?? '').includes(text)];
}";

pub(super) struct Tab<'a> {
    visit: &'a Visit,
    connection: Connection,
    network: Network,
    /// The requests that have been given the login.
    logged_in: Vec<Value>,
    pub load: Load,
}

pub(super) struct Sight {
    /// None when the selector is not one.
    pub has_element: Option<bool>,
    pub has_text: bool,
}

impl<'a> Tab<'a> {
    pub async fn open(probe: &mut Probe<'_>, visit: &'a Visit) -> Result<Self, Failure> {
        let connection = visit.browser.connect(probe).await?;
        let (network, load) = (probe.checker.network.clone(), Load::new(visit.fields.browser_wait));
        let mut tab = Self { visit, connection, network, logged_in: Vec::new(), load };

        let own = json!({ "disposeOnDetach": true });
        let context =
            tab.call("Target.createBrowserContext", own).await?["browserContextId"].take();
        let no_downloads = json!({ "behavior": "deny", "browserContextId": context });
        tab.call("Browser.setDownloadBehavior", no_downloads).await?;
        let blank = json!({ "url": "about:blank", "browserContextId": context });
        tab.load.frame = tab.call("Target.createTarget", blank).await?["targetId"].take();
        let target = json!({ "targetId": tab.load.frame, "flatten": true });
        tab.connection.session =
            Some(tab.call("Target.attachToTarget", target).await?["sessionId"].take());

        let mobile = visit.fields.browser_viewport == Viewport::Mobile;
        let (width, height) = if mobile { (390, 844) } else { (1280, 720) };
        let screen =
            json!({ "width": width, "height": height, "mobile": mobile, "deviceScaleFactor": 1 });
        for (method, params) in [
            ("Emulation.setDeviceMetricsOverride", screen),
            ("Security.setIgnoreCertificateErrors", json!({ "ignore": visit.fields.ignore_tls })),
            ("Page.enable", json!({})),
            ("Page.setLifecycleEventsEnabled", json!({ "enabled": true })),
            ("Runtime.enable", json!({})),
            ("Network.enable", json!({})),
            ("Fetch.enable", json!({ "handleAuthRequests": true })),
        ] {
            tab.call(method, params).await?;
        }
        Ok(tab)
    }

    /// Returns when the server has answered.
    pub async fn navigate(&mut self) -> Result<(), Failure> {
        permit(&self.network, &self.visit.url).await?;
        let url = json!({ "url": self.visit.url.as_str() });
        let result = self.call("Page.navigate", url).await.map_err(of_browser)?;
        self.load.judge()?;
        result["errorText"]
            .as_str()
            .filter(|it| !it.is_empty())
            .map(of_network_error)
            .map_or(Ok(()), Err)
    }

    pub async fn wait_until_loaded(&mut self) -> Result<(), Failure> {
        while !self.load.judge()? {
            self.next().await.map_err(of_browser)?;
        }
        Ok(())
    }

    /// None when the page gave way to another meanwhile.
    pub async fn look(&mut self) -> Result<Option<Sight>, Failure> {
        let selector = json!(self.visit.fields.browser_selector.given());
        let expression = format!("({LOOK})({selector}, {})", json!(self.visit.keyword));
        let params = json!({ "expression": expression, "returnByValue": true });
        let reply = self.reply_to("Runtime.evaluate", params).await.map_err(of_browser)?;
        let (seen, is_loaded) = (&reply.result["result"]["value"], self.load.judge()?);
        let has_text = seen[1].as_bool().filter(|_| is_loaded);
        Ok(has_text.map(|has_text| Sight { has_element: seen[0].as_bool(), has_text }))
    }

    pub async fn screenshot(&mut self) -> Option<String> {
        for quality in QUALITIES {
            let params = json!({ "format": "jpeg", "quality": quality });
            let result = self.call("Page.captureScreenshot", params).await.ok()?;
            let image = result["data"].as_str()?;
            if image.len() <= LARGEST_SCREENSHOT {
                // Written afresh, since it goes into a page and a browser could send anything.
                return BASE64_STANDARD.decode(image).ok().map(|jpeg| BASE64_STANDARD.encode(jpeg));
            }
        }
        None
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        self.reply_to(method, params).await?.into_result(method)
    }

    async fn reply_to(&mut self, method: &str, params: Value) -> Result<Incoming, Failure> {
        let id = self.connection.send(method, params).await?;
        loop {
            let incoming = self.next().await?;
            if incoming.id == Some(id) {
                return Ok(incoming);
            }
        }
    }

    /// Takes one message, and answers it if the page is waiting for that.
    async fn next(&mut self) -> Result<Incoming, Failure> {
        let incoming = self.connection.receive().await?;
        let (params, request) = (&incoming.params, &incoming.params["requestId"]);
        let url = || params["request"]["url"].as_str().and_then(|url| Url::parse(url).ok());
        let (method, answer) = match incoming.method.as_str() {
            "Fetch.requestPaused" => match url() {
                Some(url) if permit(&self.network, &url).await.is_err() => (
                    "Fetch.failRequest",
                    json!({ "requestId": request, "errorReason": "BlockedByClient" }),
                ),
                _ => ("Fetch.continueRequest", json!({ "requestId": request })),
            },
            "Fetch.authRequired" => {
                let is_server = params["authChallenge"]["source"] != "Proxy";
                let response = self.answer_challenge(request, url().filter(|_| is_server));
                (
                    "Fetch.continueWithAuth",
                    json!({ "requestId": request, "authChallengeResponse": response }),
                )
            }
            "Page.javascriptDialogOpening" => {
                ("Page.handleJavaScriptDialog", json!({ "accept": false }))
            }
            event => {
                self.load.notice(event, params);
                return Ok(incoming);
            }
        };
        self.connection.send(method, answer).await?;
        Ok(incoming)
    }

    /// The login goes to the target's own origin, and only once for each request.
    fn answer_challenge(&mut self, request: &Value, asker: Option<Url>) -> Value {
        let is_target = asker.is_some_and(|url| url.origin() == self.visit.url.origin());
        match &self.visit.login {
            Some(login) if is_target && !self.logged_in.contains(request) => {
                self.logged_in.push(request.clone());
                json!({ "response": "ProvideCredentials", "username": login.user, "password": login.password })
            }
            _ => json!({ "response": "CancelAuth" }),
        }
    }
}

/// The browser resolves names by itself, so the policy can judge only addresses.
async fn permit(network: &Network, url: &Url) -> Result<(), Failure> {
    let Some(host @ Host::Ip(_)) = url.host_str().and_then(Host::parse) else { return Ok(()) };
    network.resolve(&host, Chooser::Operator, Family::Auto, Instant::now()).await.map(drop)
}
