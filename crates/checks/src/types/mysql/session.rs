//! Packets, and queries made of them. An error packet is always a failure.

use belfry_domain::Cause;
use belfry_net::Failure;
use bytes::BytesMut;
use mysql_common::constants::Command;
use mysql_common::io::ParseBuf;
use mysql_common::proto::codec::PacketCodec;

use crate::types::service::{Wire, not_speaking};

pub(super) const OK: u8 = 0x00;
const NULL: u8 = 0xfb;
const END: u8 = 0xfe;
const ERROR: u8 = 0xff;
/// A row can start as an end marker does, but is then at least this long.
const SHORTEST_ROW_LIKE_END: usize = 9;
/// Access denied to a database or a user, a host that is blocked or not allowed, a password that
/// has expired, and an account that is locked.
const REFUSED_LOGINS: [u16; 9] = [1044, 1045, 1129, 1130, 1698, 1820, 1862, 3118, 4151];

pub(super) struct Session {
    pub wire: Wire,
    pub codec: PacketCodec,
}

impl Session {
    pub async fn send(&mut self, mut payload: &[u8]) -> Result<(), Failure> {
        let mut packet = BytesMut::new();
        self.codec.encode(&mut payload, &mut packet).map_err(malformed)?;
        self.wire.send(&packet).await
    }

    pub async fn receive(&mut self) -> Result<Vec<u8>, Failure> {
        let mut payload = Vec::new();
        let decode = |unread: &mut BytesMut| {
            Ok(self.codec.decode(unread, &mut payload).map_err(malformed)?.then_some(()))
        };
        self.wire.receive(decode).await?;
        match payload[..] {
            [ERROR, low, high, ref rest @ ..] => {
                Err(refusal(u16::from_le_bytes([low, high]), rest))
            }
            _ => Ok(payload),
        }
    }

    /// The first value of the first row, if there is one and it is not NULL.
    pub async fn query(&mut self, query: &str) -> Result<Option<String>, Failure> {
        self.command(Command::COM_QUERY, query).await?;
        if self.receive().await?.starts_with(&[OK]) {
            return Ok(None);
        }
        let _first_column = self.first_until_end().await?;
        let Some(row) = self.first_until_end().await?.filter(|row| !row.starts_with(&[NULL]))
        else {
            return Ok(None);
        };
        let value = ParseBuf(&row).checked_eat_lenenc_str().ok_or_else(|| malformed(()))?;
        Ok(Some(String::from_utf8_lossy(value).into_owned()))
    }

    pub async fn quit(&mut self) -> Result<(), Failure> {
        self.command(Command::COM_QUIT, "").await
    }

    async fn command(&mut self, command: Command, text: &str) -> Result<(), Failure> {
        self.codec.reset_seq_id();
        self.send(&[&[command as u8], text.as_bytes()].concat()).await
    }

    async fn first_until_end(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        let mut first = None;
        loop {
            let packet = self.receive().await?;
            if packet.starts_with(&[END]) && packet.len() < SHORTEST_ROW_LIKE_END {
                return Ok(first);
            }
            first.get_or_insert(packet);
        }
    }
}

/// `rest` holds `#` and a SQLSTATE before the message, except in place of the greeting.
fn refusal(code: u16, rest: &[u8]) -> Failure {
    let message = rest.strip_prefix(b"#").and_then(|rest| rest.get(5..)).unwrap_or(rest);
    let is_login = REFUSED_LOGINS.contains(&code);
    let cause = if is_login { Cause::AuthRejected } else { Cause::ServerError };
    Failure::new(cause, format!("MySQL error {code}: {}", String::from_utf8_lossy(message)))
}

pub(super) fn malformed<E>(_: E) -> Failure {
    not_speaking("MySQL")
}
