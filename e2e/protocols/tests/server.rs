//! A real server on loopback, started by its script in `servers/` in a temporary folder, never as
//! root, and ended with all its children.

use std::fs::{self, File, Permissions};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use tempfile::TempDir;

pub const PASSWORD: &str = "hush-right";
const NOBODY: u32 = 65534;

pub struct Server {
    pub port: u16,
    pub tls_port: u16,
    /// Self-signed, for 127.0.0.1.
    pub certificate: String,
    folder: TempDir,
    child: Option<Child>,
}

impl Server {
    pub fn start(name: &str) -> Self {
        Self::start_with(name, &[])
    }

    pub fn start_with(name: &str, variables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let user = geteuid().is_root().then_some(NOBODY);
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let (certificate, key) = (identity.cert.pem(), identity.signing_key.serialize_pem());
        for (name, pem) in [("cert.pem", &certificate), ("key.pem", &key)] {
            let path = folder.path().join(name);
            fs::write(&path, pem).unwrap();
            fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
            chown(path, user, user).unwrap();
        }
        chown(folder.path(), user, user).unwrap();

        // The script is passed as text, since that user may not be able to read the checkout.
        let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../e2e/protocols/servers");
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(fs::read_to_string(scripts.join(name)).unwrap());
        command.current_dir(&folder).env_clear().envs(variables.iter().copied());
        command.envs([("PATH", "/usr/sbin:/usr/bin:/sbin:/bin"), ("PASSWORD", PASSWORD)]);
        command.envs([("HOME", folder.path()), ("TMPDIR", folder.path())]);
        let ports = free_ports();
        let names = ["PORT", "TLS_PORT", "SPARE_PORT"];
        command.envs(names.into_iter().zip(ports.map(|port| port.to_string())));
        if let Some(user) = user {
            command.uid(user).gid(user).env("STARTED_BY_ROOT", "1");
        }
        let log = File::create(folder.path().join("log")).unwrap();
        command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
        let child = Some(command.process_group(0).spawn().unwrap());
        Self { port: ports[0], tls_port: ports[1], certificate, folder, child }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn assert_running(&mut self) {
        let ended = self.child.as_mut().unwrap().try_wait().unwrap();
        assert_eq!(ended, None, "the server has ended; is it installed?");
    }

    /// It may first tidy up, as PostgreSQL does its shared memory.
    pub fn stop(&mut self) {
        let Some(mut child) = self.child.take() else { return };
        let group = Pid::from_child(&child);
        kill_process_group(group, Signal::TERM).ok();
        for _ in 0..100 {
            if child.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
        kill_process_group(group, Signal::KILL).ok();
        child.wait().unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
        if std::thread::panicking() {
            let log = fs::read_to_string(self.path("log")).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "The server's log ends:\n{}",
                lines[lines.len().saturating_sub(20)..].join("\n")
            );
        }
    }
}

/// From below the range that outgoing connections use, so that none is taken before it is bound.
fn free_ports() -> [u16; 3] {
    let is_free = |port| {
        TcpListener::bind(("127.0.0.1", port)).is_ok()
            && UdpSocket::bind(("127.0.0.1", port)).is_ok()
    };
    std::iter::repeat_with(|| fastrand::u16(20_000..30_000))
        .map(|first| [first, first + 1, first + 2])
        .find(|ports| ports.iter().copied().all(is_free))
        .unwrap()
}
