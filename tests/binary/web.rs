//! The web app over plain HTTP: what protects a session, and forms for every type and provider.

use belfry_checks::MonitorType;
use belfry_domain::word::Word;
use belfry_notify::Kind;
use reqwest::header::{COOKIE, LOCATION, SET_COOKIE};
use reqwest::{Client, RequestBuilder, Response, redirect};

use crate::process::{Installation, Running};

const PASSWORD: &str = "correct horse";

struct App {
    installation: Installation,
    server: Running,
    client: Client,
    cookie: String,
}

impl App {
    /// Set up, with its admin signed in.
    async fn start() -> Self {
        let installation = Installation::new().await;
        let server = installation.start(&["serve"], &[]).await;
        let line = server.logged("/setup?token=").await;
        let client =
            Client::builder().no_proxy().redirect(redirect::Policy::none()).build().unwrap();
        let mut app = Self { installation, server, client, cookie: String::new() };
        let link = &line[line.find("/setup").unwrap()..];
        let reply = app.post(link, &[("username", "ann"), ("password", PASSWORD)]).await;
        app.cookie = header(&reply, SET_COOKIE).split(';').next().unwrap().to_owned();
        app
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.server.url)).header(COOKIE, &self.cookie)
    }

    /// As from nowhere in particular.
    fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.client
            .post(format!("{}{path}", self.server.url))
            .header(COOKIE, &self.cookie)
            .form(fields)
    }

    /// As from one of its own pages.
    async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.form(path, fields).header("origin", &self.server.url).send().await.unwrap()
    }

    async fn page(&self, path: &str) -> String {
        self.get(path).send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
    }
}

fn header(reply: &Response, name: impl reqwest::header::AsHeaderName) -> &str {
    reply.headers()[name].to_str().unwrap()
}

#[tokio::test]
async fn a_form_counts_only_from_belfrys_own_pages_and_a_cookie_opens_no_api() {
    let app = App::start().await;
    let job = [("name", "Job"), ("monitor_type", "push")];
    for (name, value) in [
        ("accept", "*/*"),
        ("origin", "http://other.test"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
        ("sec-fetch-site", "cross-site"),
    ] {
        let reply = app.form("/monitors/new", &job).header(name, value).send().await.unwrap();
        assert_eq!(reply.status(), 403, "{name}: {value}");
    }
    assert!(app.page("/").await.contains("What should Belfry watch?"));
    assert_eq!(app.post("/monitors/new", &job).await.status(), 303);

    assert_eq!(app.get("/api/v1/monitors").send().await.unwrap().status(), 401);
    assert_eq!(app.post("/mcp", &[]).await.status(), 401);
    let dashboard = app.get("/").send().await.unwrap();
    assert!(header(&dashboard, "content-security-policy").contains("script-src 'self';"));
}

#[tokio::test]
async fn signing_in_leads_only_into_the_app_and_over_https_the_cookie_is_secure() {
    let app = App::start().await;
    let ann = [("username", "ann"), ("password", PASSWORD)];
    for (next, location) in [
        ("./monitors/1?days=7", "./monitors/1?days=7"),
        ("//other.test", "./"),
        ("https://other", "./https://other"),
        ("../../other", "./"),
        ("%252e%252e/other", "./"),
        ("a%0d%0ab", "./"),
    ] {
        let reply = app.post(&format!("/sign-in?next={next}"), &ann).await;
        assert_eq!(header(&reply, LOCATION), location);
        assert!(header(&reply, SET_COOKIE).ends_with("; HttpOnly; SameSite=Lax"));
    }
    let behind_tls = app.form("/sign-in", &ann).header("origin", "https://belfry.test");
    let reply = behind_tls.header("sec-fetch-site", "same-origin").send().await.unwrap();
    assert!(header(&reply, SET_COOKIE).ends_with("; Secure"));
}

#[tokio::test]
async fn a_forwarded_address_escapes_the_throttle_only_from_a_trusted_proxy() {
    let app = App::start().await;
    let is_throttled = async |host: u8| {
        let guess = app.form("/sign-in", &[("username", "ann"), ("password", "a guess")]);
        let guess = guess
            .header("origin", &app.server.url)
            .header("x-forwarded-for", format!("192.0.2.{host}"));
        guess.send().await.unwrap().text().await.unwrap().contains("Too many attempts")
    };
    for host in 1..=6 {
        assert_eq!(is_throttled(host).await, host == 6);
    }
    assert_eq!(app.post("/settings", &[("trusted_proxies", "127.0.0.0/8")]).await.status(), 303);
    assert!(!is_throttled(7).await);
}

#[tokio::test]
async fn a_reset_on_the_command_line_ends_the_session_and_gives_a_working_password() {
    let app = App::start().await;
    let reset = app.installation.run(&["user", "reset-password", "ann"], &[]).await;
    let reply = app.get("/reports?month=2030-01").send().await.unwrap();
    assert_eq!(header(&reply, LOCATION), "./sign-in?next=.%2Freports%3Fmonth%3D2030-01");
    let ann = [("username", "ann"), ("password", reset.stdout.trim())];
    assert_eq!(app.post("/sign-in", &ann).await.status(), 303);
}

#[tokio::test]
async fn every_monitor_type_and_provider_has_a_form_with_its_own_fields() {
    let app = App::start().await;
    for monitor_type in MonitorType::ALL {
        let mut forms = String::new();
        for auth_method in ["basic", "bearer", "oauth2"] {
            let chosen = [
                ("do", "show"),
                ("monitor_type", monitor_type.as_str()),
                ("auth_method", auth_method),
            ];
            forms += &app.post("/monitors/new", &chosen).await.text().await.unwrap();
        }
        for field in belfry_checks::Settings::defaults().keys().skip(2) {
            let is_drawn = forms.contains(&format!(r#" name="{field}""#));
            assert_eq!(is_drawn, monitor_type.fields().contains(field), "{monitor_type}: {field}");
        }
    }
    for kind in Kind::ALL {
        let refused = app.post("/channels/new", &[("kind", kind.as_str())]).await;
        assert_eq!(refused.status(), 422, "{kind}");
        let form = refused.text().await.unwrap();
        assert!(form.contains(r#"aria-invalid="true""#), "{kind}");
        for field in kind.describe().fields {
            assert!(
                form.contains(&format!(r#" name="config.{}""#, field.key)),
                "{kind}: {}",
                field.key
            );
        }
    }
}

#[tokio::test]
async fn a_refresh_sends_only_what_changed_and_no_link_can_plant_a_notice() {
    let app = App::start().await;
    for name in ["Steady", "Changing"] {
        app.post("/monitors/new", &[("name", name), ("monitor_type", "push")]).await;
    }
    let page = app.page("/?notice=.Planted&seal=00").await;
    assert!(page.contains("Steady") && !page.contains("Planted"));
    let names = page.split(r#"data-part=""#).skip(1).filter_map(|rest| rest.split('"').next());
    let held = names.collect::<Vec<_>>().join(" ");
    let refresh = async || app.get("/").header("belfry-held", &held).send().await.unwrap();
    assert_eq!(refresh().await.status(), 204);

    app.post("/monitors/2/pause", &[]).await;
    let sent = refresh().await.text().await.unwrap();
    assert!(sent.contains("Changing") && !sent.contains("Steady"), "{sent}");
}

#[tokio::test]
async fn the_demo_is_signed_in_only_under_its_own_name_and_labels_its_past() {
    let installation = Installation::new().await;
    let demo = installation.start(&["demo"], &[]).await;
    let client = belfry_testkit::client();
    let events = || client.get(format!("{}/monitors/3/events", demo.url));
    let page = events().send().await.unwrap().text().await.unwrap();
    assert!(page.contains("HTTP 502 Bad Gateway (sample data)"), "{page}");
    let elsewhere = events().header("host", "other.test").send().await.unwrap();
    assert_eq!(elsewhere.url().path(), "/sign-in");
}

#[tokio::test]
async fn an_upload_is_previewed_and_then_imported_without_the_servers_variables() {
    let app = App::start().await;
    let file = "endpoints:
  - { name: Mine, enabled: false, url: 'http://127.0.0.1:9/?key=${KEY}', conditions: [] }
  - { name: Theirs, enabled: false, url: 'http://127.0.0.1:9/${HOST}', conditions: [] }";
    let part = |about: &str, text: &str| {
        format!("--cut\r\nContent-Disposition: form-data; {about}\r\n\r\n{text}\r\n")
    };
    let body = part(r#"name="file"; filename="config.yaml""#, file)
        + &part(r#"name="variables""#, "KEY=s3cret-k3y")
        + "--cut--\r\n";
    let upload = app.client.post(format!("{}/settings/import", app.server.url)).body(body);
    let upload = upload.header("content-type", "multipart/form-data; boundary=cut");
    let upload = upload.header("origin", &app.server.url);
    let as_stranger = upload.try_clone().unwrap().send().await.unwrap();
    assert!(header(&as_stranger, LOCATION).contains("sign-in"));
    upload.header(COOKIE, &app.cookie).send().await.unwrap();

    let preview = app.page("/settings/import").await;
    assert!(preview.contains("The variable HOST is not set") && !preview.contains("s3cret"));
    assert!(!app.page("/").await.contains("Mine"));
    let apply = preview.split('"').find(|it| it.starts_with("settings/import/apply")).unwrap();
    app.post(&format!("/{apply}"), &[]).await;
    let is_done = async || app.page("/settings/import").await.contains("Imported").then_some(());
    belfry_testkit::eventually("the import", is_done).await;
    assert!(app.page("/").await.contains("Mine"));
}
