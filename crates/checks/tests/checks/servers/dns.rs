//! A resolver that answers as it is told.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hickory_resolver::proto::op::{Message, ResponseCode};
use hickory_resolver::proto::rr::{RData, Record, RecordType};
use tokio::net::UdpSocket;

pub enum Answer {
    /// Those of the type that was asked for are sent, with this TTL.
    Records(Vec<RData>, u32),
    Code(ResponseCode),
    Silence,
}

impl Answer {
    /// From lines such as `MX 10 mail.test.`.
    pub fn records(lines: &[&str]) -> Self {
        Self::lasting(60, lines)
    }

    pub fn lasting(ttl: u32, lines: &[&str]) -> Self {
        let records = lines.iter().map(|line| {
            let (record_type, data) = line.split_once(' ').unwrap();
            RData::try_from_str(record_type.parse().unwrap(), data).unwrap()
        });
        Self::Records(records.collect(), ttl)
    }
}

pub struct Resolver {
    pub address: SocketAddr,
    questions: Arc<AtomicUsize>,
}

impl Resolver {
    pub async fn start(answer: impl Fn(&str, RecordType) -> Answer + Send + 'static) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        let resolver = Self { address: socket.local_addr().unwrap(), questions: Arc::default() };
        let questions = resolver.questions.clone();
        tokio::spawn(async move {
            let mut buffer = [0; 1500];
            while let Ok((length, asker)) = socket.recv_from(&mut buffer).await {
                questions.fetch_add(1, Ordering::Relaxed);
                let mut message = Message::from_vec(&buffer[..length]).unwrap().into_response();
                let query = message.queries[0].clone();
                match answer(&query.name().to_ascii(), query.query_type()) {
                    Answer::Records(records, ttl) => message.answers.extend(
                        (records.into_iter())
                            .filter(|data| data.record_type() == query.query_type())
                            .map(|data| Record::from_rdata(query.name().clone(), ttl, data)),
                    ),
                    Answer::Code(code) => message.metadata.response_code = code,
                    Answer::Silence => continue,
                }
                socket.send_to(&message.to_vec().unwrap(), asker).await.unwrap();
            }
        });
        resolver
    }

    pub fn questions(&self) -> usize {
        self.questions.load(Ordering::Relaxed)
    }
}
