use std::fs;

use crate::process::Installation;

#[tokio::test]
async fn a_page_is_exported_as_files_and_a_private_one_only_on_request() {
    let installation = Installation::new().await;
    let document = "status_pages:
  - { slug: acme, title: Acme, published: true, sections: [{ monitors: [{ name: Support }] }] }
  - { slug: staff, title: Staff, published: true, password: sesame }
  - { slug: draft, title: Draft }";
    installation.write("belfry.yaml", document);
    let applied = installation.run(&["config", "apply", "belfry.yaml"], &[]).await;
    assert_eq!(applied.code, Some(0), "{}", applied.stderr);
    let site = installation.folder().join("site");
    fs::create_dir_all(site.join("incidents")).unwrap();
    for file in ["7.html", "notes.txt"] {
        fs::write(site.join("incidents").join(file), "from before").unwrap();
    }

    let export =
        async |args: &[&str]| installation.run(&[&["page", "export"], args].concat(), &[]).await;
    let exported = export(&["acme", "--out", "site", "--url", "https://copy.test/"]).await;
    assert_eq!(exported.code, Some(0), "{}", exported.stderr);
    let read = |path| fs::read_to_string(site.join(path)).unwrap_or_default();
    assert!(
        read("index.html").contains("Support") && read("index.html").contains("./history.html")
    );
    assert!(read("api/v2/summary.json").contains(r#""url":"https://copy.test""#));
    assert_eq!([read("incidents/7.html"), read("incidents/notes.txt")], ["", "from before"]);

    for (slug, reason) in
        [("staff", "has a password"), ("draft", "not published"), ("x", "no status page")]
    {
        assert!(export(&[slug]).await.stderr.contains(reason), "{slug}");
        assert!(!installation.folder().join(slug).exists());
    }
    assert_eq!(export(&["staff", "--without-password"]).await.code, Some(0));
}
