//! Passes when an MQTT broker takes the login and, if a topic is named, delivers a message on it.
//! It publishes nothing, and leaves no session behind.

use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use bytes::BytesMut;
use rumqttc::{
    ConnAck, Connect, ConnectReturnCode, Error, Login, Packet, QoS, Subscribe, SubscribeReasonCode,
};
use tokio::time::timeout_at;

use super::service::{self, Expectation, Scheme, Service, ServiceFields, ValueFields, Wire};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const SCHEMES: [Scheme; 2] = [Scheme::plain("mqtt", 1883), Scheme::secure("mqtts", 8883)];
/// Longer than any check. Some brokers refuse zero, which would turn it off.
const KEEP_ALIVE_SECONDS: u16 = 600;
/// With its prefix, within the 23 characters that every broker must take.
const ID_LENGTH: usize = 16;

struct Mqtt {
    service: Service,
    expectation: Expectation,
}

pub(super) fn prepare(
    target: &Address,
    (value, fields): &(ValueFields, ServiceFields),
) -> Result<Prepared, Problems> {
    let (service, expectation) = (Service::new(target, &SCHEMES, fields)?, value.prepare()?);
    let topic = &service.location.path;
    if (expectation.is_set() || !topic.is_empty()) && !rumqttc::valid_filter(topic) {
        let reason = "must have a topic as its path, such as mqtt://broker/sensors/+/state";
        return Err(Problems::one("target", reason));
    }
    Ok(Prepared::polled(Mqtt { service, expectation }))
}

impl Protocol for Mqtt {
    fn host(&self) -> &Host {
        &self.service.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut wire = Wire::new(self.service.open(probe).await?);
            self.log_in(&mut wire).await?;
            let (topic, mut message) = (&self.service.location.path, None);
            if !topic.is_empty() {
                let waited = timeout_at(probe.deadline, first_message(&mut wire, topic)).await;
                message = Some(waited.map_err(|_| {
                    let message =
                        format!("The broker is up, but no message came on {topic} in time");
                    Failure::new(Cause::ResponseTimeout, message)
                })??);
            }
            service::farewell(probe, send(&mut wire, Packet::Disconnect)).await;
            self.expectation.judge(probe, message.as_deref())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.service.recipients()
    }
}

impl Mqtt {
    async fn log_in(&self, wire: &mut Wire) -> Result<(), Failure> {
        // A broker drops the older of two clients with one id.
        let mut connect = Connect::new(format!("belfry{}", belfry_net::random::token(ID_LENGTH)));
        connect.keep_alive = KEEP_ALIVE_SECONDS;
        let login = self.service.location.login.as_ref();
        connect.login = login.map(|login| Login::new(&login.user, &login.password));
        send(wire, Packet::Connect(connect)).await?;
        let Packet::ConnAck(ConnAck { code, .. }) = receive(wire).await? else {
            return Err(service::not_speaking("MQTT"));
        };
        let (cause, what) = match code {
            ConnectReturnCode::Success => return Ok(()),
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized => {
                (Cause::AuthRejected, "refused the login")
            }
            ConnectReturnCode::BadClientId => (Cause::AuthRejected, "refused Belfry's client id"),
            ConnectReturnCode::ServiceUnavailable => (Cause::ServerError, "says it is unavailable"),
            ConnectReturnCode::RefusedProtocolVersion => {
                (Cause::ProtocolError, "does not speak MQTT 3.1.1")
            }
        };
        Err(Failure::new(cause, format!("The broker {what}")))
    }
}

async fn first_message(wire: &mut Wire, topic: &str) -> Result<String, Failure> {
    let subscribe = Subscribe { pkid: 1, ..Subscribe::new(topic, QoS::AtMostOnce) };
    send(wire, Packet::Subscribe(subscribe)).await?;
    loop {
        match receive(wire).await? {
            Packet::Publish(it) => return Ok(String::from_utf8_lossy(&it.payload).into_owned()),
            Packet::SubAck(it) if it.return_codes.contains(&SubscribeReasonCode::Failure) => {
                let message = format!("The broker refused a subscription to {topic}");
                return Err(Failure::new(Cause::AuthRejected, message));
            }
            _ => {}
        }
    }
}

async fn send(wire: &mut Wire, packet: Packet) -> Result<(), Failure> {
    let mut bytes = BytesMut::new();
    packet.write(&mut bytes, usize::MAX).expect("the settings bound a packet's size");
    wire.send(&bytes).await
}

async fn receive(wire: &mut Wire) -> Result<Packet, Failure> {
    let decode = |unread: &mut BytesMut| match Packet::read(unread, usize::MAX) {
        Ok(packet) => Ok(Some(packet)),
        Err(Error::InsufficientBytes(_)) => Ok(None),
        Err(_) => Err(service::not_speaking("MQTT")),
    };
    wire.receive(decode).await
}
