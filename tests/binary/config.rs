//! `belfry config`, and a document given to `serve`.

use crate::process::Installation;

const DOCUMENT: &str = "monitors:
  - name: Shop
    target: http://127.0.0.1:9/?key=${KEY}
    active: false
";
const KEY: (&str, &str) = ("KEY", "s3cret-k3y");

#[tokio::test]
async fn a_mistake_stops_the_start_and_names_its_line_and_field() {
    let it = Installation::new().await;
    it.write("belfry.yaml", &format!("{DOCUMENT}    retries: many\n"));
    let start = it.run(&["serve", "--config", "belfry.yaml"], &[KEY]).await;
    assert_eq!(start.code, Some(1));
    assert!(
        start.stderr.contains("monitors[0].retries: must be a whole number"),
        "{}",
        start.stderr
    );
    assert!(start.stderr.contains("(line 5)"), "{}", start.stderr);
    assert!(!it.run(&["config", "export"], &[]).await.stdout.contains("Shop"));
}

#[tokio::test]
async fn a_file_saved_on_windows_takes_its_secret_from_dotenv() {
    let it = Installation::new().await;
    it.write("belfry.yaml", &format!("\u{feff}{}", DOCUMENT.replace('\n', "\r\n")));
    it.write(".env", "\u{feff}KEY=s3cret-k3y\r\n");
    let checked = it.run(&["config", "check", "belfry.yaml"], &[]).await;
    assert!(checked.stdout.starts_with("create monitors: Shop\nValid"), "{}", checked.stderr);
    assert!(!it.run(&["config", "export"], &[]).await.stdout.contains("Shop"));

    it.run(&["config", "apply", "belfry.yaml"], &[]).await;
    assert!(!it.run(&["config", "export"], &[]).await.stdout.contains(KEY.1));
    assert!(
        it.run(&["config", "export", "--secrets"], &[]).await.stdout.contains("?key=s3cret-k3y\n")
    );
}

#[tokio::test]
async fn a_mistake_in_dotenv_is_told_by_its_line_and_never_quoted() {
    let it = Installation::new().await;
    for line in ["URL=postgres://ann:hunter2@db/?options=-c a=b", "KEY='hunter2", "hunter2 x"] {
        it.write(".env", &format!("# Keys\nA=b\n{line}\nB=c\n"));
        let said = it.run(&["token", "list"], &[]).await.stderr;
        assert!(said.contains("cannot read line 3;") && !said.contains("hunter2"), "{said}");
    }
}

#[tokio::test]
async fn a_command_that_needs_data_does_not_make_a_mistyped_folder() {
    let it = Installation::on_sqlite().await;
    for command in ["config export", "user list", "token list", "page export a", "respond log"] {
        let args = Vec::from_iter(command.split(' '));
        let said = it.run(&args, &[("DATA_DIR", "dta")]).await.stderr;
        assert!(said.contains("there is no data in dta"), "{command}: {said}");
        assert!(!it.folder().join("dta").exists());
    }
}

#[tokio::test]
async fn a_server_is_configured_from_afar_with_the_files_own_lines_and_variables() {
    let (there, here) = (Installation::new().await, Installation::new().await);
    let (server, token) = (there.start(&[], &[]).await, there.token("write").await);
    let remote = [("BELFRY_URL", server.url.as_str()), ("BELFRY_TOKEN", &token), KEY];

    here.write("belfry.yaml", &format!("{DOCUMENT}    depends_on: [Nothing]\n"));
    let refused = here.run(&["config", "apply", "belfry.yaml"], &remote).await;
    assert!(
        refused.stderr.ends_with("there is no monitor \"Nothing\" (line 5)\n"),
        "{}",
        refused.stderr
    );

    here.write("belfry.yaml", DOCUMENT);
    assert_eq!(here.run(&["config", "apply", "belfry.yaml"], &remote).await.code, Some(0));
    assert!(here.run(&["config", "export", "--secrets"], &remote).await.stdout.contains(KEY.1));
    assert!(!server.log().contains(KEY.1));
    assert!(server.stop().await.success());
}

#[tokio::test]
async fn a_second_server_on_the_same_data_is_refused() {
    let it = Installation::new().await;
    let _first = it.start(&["serve"], &[]).await;
    assert!(it.run(&["serve"], &[]).await.stderr.contains("another Belfry is running"));
}
