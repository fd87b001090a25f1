//! The greeting, TLS and the login. A password is sent in the clear only through TLS.

use belfry_domain::Cause;
use belfry_net::Failure;
use mysql_common::auth::plugins::{self, AuthProc, ChallengeResponsePlugin, Context, Response};
use mysql_common::collations::CollationId;
use mysql_common::constants::CapabilityFlags;
use mysql_common::io::ParseBuf;
use mysql_common::packets::{
    AuthPlugin, AuthSwitchRequest, HandshakePacket, HandshakeResponse, SslRequest,
};
use mysql_common::proto::MySerialize;

use super::session::{OK, Session, malformed};
use crate::probe::Probe;
use crate::types::service::{self, Location, Service, Wire};

const CAPABILITIES: CapabilityFlags = CapabilityFlags::CLIENT_PROTOCOL_41
    .union(CapabilityFlags::CLIENT_LONG_PASSWORD)
    .union(CapabilityFlags::CLIENT_SECURE_CONNECTION)
    .union(CapabilityFlags::CLIENT_TRANSACTIONS)
    .union(CapabilityFlags::CLIENT_PLUGIN_AUTH)
    .union(CapabilityFlags::CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA);
const LARGEST_PACKET: u32 = 1 << 20;
const FIRST_WITH_UTF8MB4: (u16, u16, u16) = (5, 5, 3);
const SCRAMBLE_LENGTH: usize = 20;
/// The work of encrypting grows with the cube of the key's size, which the server chooses.
const LARGEST_CHALLENGE: usize = 2048;
const MOST_ROUNDS: usize = 6;
const MORE_DATA: u8 = 0x01;
const SWITCH: u8 = 0xfe;

pub(super) async fn log_in(probe: &mut Probe<'_>, service: &Service) -> Result<Session, Failure> {
    let location = &service.location;
    let wire = Wire::new(location.connect(probe).await?);
    let mut session = Session { wire, codec: Default::default() };
    let greeting = session.receive().await?;
    let greeting: HandshakePacket = ParseBuf(&greeting).parse(()).map_err(malformed)?;
    probe.seen.server = Some(greeting.server_version_str().into());

    let database = Some(location.path.as_bytes()).filter(|name| !name.is_empty());
    let mut capabilities = CAPABILITIES & greeting.capabilities();
    capabilities.set(CapabilityFlags::CLIENT_CONNECT_WITH_DB, database.is_some());
    capabilities.set(CapabilityFlags::CLIENT_SSL, location.is_secure);
    if location.is_secure {
        if !greeting.capabilities().contains(CapabilityFlags::CLIENT_SSL) {
            return Err(service::no_tls());
        }
        let collation = CollationId::UTF8MB4_GENERAL_CI as u8;
        session.send(&bytes_of(SslRequest::new(capabilities, LARGEST_PACKET, collation))).await?;
        session.wire = Wire::new(service.secure(probe, session.wire.into_stream()).await?);
    }

    // The server asks for another method if the user's is not this one.
    let plugin = match greeting.auth_plugin() {
        Some(AuthPlugin::CachingSha2Password) => AuthPlugin::CachingSha2Password,
        _ => AuthPlugin::MysqlNativePassword,
    };
    let (mut proof, first) = Proof::start(location, &plugin, &greeting.nonce())?;
    let response = HandshakeResponse::new(
        first.data(),
        FIRST_WITH_UTF8MB4,
        Some(location.user_or("root").as_bytes()),
        database,
        Some(plugin),
        capabilities,
        None,
        LARGEST_PACKET,
    );
    session.send(&bytes_of(response)).await?;
    for _ in 0..MOST_ROUNDS {
        let packet = session.receive().await?;
        let response = match &packet[..] {
            [OK, ..] => return Ok(session),
            [MORE_DATA, data @ ..] if data.len() <= LARGEST_CHALLENGE => proof.answer(data)?,
            [SWITCH, ..] => {
                let switch: AuthSwitchRequest = ParseBuf(&packet).parse(()).map_err(malformed)?;
                let started = Proof::start(location, &switch.auth_plugin(), switch.plugin_data())?;
                proof = started.0;
                started.1
            }
            _ => break,
        };
        if let Some(data) = response.data() {
            session.send(data).await?;
        }
    }
    Err(malformed(()))
}

/// One method's progress in proving the password.
struct Proof<'a> {
    method: AuthProc,
    facts: Facts<'a>,
}

impl<'a> Proof<'a> {
    fn start(
        location: &'a Location,
        plugin: &AuthPlugin,
        nonce: &[u8],
    ) -> Result<(Self, Response), Failure> {
        let is_usable = match plugin {
            AuthPlugin::MysqlNativePassword
            | AuthPlugin::CachingSha2Password
            | AuthPlugin::Sha256Password => true,
            AuthPlugin::MysqlClearPassword => location.is_secure,
            _ => false,
        };
        let method = plugin.init().ok().filter(|_| is_usable).ok_or_else(|| {
            let name = String::from_utf8_lossy(plugin.as_bytes());
            let message = format!("The server asks for a login by {name}, which Belfry declines");
            Failure::new(Cause::AuthRejected, message)
        })?;
        let mut scramble = [0; SCRAMBLE_LENGTH];
        scramble.iter_mut().zip(nonce).for_each(|(to, from)| *to = *from);
        let mut proof = Self { method, facts: Facts { location, scramble } };
        let first = proof.answer(&scramble)?;
        Ok((proof, first))
    }

    fn answer(&mut self, challenge: &[u8]) -> Result<Response, Failure> {
        self.method.run(self.facts, challenge).map_err(|error: plugins::Error| {
            Failure::new(Cause::ProtocolError, format!("The login could not be made: {error}"))
        })
    }
}

#[derive(Clone, Copy)]
struct Facts<'a> {
    location: &'a Location,
    scramble: [u8; SCRAMBLE_LENGTH],
}

impl Context for Facts<'_> {
    fn pass(&self) -> &[u8] {
        self.location.password().as_bytes()
    }

    fn is_ipc_transport(&self) -> bool {
        false
    }

    fn is_tls_transport(&self) -> bool {
        self.location.is_secure
    }

    fn scramble(&self) -> &[u8] {
        &self.scramble
    }

    fn server_key_pem(&self) -> Option<&[u8]> {
        None
    }
}

fn bytes_of(packet: impl MySerialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    packet.serialize(&mut bytes);
    bytes
}
