//! The target of all checks, and the witness to them: its log says what really arrived.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use belfry_domain::Time;
use itertools::Itertools;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair,
    PKCS_ECDSA_P256_SHA256,
};
use tempfile::TempDir;

use crate::process::{self, Process};

pub struct Nginx {
    pub process: Process,
    plain: SocketAddr,
    secure: SocketAddr,
    folder: TempDir,
}

pub struct Request {
    pub at: Time,
    /// The number in the URL.
    pub monitor: usize,
    /// Whether it was the first on its connection, after a full handshake if there was one.
    pub is_fresh: bool,
}

impl Nginx {
    /// One process, which answers `/N` with a short text and logs it. `more` joins the server's
    /// block.
    pub async fn start(more: &str) -> Result<Self> {
        let folder = process::folder()?;
        let (plain, secure) = (process::free_address()?, process::free_address()?);
        // P-384, which some builds prefer, would triple the cost of a handshake.
        let configuration = format!(
            "daemon off; master_process off; pid nginx.pid; error_log stderr;
             events {{ worker_connections 8192; }}
             http {{
                 log_format checks '$msec $uri $connection_requests $ssl_session_reused';
                 access_log off;
                 client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
                 uwsgi_temp_path .; scgi_temp_path .;
                 server {{
                     listen {plain} backlog=4096;
                     listen {secure} backlog=4096 ssl;
                     ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                     ssl_protocols TLSv1.3; ssl_ecdh_curve X25519;
                     location ~ ^/[0-9]+$ {{
                         access_log checks.log checks buffer=64k flush=500ms;
                         return 200 'ok';
                     }}
                     {more}
                 }}
             }}"
        );
        for (name, text) in certificates()?.into_iter().chain([("nginx.conf", configuration)]) {
            fs::write(folder.path().join(name), text)?;
        }
        let mut command = process::command("nginx");
        command.arg("-p").arg(folder.path()).args(["-c", "nginx.conf", "-e", "stderr"]);
        let mut process = Process::start(&mut command, folder.path())?;
        process.until_listening(plain).await?;
        Ok(Self { process, plain, secure, folder })
    }

    /// Without a closing slash.
    pub fn origin(&self, is_secure: bool) -> String {
        if is_secure {
            format!("https://{}", self.secure)
        } else {
            format!("http://{}", self.plain)
        }
    }

    /// For `SSL_CERT_FILE`.
    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("authority.pem")
    }

    /// Those logged so far, which lags by up to half a second until it is stopped.
    pub fn requests(&self) -> Result<Vec<Request>> {
        let log = fs::read_to_string(self.folder.path().join("checks.log"))?;
        let whole_lines = log.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
        let parse = |line: &str| {
            let (at, path, nth, reused) = line.split(' ').collect_tuple().context("a log line")?;
            Ok(Request {
                at: Time::from_millis(at.replace('.', "").parse()?),
                monitor: path[1..].parse()?,
                is_fresh: nth == "1" && reused != "r",
            })
        };
        whole_lines.map(parse).collect()
    }
}

/// For 127.0.0.1. The library would choose P-384, which few sites use and which slows Go most.
fn certificates() -> Result<[(&'static str, String); 3]> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "Benchmark authority");
    let authority =
        CertifiedIssuer::self_signed(authority, KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?)?;
    let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
    let certificate = CertificateParams::new(["127.0.0.1".into()])?.signed_by(&key, &authority)?;
    Ok([
        ("authority.pem", authority.pem()),
        ("certificate.pem", certificate.pem()),
        ("key.pem", key.serialize_pem()),
    ])
}
