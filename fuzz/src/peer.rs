//! A target on loopback that answers one check with the fuzzer's bytes.

use std::future::pending;
use std::time::Duration;

use belfry_checks::{Checker, Settings};
use belfry_domain::Time;
use belfry_net::{Network, Policy};
use serde_json::Value;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, UdpSocket};
use tokio::runtime::Runtime;

/// Stands for the peer's address in a monitor's fields.
pub const HERE: &str = "peer.invalid:1";
pub const PASSWORD: &str = "hush-pass";

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Greets,
    Answers,
    /// With the question's bytes 40 to 48 at 24, which is how NTP knows its answer.
    AnswersDatagram,
}

pub struct Peer {
    runtime: Runtime,
    checker: Checker,
}

impl Peer {
    pub fn new() -> Self {
        let runtime = crate::runtime();
        let checker = runtime.block_on(async { Checker::new(Network::new(Policy::default())) });
        Self { runtime, checker }
    }

    /// Does nothing if the fields are refused.
    pub fn check(&self, fields: &Value, manner: Manner, said: &[u8]) {
        self.runtime.block_on(async {
            if manner == Manner::AnswersDatagram {
                let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
                let port = socket.local_addr().unwrap().port();
                // Rubbish is ignored, so only the deadline ends such a check.
                self.run(fields, port, Duration::from_millis(25), answer(socket, said)).await;
            } else {
                let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
                let port = listener.local_addr().unwrap().port();
                self.run(fields, port, Duration::from_secs(1), talk(listener, manner, said)).await;
            }
        });
    }

    async fn run(&self, fields: &Value, port: u16, timeout: Duration, serving: impl Future) {
        let fields = fields.to_string().replace(HERE, &format!("127.0.0.1:{port}"));
        let Ok(settings) = Settings::parse(serde_json::from_str(&fields).unwrap()) else { return };
        let check = tokio::select! {
            check = self.checker.run(&settings, timeout, Time::EPOCH) => check,
            never = async { serving.await; pending().await } => never,
        };
        assert!(check.message.chars().count() <= 500 && !check.message.contains(char::is_control));
        assert!(!fields.contains("basic_auth_pass") || !format!("{check:?}").contains(PASSWORD));
    }
}

async fn talk(listener: TcpListener, manner: Manner, said: &[u8]) -> io::Result<u64> {
    let (mut stream, _) = listener.accept().await?;
    // Leaves no port waiting, of which a fuzzer would soon run out.
    stream.set_zero_linger()?;
    if manner == Manner::Answers {
        stream.read_u8().await?;
    }
    stream.write_all(said).await?;
    stream.shutdown().await?;
    io::copy(&mut stream, &mut io::sink()).await
}

async fn answer(socket: UdpSocket, said: &[u8]) -> io::Result<usize> {
    let (mut question, mut said) = ([0; 48], said.to_vec());
    let (_, asker) = socket.recv_from(&mut question).await?;
    if let Some(origin) = said.get_mut(24..32) {
        origin.copy_from_slice(&question[40..]);
    }
    socket.send_to(&said, asker).await
}
