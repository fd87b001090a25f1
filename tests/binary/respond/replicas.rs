//! Two replicas on one PostgreSQL.

use rustix::process::Signal;

use super::Setup;
use crate::cluster::SECRET_KEY;
use crate::process::Installation;

#[tokio::test]
#[ignore = "e2e/cluster/run runs it"]
async fn a_cluster_of_two_replicas_writes_one_report_though_one_is_stopped() {
    let setup = Setup::new().await;
    let mut elsewhere = Installation::new().await;
    let database = &setup.installation.database.options.database_url;
    elsewhere.database.options.database_url = Some(database.clone().expect("it needs PostgreSQL"));
    let set_states = |states| setup.openstatus.workspace().monitor(1).unwrap().set_states(states);

    // Alone, the first is sure to be the one that holds the page.
    let first = setup.start(&[SECRET_KEY]).await;
    set_states(["error"; 3]);
    setup.send(&first, 1, "error").await;
    setup.report_with(1).await;
    first.logged("published").await;
    let second = elsewhere.start(&["respond"], &setup.variables(&[SECRET_KEY])).await;

    first.signal(Signal::STOP);
    set_states(["active"; 3]);
    setup.send(&second, 1, "recovered").await;
    assert_eq!(setup.report_with(2).await.timeline(), ["investigating", "resolved"]);

    first.signal(Signal::CONT);
    assert!(first.stop().await.success());
    assert_eq!(setup.report_with(2).await.timeline(), ["investigating", "resolved"]);
}
