//! Pushes, liveness and metrics on the real server, and what survives its death.

use std::time::Duration;

use belfry_testkit::eventually;
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::process::{Installation, Running};

const CONFIG: &str = r#"
version: 1
monitors:
  - { name: 'Nightly "backup"', monitor_type: push, interval_seconds: 3600 }
  - { name: Closed, monitor_type: tcp, target: "127.0.0.1:PORT", interval_seconds: 1, retries: 0 }
"#;

struct Site {
    installation: Installation,
    token: String,
    /// Bound and not listening, so that it refuses and no other test can take its port.
    closed: tokio::net::TcpSocket,
}

impl Site {
    async fn new() -> Self {
        let (installation, closed) =
            (Installation::new().await, tokio::net::TcpSocket::new_v4().unwrap());
        closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let port = closed.local_addr().unwrap().port().to_string();
        installation.write("belfry.yaml", &CONFIG.replace("PORT", &port));
        Self { token: installation.token("write").await, installation, closed }
    }

    async fn start(&self) -> Running {
        self.installation.start(&["serve", "--config", "belfry.yaml"], &[]).await
    }

    async fn api(&self, server: &Running, path: &str) -> Value {
        let (_, body) = send(get(server, &format!("/api/v1{path}")).bearer_auth(&self.token)).await;
        serde_json::from_str(&body).unwrap()
    }

    async fn monitor(&self, server: &Running, monitor_type: &str) -> Value {
        self.api(server, &format!("/monitors?type={monitor_type}")).await["data"][0].take()
    }

    async fn until(&self, server: &Running, monitor_type: &str, status: &str) -> Value {
        let has_it = async || {
            Some(self.monitor(server, monitor_type).await).filter(|it| it["status"] == status)
        };
        eventually(status, has_it).await
    }

    async fn push_path(&self, server: &Running) -> String {
        format!("/api/push/{}", self.monitor(server, "push").await["push_token"].as_str().unwrap())
    }
}

fn get(server: &Running, path: &str) -> RequestBuilder {
    belfry_testkit::client().get(format!("{}{path}", server.url))
}

async fn send(request: RequestBuilder) -> (StatusCode, String) {
    let reply = request.send().await.unwrap();
    (reply.status(), reply.text().await.unwrap())
}

#[tokio::test]
async fn an_outage_and_an_acknowledged_push_survive_kill_9() {
    let site = Site::new().await;
    let server = site.start().await;
    let events = format!("/monitors/{}/events", site.until(&server, "tcp", "down").await["id"]);
    let outage = site.api(&server, &events).await["data"][0].take();
    let push = format!("{}?status=DOWN&msg=disk+full&ping=12.6", site.push_path(&server).await);
    assert_eq!(send(get(&server, &push)).await, (StatusCode::OK, r#"{"ok":true}"#.into()));
    server.kill().await;

    let server = site.start().await;
    let backup = site.until(&server, "push", "down").await;
    let heartbeats = site.api(&server, &format!("/monitors/{}/heartbeats", backup["id"])).await;
    let [heartbeat] = &heartbeats["data"].as_array().unwrap()[..] else { panic!("{heartbeats}") };
    assert_eq!(
        (&heartbeat["message"], &heartbeat["response_time_ms"]),
        (&json!("disk full"), &json!(13))
    );
    assert_eq!(site.api(&server, &events).await["data"], json!([outage]));

    let _listening = site.closed.listen(64).unwrap();
    server.logged("to=up").await;
    assert!(server.stop().await.success());
}

#[tokio::test]
async fn a_push_is_refused_when_it_is_unknown_unclear_or_too_soon() {
    let site = Site::new().await;
    let server = site.start().await;
    let push = site.push_path(&server).await;
    let (status, body) = send(get(&server, "/api/push/unknown")).await;
    assert!(status == 404 && body.starts_with(r#"{"ok":false,"msg":"#), "{status} {body}");
    assert_eq!(send(get(&server, &format!("{push}?status=maybe"))).await.0, 400);
    assert_eq!(send(get(&server, &format!("{push}?status=start"))).await.0, 200);
    assert_eq!(send(get(&server, &format!("{push}?ping=-1"))).await.0, 200);
    site.until(&server, "push", "up").await;

    let pair = async || {
        let (one, other) = tokio::join!(send(get(&server, &push)), send(get(&server, &push)));
        [one.0, other.0].contains(&StatusCode::TOO_MANY_REQUESTS).then_some(())
    };
    eventually("a refusal", pair).await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(send(get(&server, &push)).await.0, 200);
}

#[tokio::test]
async fn metrics_need_a_token_and_liveness_does_not() {
    let site = Site::new().await;
    let server = site.start().await;
    let id = site.until(&server, "tcp", "down").await["id"].take();
    send(get(&server, &site.push_path(&server).await)).await;
    site.until(&server, "push", "up").await;
    assert_eq!(send(get(&server, "/healthz")).await, (StatusCode::OK, "ok".into()));
    assert_eq!(send(get(&server, "/metrics")).await.0, 401);
    assert_eq!(send(get(&server, "/metrics").bearer_auth("bf_wrong")).await.0, 401);

    let (_, metrics) = send(get(&server, "/metrics").basic_auth("", Some(&site.token))).await;
    let labels = format!(
        r#"monitor_id="{id}",monitor_name="Closed",monitor_type="tcp",monitor_url="null",monitor_hostname="127.0.0.1",monitor_port="{}""#,
        site.closed.local_addr().unwrap().port()
    );
    for expected in [
        &format!("monitor_status{{{labels}}} 0\n"),
        &format!("monitor_response_time{{{labels}}} -1\n"),
        r#"monitor_name="Nightly \"backup\"""#,
        "belfry_monitors{status=\"up\"} 1\n",
        "belfry_checks_total{outcome=\"passed\"} 0\n",
        "belfry_loop_healthy{loop=\"check\"} 1\n",
        "belfry_check_delay_seconds_bucket{le=\"+Inf\"}",
    ] {
        assert!(metrics.contains(expected), "{expected} is not in {metrics}");
    }
}
