//! Against real mailpit, ntfy and Alertmanager processes, which e2e/alerts/run puts on the path.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use belfry_testkit::eventually;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use super::Site;

const AWKWARD: &str = "Kasse 🔥 <b>&\"é\"";

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

/// Runs `line` in the site's folder, and waits until all of `addresses` listen.
async fn start(site: &Site, line: &str, addresses: &[&str]) -> Child {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(site.installation.folder()).stdout(Stdio::null());
    let child = command.kill_on_drop(true).spawn().expect("run e2e/alerts/install first");
    let listen = async || addresses.iter().all(|it| TcpStream::connect(it).is_ok()).then_some(());
    eventually(line, listen).await;
    child
}

async fn fetch(url: String) -> String {
    reqwest::get(url).await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn mail_arrives_over_each_kind_of_connection_and_waits_for_a_server_that_is_away() {
    let certificate = "--smtp-tls-cert sans:localhost --smtp-tls-key sans:localhost";
    for (security, flags) in [
        ("none", "--smtp-auth-allow-insecure".to_owned()),
        ("starttls", format!("{certificate} --smtp-require-starttls")),
        ("tls", format!("{certificate} --smtp-require-tls")),
    ] {
        let (site, smtp, web) = (Site::start().await, free_address(), free_address());
        let config = json!({
            "host": "127.0.0.1", "port": smtp.rsplit(':').next().unwrap().parse::<u16>().unwrap(),
            "security": security, "ignore_tls": true, "username": "belfry", "password": "s3cret",
            "from": "Belfry <belfry@example.com>", "to": "a@example.com, b@example.com",
        });
        site.add_channel("email", config).await;
        site.add_external(AWKWARD).await;
        site.report("TRIGGERED", AWKWARD).await;
        site.until("/notification-channels?failing=true", "/data/0/id", json!(1)).await;
        site.report("RESOLVED", AWKWARD).await;

        let line = format!(
            "mailpit --smtp {smtp} --listen {web} --database mail.db --smtp-auth-accept-any \
             --disable-version-check --smtp-disable-rdns {flags}"
        );
        let _mailpit = start(&site, &line, &[&smtp, &web]).await;
        site.until(super::CHANNEL, "/health/sent", json!(2)).await;

        let inbox: Value = fetch(format!("http://{web}/api/v1/messages")).await.parse().unwrap();
        let mut mails = inbox["messages"].as_array().unwrap().clone();
        mails.sort_by_key(|mail| mail["Subject"].to_string());
        let [down, up] = &mails[..] else { panic!("{inbox}") };
        assert_eq!(down["Subject"], format!("🔴 {AWKWARD} is down"));
        assert!(up["Subject"].as_str().unwrap().starts_with(&format!("🟢 {AWKWARD} is up again")));
        assert!(down["Snippet"].as_str().unwrap().contains("HTTP 503"), "{down}");
        assert_eq!(down["To"].as_array().unwrap().len(), 2);

        if security != "none" {
            let strict = json!({ "config": { "ignore_tls": false, "password": "s3cret" } });
            site.call(Method::PATCH, "/api/v1/notification-channels/1", strict).await;
            let test = site.call(Method::POST, "/api/v1/notification-channels/1/test", Value::Null);
            assert!(test.await.text().await.unwrap().contains("certificate"));
        }
    }
}

#[tokio::test]
async fn ntfy_takes_a_storm_with_long_names_as_one_message() {
    let (site, address) = (Site::start().await, free_address());
    site.installation.write("ntfy.yml", "");
    let line = format!("ntfy serve --config ntfy.yml --listen-http {address}");
    let _ntfy = start(&site, &line, &[&address]).await;
    site.add_channel("ntfy", json!({ "server_url": format!("http://{address}"), "topic": "ops" }))
        .await;
    site.post("/notification-channels/1/test", Value::Null).await;

    let names: Vec<_> = (0..40).map(|number| format!("{number} {}", AWKWARD.repeat(9))).collect();
    for name in &names {
        site.add_external(name).await;
    }
    let firing = |name| json!({ "status": "firing", "labels": { "alertname": name } });
    let storm = json!({ "alerts": Vec::from_iter(names.iter().map(firing)) });
    site.inbound(&site.add_source("grafana").await, storm.to_string()).await;
    site.until(super::CHANNEL, "/health/sent", json!(40)).await;

    let topic = fetch(format!("http://{address}/ops/json?poll=1")).await;
    let messages: Vec<Value> = topic.lines().map(|line| line.parse().unwrap()).collect();
    let [test, digest] = &messages[..] else { panic!("{topic}") };
    assert_eq!(test["title"], "🔔 A test from Belfry");
    assert_eq!((&digest["title"], &digest["priority"]), (&json!("🔴 40 monitors down"), &json!(5)));
    assert!(digest["message"].as_str().unwrap().contains(&names[0]));
}

#[tokio::test]
async fn alertmanager_takes_a_monitor_down_until_its_last_alert_resolves() {
    let (site, address) = (Site::start().await, free_address());
    for (name, target) in [("Web", "alertname=InstanceDown"), ("Web 1", "instance=web-1")] {
        site.post(
            "/monitors",
            json!({ "name": name, "monitor_type": "external", "target": target }),
        )
        .await;
    }
    let authorization = json!({ "credentials": site.add_source("alertmanager").await });
    let url = format!("{}/api/inbound", site.url());
    let config = json!({
        "route": { "receiver": "belfry", "group_wait": "0s", "group_interval": "1s" },
        "receivers": [{
            "name": "belfry",
            "webhook_configs": [{ "url": url, "http_config": { "authorization": authorization } }],
        }],
    });
    site.installation.write("alertmanager.yml", &config.to_string());
    let line = format!(
        "prometheus-alertmanager --config.file=alertmanager.yml --storage.path=alertmanager \
         --web.listen-address={address} --cluster.listen-address="
    );
    let _alertmanager = start(&site, &line, &[&address]).await;
    let tell = async |instance: &str, ends_at: &str| {
        let alerts = json!([{
            "labels": { "alertname": "InstanceDown", "instance": instance },
            "annotations": { "summary": format!("{instance} does not answer") },
            "startsAt": "2020-01-01T00:00:00Z", "endsAt": ends_at,
        }]);
        let request = belfry_testkit::client().post(format!("http://{address}/api/v2/alerts"));
        request.json(&alerts).send().await.unwrap().error_for_status().unwrap();
    };
    let (later, over) = ("2200-01-01T00:00:00Z", "2020-01-01T00:01:00Z");

    tell("web-2", later).await;
    site.until("/monitors/1", "/raw_message", json!("web-2 does not answer")).await;
    tell("web-1", later).await;
    site.until("/monitors/2", "/status", json!("down")).await;
    tell("web-1", over).await;
    site.until("/monitors/2", "/status", json!("up")).await;
    assert_eq!(site.get("/monitors/1").await["status"], "down");
    tell("web-2", over).await;
    site.until("/monitors/1", "/status", json!("up")).await;
}
