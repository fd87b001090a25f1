//! Which functions an idle `serve` and an idle `respond` have run, for `build.rs` to link together.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use belfry_testkit::openstatus::{OpenStatus, WRITE_KEY, Workspace};
use regex::Regex;

use crate::Bench;
use crate::process::{self, Process};

/// Long enough for each loop to have had a turn.
const IDLING: Duration = Duration::from_secs(12);
const LONGEST_PREFIX: usize = 80;

/// The start of each one's symbol, without the hash that changes from build to build.
pub async fn functions(bench: &Bench) -> Result<BTreeSet<String>> {
    let platform = OpenStatus::start(Workspace::with_page(["Shop"])).await;
    let function = Regex::new(r"^fn=([A-Za-z_][\w$.]*?)(17h[0-9a-f]{16}E.*|'\d+)?$")?;
    let (own, mut functions) = (bench.belfry.to_str(), BTreeSet::new());
    for name in ["serve", "respond"] {
        let (folder, address) = (process::folder()?, process::free_address()?);
        let mut command = process::command("valgrind");
        command.args(["--tool=callgrind", "--callgrind-out-file=calls"]);
        command.args(["--demangle=no", "--compress-strings=no"]).arg(&bench.belfry).arg(name);
        command.env("HOST", address.ip().to_string()).env("PORT", address.port().to_string());
        command.env("OPENSTATUS_API_URL", &platform.url).env("OPENSTATUS_API_KEY", WRITE_KEY);
        command.env("DRY_RUN", "false").env("WEBHOOK_SECRET", "bench");
        let mut process = Process::start(&mut command, folder.path())?;
        process.until_listening(address).await?;
        tokio::time::sleep(IDLING).await;
        process.stop().await?;

        let (calls, mut object) = (fs::read_to_string(folder.path().join("calls"))?, None);
        for line in calls.lines() {
            object = line.strip_prefix("ob=").or(object);
            // Those that are already linked together are in a section that it gives to no object.
            let is_own = object == own || object == Some("???");
            if let Some(found) = function.captures(line).filter(|_| is_own) {
                functions.insert(found[1].chars().take(LONGEST_PREFIX).collect());
            }
        }
    }
    ensure!(functions.contains("main"), "the binary has no symbols; build it with -C strip=none");
    Ok(functions)
}
