//! Prometheus and blackbox_exporter, set up as the exporter's documentation shows.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;

use crate::process::{self, Process};
use crate::usage::Usage;

pub struct Prometheus {
    server: Process,
    exporter: Process,
    _folder: TempDir,
}

impl Prometheus {
    pub async fn start(targets: &[String], interval: Duration, authority: &Path) -> Result<Self> {
        let folder = process::folder()?;
        let (server_address, exporter_address) =
            (process::free_address()?, process::free_address()?);
        let modules = json!({
            "modules": { "http": { "prober": "http", "http": { "preferred_ip_protocol": "ip4" } } },
        });
        let scraping = json!({
            "scrape_configs": [{
                "job_name": "blackbox",
                "scrape_interval": format!("{}s", interval.as_secs()),
                "metrics_path": "/probe",
                "params": { "module": ["http"] },
                "static_configs": [{ "targets": targets }],
                "relabel_configs": [
                    { "source_labels": ["__address__"], "target_label": "__param_target" },
                    { "source_labels": ["__param_target"], "target_label": "instance" },
                    { "target_label": "__address__", "replacement": exporter_address },
                ],
            }],
        });
        let start = async |program: &str, configuration: String, address| {
            let file = format!("{program}.yml");
            fs::write(folder.path().join(&file), configuration)?;
            let mut command = process::command(program);
            command
                .arg(format!("--config.file={file}"))
                .arg(format!("--web.listen-address={address}"));
            // Debian's build would otherwise write to /var/lib.
            command.args((program == "prometheus").then_some("--storage.tsdb.path=data"));
            let mut process =
                Process::start(command.env("SSL_CERT_FILE", authority), folder.path())?;
            process.until_listening(address).await.map(|()| process)
        };
        let exporter =
            start("prometheus-blackbox-exporter", modules.to_string(), exporter_address).await?;
        let server = start("prometheus", scraping.to_string(), server_address).await?;
        Ok(Self { server, exporter, _folder: folder })
    }

    /// Of both together.
    pub fn usage(&self) -> Result<Usage> {
        Ok(self.server.usage()? + self.exporter.usage()?)
    }
}
