use belfry_domain::Cause;
use serde_json::json;

use crate::monitor::Monitor;
use crate::server::{PASSWORD, Server};

const LOCATION: &str = "1.3.6.1.2.1.1.6.0";
const SYNCHRONISED: [(&str, &str); 1] = [("REFERENCE", "local stratum 8")];

#[tokio::test]
async fn snmp() {
    let mut server = Server::start("snmpd");
    let at = format!("snmp://127.0.0.1:{}", server.port);
    let v2c = Monitor::new("snmp", &at).with(json!({ "basic_auth_pass": PASSWORD }));
    v2c.comes_up(&mut server).await;
    let v1 = v2c.with(json!({ "snmp_version": "v1" }));
    let v3 = |user, hash, privacy: Option<&str>, cipher| {
        v2c.with(json!({
            "snmp_version": "v3", "basic_auth_user": user, "snmp_auth_protocol": hash,
            "snmp_privacy_password": privacy, "snmp_privacy_protocol": cipher,
        }))
    };
    let private = v3("ann", "sha256", Some("hush-privacy"), "aes128");
    let extended = v3("cat", "sha1", Some("hush-privacy"), "aes256");
    for monitor in [&v1, &v2c, &private, &extended, &v3("bob", "md5", None, "aes128")] {
        monitor.with(json!({ "value_operator": ">=", "value_expected": 0 })).passes().await;
        let location = monitor.at(format!("{at}/{LOCATION}"));
        location
            .with(json!({ "value_expected": "Attic" }))
            .fails(Cause::WrongContent, "Cellar")
            .await;
        monitor.at(format!("{at}/1.3.6.1.2.1.1.99.0")).fails(Cause::WrongContent, "no value").await;
    }
    for monitor in [&v1, &v2c] {
        monitor.mistyped().briefly().fails(Cause::ResponseTimeout, "wrong community").await;
    }
    private.mistyped().fails(Cause::AuthRejected, "refused the password").await;
    v3("dan", "sha256", None, "aes128").fails(Cause::AuthRejected, "does not know the user").await;
    v3("ann", "sha256", None, "aes128").fails(Cause::AuthRejected, "").await;
    v2c.leaks_nothing().await;
    private.leaks_nothing().await;
    private.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn ntp() {
    let adrift = Server::start("chrony");
    let mut server = Server::start_with("chrony", &SYNCHRONISED);
    let monitor = Monitor::new("ntp", format!("127.0.0.1:{}", server.port));
    monitor.comes_up(&mut server).await;
    let check = monitor.with(json!({ "ntp_max_offset_ms": 50 })).passes().await;
    assert!(check.message.starts_with("Stratum 8, offset"), "{check:?}");
    monitor.leaks_nothing().await;
    monitor
        .at(format!("127.0.0.1:{}", adrift.port))
        .fails(Cause::ServerError, "not synchronised")
        .await;
    monitor.goes_down_with(&mut server).await;
}

#[tokio::test]
async fn udp() {
    let mut server = Server::start_with("chrony", &SYNCHRONISED);
    let monitor = Monitor::new("udp", format!("127.0.0.1:{}", server.port)).with(json!({
        "payload": format!("23{}01", "00".repeat(46)), "payload_encoding": "hex",
        "value_operator": "matches", "value_expected": "^2408",
    }));
    monitor.comes_up(&mut server).await;
    monitor.with(json!({ "value_expected": "^2401" })).fails(Cause::WrongContent, "2408").await;
    monitor.leaks_nothing().await;
    monitor.goes_down_with(&mut server).await;
}
