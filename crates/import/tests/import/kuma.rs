//! Uptime Kuma's configuration, and the care taken of its file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use belfry_import::Import;
use belfry_import::Section::{Channels, Maintenance, Monitors};
use belfry_testkit::kuma::Kuma;
use serde_json::json;

use crate::{assert_has, assert_notes};

pub fn import_of(sql: &str) -> Import {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kuma.db");
    Kuma::create(&path).run(sql);
    Import::read(&path, &|_| None).unwrap()
}

#[test]
fn monitors_keep_their_meaning() {
    let import = import_of(
        r#"
        INSERT INTO monitor (id, name, type, active, parent, url) VALUES
            (1, 'Old', 'http', 1, 9, 'https://example.com'), (9, 'Attic', 'group', 0, NULL, 'https://'),
            (2, 'old', 'mongodb', 1, NULL, NULL);
        INSERT INTO tag VALUES (1, 'team', '#DC2626');
        INSERT INTO monitor_tag VALUES (1, 1, 1, 'web'), (2, 1, 1, 'shop');
        INSERT INTO proxy VALUES (1, 'socks', 'proxy.test', 1080, 1, 'ann', 'p@ss%', 1);
        INSERT INTO monitor (name, type, url, keyword, proxy_id, interval, maxretries) VALUES
            ('Word', 'keyword', 'https://example.com', '"db":"ok"', 1, 20, 50);
        INSERT INTO monitor (name, type, url, json_path, expected_value) VALUES
            ('Path', 'json-query', 'https://example.com', 'a.b', '1'),
            ('Query', 'json-query', 'https://example.com', '$sum(a)', '1');
        INSERT INTO monitor (name, url, auth_method) VALUES ('Windows', 'https://example.com', 'ntlm');
        INSERT INTO monitor (name, type, interval, maxretries, push_token) VALUES
            ('Weekly', 'push', 604800, 2, 'abcDEF1234');
        INSERT INTO monitor (name, type, database_connection_string, radius_password) VALUES
            ('Postgres', 'postgres', 'postgres://u:p@db.test/app?ssl=true', NULL),
            ('MySQL', 'mysql', 'mysql://ann@db.test/app', 'hush');
        INSERT INTO monitor (name, type, hostname, port, mqtt_topic, mqtt_success_message) VALUES
            ('Broker', 'mqtt', 'mqtts://broker.test', 8883, 'a/#', 'on');
        INSERT INTO docker_host VALUES (1, '/var/run/docker.sock');
        INSERT INTO monitor (name, type, docker_host, docker_container) VALUES ('Box', 'docker', 1, 'web');
        "#,
    );
    let has = |name, fields| assert_has(&import, Monitors, name, fields);
    has(
        "Old (2)",
        json!({
            "name": "Old", "parent": "Attic", "active": false, "accepted_status_codes": "200-299",
            "tags": [{ "name": "team", "value": "web, shop" }],
        }),
    );
    has(
        "Word",
        json!({
            "timeout_seconds": 20, "retries": 20, "proxy_url": "socks5h://ann:p%40ss%25@proxy.test:1080",
        }),
    );
    has("Path", json!({ "json_path": "$.a.b", "json_operator": "==", "json_expected": "1" }));
    has("Windows", json!({ "active": false }));
    has("Weekly", json!({ "interval_seconds": 86_400, "grace_seconds": 6 * 86_400 + 121 }));
    has("Postgres", json!({ "target": "postgres+tls://u:p@db.test/app" }));
    has("MySQL", json!({ "basic_auth_user": "ann", "basic_auth_pass": "hush" }));
    has("Broker", json!({ "target": "mqtts://broker.test:8883/a/%23", "value_expected": "on" }));
    has("Box", json!({ "docker_host": "unix:///var/run/docker.sock" }));
    assert_notes(
        &import,
        &[
            "Left out: old: Belfry has no monitor of the type `mongodb`",
            "Paused: Windows: Belfry cannot log in by `ntlm`",
            "Weaker: Query: its JSONata is more than a path",
            "Changed: Word: `retries` is 20",
        ],
    );
}

#[test]
fn channels_and_windows_are_put_in_belfrys_terms() {
    let import = import_of(
        r#"
        INSERT INTO setting VALUES (1, 'serverTimezone', '"Europe/Berlin"');
        INSERT INTO notification (name, config) VALUES
            ('Mail', '{"type":"smtp","smtpHost":"mail.test","smtpPort":"465","smtpSecure":true,
                       "smtpFrom":"a@example.com","smtpTo":"b@example.com","smtpCC":"c@example.com"}'),
            ('Bot', '{"type":"telegram","telegramBotToken":"1:abc","telegramChatID":-100}'),
            ('Broken', '{"type":"slack","slackwebhookURL":"hunter2"}');
        INSERT INTO maintenance (title, strategy, timezone, start_date, end_date) VALUES
            ('Once', 'single', 'SAME_AS_SERVER', '2030-07-01 12:00', '2030-07-01 13:00:00');
        INSERT INTO maintenance (title, strategy, start_time, end_time, weekdays, days_of_month) VALUES
            ('Weekly', 'recurring-weekday', '02:00', '03:00:00', '[0,3]', '[]'),
            ('Monthly', 'recurring-day-of-month', '02:00', '03:00', '[]', '[10,"lastDay1","lastDay2"]');
        "#,
    );
    assert_has(
        &import,
        Channels,
        "Mail",
        json!({ "config": {
            "host": "mail.test", "port": 465, "security": "tls", "from": "a@example.com",
            "to": "b@example.com, c@example.com",
        }}),
    );
    assert_has(
        &import,
        Channels,
        "Bot",
        json!({ "config": { "bot_token": "1:abc", "chat_id": "-100" } }),
    );
    assert_notes(&import, &["Left out: Broken: webhook_url"]);
    assert!(!crate::notes(&import).concat().contains("hunter2"));
    assert_has(&import, Maintenance, "Once", json!({ "start_at": "2030-07-01T10:00:00.000Z" }));
    assert_has(&import, Maintenance, "Weekly", json!({ "weekdays": "7,3", "time_to": "03:00" }));
    assert_has(&import, Maintenance, "Monthly", json!({ "month_days": "10,last" }));
}

#[test]
fn what_a_monitor_loses_is_listed() {
    let import = import_of(
        "
        ALTER TABLE monitor ADD packet_size DEFAULT 56;
        ALTER TABLE monitor ADD retry_only_on_status_code_failure DEFAULT 0;
        INSERT INTO monitor (id, name, type, parent) VALUES (1, 'Data', 'group', NULL), (2, 'Mongo', 'mongodb', 1);
        INSERT INTO monitor (name, type, hostname, packet_size) VALUES
            ('Large', 'ping', 'example.com', 1472), ('Plain', 'ping', 'example.com', 56);
        INSERT INTO monitor (name, type, url, json_path, expected_value, maxretries, retry_only_on_status_code_failure)
        VALUES ('Hasty', 'json-query', 'https://example.com', 'status', 'ok', 3, 1),
            ('Count', 'json-query', 'https://example.com', '$count(nodes)', '3', 0, 1);
        ",
    );
    assert_notes(
        &import,
        &[
            "Weaker: Data: it comes without its member `Mongo`",
            "Weaker: Large: Belfry has no `packet_size`",
            "Weaker: Hasty: Belfry has no `retry_only_on_status_code_failure`",
            "Changed: Hasty: its path does not look into lists",
            "Changed: Count: its `$count()`",
        ],
    );
    let notes = crate::notes(&import).concat();
    assert!(!notes.contains("Plain") && !notes.contains("Weaker: Count"), "{notes}");
}

#[test]
fn a_discord_channel_keeps_its_thread_or_is_left_out() {
    let import = import_of(
        r#"
        INSERT INTO notification (name, config)
        SELECT column1, json_object('type', 'discord', 'discordChannelType', column2, 'threadId', column3,
            'discordWebhookUrl', 'https://discord.com/api/webhooks/1/a')
        FROM (VALUES ('Forum', 'createNewForumPost', ''), ('Thread', 'postToThread', '7'), ('Lost', 'postToThread', ''));
        "#,
    );
    let url = "https://discord.com/api/webhooks/1/a?thread_id=7";
    assert_has(&import, Channels, "Thread", json!({ "config": { "webhook_url": url } }));
    assert_notes(&import, &["Left out: Forum: Belfry cannot start", "Left out: Lost: it names no"]);
}

#[test]
fn a_withdrawn_incident_is_left_out() {
    let import = import_of(
        "
        INSERT INTO status_page (slug, title) VALUES ('acme', 'Acme');
        INSERT INTO incident (status_page_id, title, pin, active) VALUES
            (1, 'Open', 1, 1), (1, 'Withdrawn', 0, 1), (1, 'Resolved', 0, 0);
        ",
    );
    let incidents = import.incidents.iter().map(|it| (it.title.as_str(), it.resolved_at.is_some()));
    assert_eq!(incidents.collect::<Vec<_>>(), [("Open", false), ("Resolved", true)]);
    assert_notes(&import, &["Left out: Withdrawn: it was unpinned"]);
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn rows_still_in_the_log_come_over_and_the_folder_stays_as_it_was() {
    let folder = tempfile::Builder::new().prefix("a?b#c %").tempdir().unwrap();
    let path = folder.path().join("kuma.db");
    let kuma = Kuma::create(&path);
    kuma.run("INSERT INTO monitor (name, url) VALUES ('New', 'https://example.com')");
    let check = |files| {
        let before = contents(folder.path());
        assert_has(&Import::read(&path, &|_| None).unwrap(), Monitors, "New", json!({}));
        assert!(before.len() == files && contents(folder.path()) == before);
    };
    check(3);
    drop(kuma);
    check(1);
}
