use belfry_domain::Cause;
use serde_json::json;

use crate::monitor::Monitor;
use crate::server::Server;

#[tokio::test]
async fn mqtt() {
    let mut server = Server::start("mosquitto");
    let at = format!("mqtt://127.0.0.1:{}", server.port);
    let monitor = Monitor::new("mqtt", &at).logged_in();
    monitor.comes_up(&mut server).await;
    monitor.mistyped().fails(Cause::AuthRejected, "refused the login").await;
    monitor.at(format!("mqtts://127.0.0.1:{}", server.tls_port)).verifies(&server).await;
    let version = monitor.at(format!("{at}/$SYS/+/version"));
    version
        .with(json!({ "value_operator": "contains", "value_expected": "mosquitto" }))
        .passes()
        .await;
    version.with(json!({ "value_expected": "on" })).fails(Cause::WrongContent, "mosquitto").await;
    monitor
        .at(format!("{at}/quiet/%23"))
        .briefly()
        .fails(Cause::ResponseTimeout, "on quiet/#")
        .await;
    version.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn rabbitmq() {
    let mut server = Server::start("rabbitmq");
    let at = format!("amqp://127.0.0.1:{}", server.port);
    let monitor = Monitor::new("rabbitmq", &at).logged_in();
    monitor.comes_up(&mut server).await;
    monitor.at(format!("{at}/%2F")).passes().await;
    monitor.mistyped().fails(Cause::AuthRejected, "ACCESS_REFUSED").await;
    monitor.at(format!("{at}/none")).fails(Cause::ServerError, "vhost none not found").await;
    monitor.leaks_nothing().await;
    monitor.at(format!("amqps://127.0.0.1:{}", server.tls_port)).verifies(&server).await;
    monitor.goes_down_with(&mut server).await;
}
