//! `belfry backup` and `belfry restore`. With `TEST_DATABASE_URL` set, it is a move to PostgreSQL.

use belfry_tour::Caller;
use serde_json::json;

use crate::alerts::Receiver;
use crate::process::Installation;

#[tokio::test]
async fn a_running_server_s_backup_restores_elsewhere_and_alerts_with_its_secrets() {
    let (old, new) = (Installation::on_sqlite().await, Installation::new().await);
    let (token, operator) = (old.token("write").await, Receiver::start(Some(200)).await);
    let server = old.start(&["serve"], &[]).await;
    let api = Caller::new(&server.url, token.clone());
    let config = json!({ "url": format!("{}/s3cret", operator.url) });
    let channel = json!({ "name": "Ops", "kind": "webhook", "config": config, "is_default": true });
    api.get("create_channel", channel).await;
    let job = |name| json!({ "name": name, "monitor_type": "push" });
    let push_token = api.get("create_monitor", job("Job")).await["push_token"].take();
    api.get("create_monitor", job("Gone")).await;
    api.get("delete_monitor", json!({ "id": 2 })).await;

    let taken = old.run(&["backup", "copy"], &[]).await;
    assert!(taken.stdout.starts_with("Wrote copy: 1 monitor, "), "{}", taken.stderr);
    let refused = old.run(&["restore", "copy", "--replace"], &[]).await;
    assert!(refused.code == Some(1) && refused.stderr.contains("running"), "{}", refused.stderr);
    server.kill().await;

    let copy = old.folder().join("copy").display().to_string();
    assert!(new.run(&["restore", "--check", &copy], &[]).await.stdout.starts_with("Verified"));
    let restored = new.run(&["restore", &copy], &[]).await;
    assert!(restored.stdout.starts_with("Restored"), "{}", restored.stderr);
    assert!(new.run(&["restore", &copy], &[]).await.stderr.contains("--replace"));

    let server = new.start(&["serve"], &[]).await;
    let api = Caller::new(&server.url, token);
    let push = format!("{}/api/push/{}?status=down", server.url, push_token.as_str().unwrap());
    belfry_tour::send(api.client.get(push)).await.unwrap();
    assert_eq!(operator.heard(1).await[0].1["monitor"], "Job");
    assert_eq!(api.get("create_monitor", job("Next")).await["id"], 3);
}

#[tokio::test]
async fn a_backup_that_does_not_fit_leaves_no_file() {
    let it = Installation::on_sqlite().await;
    let store = it.database.open().await;
    let mut tx = store.write().await.unwrap();
    let noise: String = std::iter::repeat_with(fastrand::alphanumeric).take(1 << 20).collect();
    tx.set_setting("noise", &noise).await.unwrap();
    tx.commit().await.unwrap();

    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", r#"ulimit -f 256; exec "$0" backup copy"#, env!("CARGO_BIN_EXE_belfry")]);
    command.current_dir(it.folder()).env_clear().envs(it.database.variables());
    let said = String::from_utf8(command.output().await.unwrap().stderr).unwrap();
    assert!(said.contains("cannot use copy: File too large"), "{said}");
    for file in std::fs::read_dir(it.folder()).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(name != "copy" && !name.ends_with(".partial"), "{name}");
    }
}
