//! Passes when a broker takes the login and opens a virtual host, over AMQP 0-9-1.

use amq_protocol::frame::{AMQPFrame, ProtocolVersion, WriteContext, gen_frame, parse_frame};
use amq_protocol::protocol::AMQPClass;
use amq_protocol::protocol::connection::{AMQPMethod as Method, Close, Open, StartOk, TuneOk};
use amq_protocol::types::{AMQPValue, FieldTable, ShortString};
use belfry_domain::{Address, Cause, Problems};
use belfry_net::{Failure, Host};
use bytes::{Buf, BytesMut};

use super::service::{self, Scheme, Service, ServiceFields, Wire};
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const SCHEMES: [Scheme; 2] = [Scheme::plain("amqp", 5672), Scheme::secure("amqps", 5671)];
const REPLY_SUCCESS: u16 = 200;
const ACCESS_REFUSED: u16 = 403;

struct Rabbitmq {
    service: Service,
    virtual_host: ShortString,
}

pub(super) fn prepare(target: &Address, fields: &ServiceFields) -> Result<Prepared, Problems> {
    let service = Service::new(target, &SCHEMES, fields)?;
    let name = Some(service.location.path.as_str()).filter(|path| !path.is_empty());
    let virtual_host = ShortString::try_new(name.unwrap_or("/"))
        .map_err(|_| Problems::one("target", "must name a virtual host of at most 255 bytes"))?;
    Ok(Prepared::polled(Rabbitmq { service, virtual_host }))
}

impl Protocol for Rabbitmq {
    fn host(&self) -> &Host {
        &self.service.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut wire = Wire::new(self.service.open(probe).await?);
            let header = AMQPFrame::ProtocolHeader(ProtocolVersion::amqp_0_9_1());
            let Method::Start(_) = exchange(&mut wire, header).await? else {
                return Err(malformed());
            };
            let Method::Tune(tune) = exchange(&mut wire, self.login()).await? else {
                return Err(malformed());
            };
            let (channel_max, frame_max) = (tune.channel_max, tune.frame_max);
            send(&mut wire, frame(Method::TuneOk(TuneOk { channel_max, frame_max, heartbeat: 0 })))
                .await?;
            let open = frame(Method::Open(Open { virtual_host: self.virtual_host.clone() }));
            let Method::OpenOk(_) = exchange(&mut wire, open).await? else {
                return Err(malformed());
            };
            let close = Close { reply_code: REPLY_SUCCESS, ..Close::default() };
            service::farewell(probe, exchange(&mut wire, frame(Method::Close(close)))).await;
            Ok(())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.service.recipients()
    }
}

impl Rabbitmq {
    fn login(&self) -> AMQPFrame {
        let login = self.service.location.login.as_ref();
        let (user, password) = login.map_or(("guest", "guest"), |it| (&it.user, &it.password));
        // Without this capability, RabbitMQ refuses a login by hanging up.
        let mut capabilities = FieldTable::default();
        capabilities.insert("authentication_failure_close".into(), AMQPValue::Boolean(true));
        let mut client_properties = FieldTable::default();
        client_properties.insert("product".into(), AMQPValue::LongString("Belfry".into()));
        client_properties.insert("capabilities".into(), AMQPValue::FieldTable(capabilities));
        frame(Method::StartOk(StartOk {
            client_properties,
            mechanism: "PLAIN".into(),
            response: format!("\0{user}\0{password}").into(),
            locale: "en_US".into(),
        }))
    }
}

fn frame(method: Method) -> AMQPFrame {
    AMQPFrame::Method(0, AMQPClass::Connection(method))
}

async fn send(wire: &mut Wire, frame: AMQPFrame) -> Result<(), Failure> {
    let written = gen_frame(&frame)(WriteContext::from(Vec::new())).map(|it| it.write);
    wire.send(&written.expect("the settings make valid frames")).await
}

/// The broker's answer to `frame`, unless that is to close the connection.
async fn exchange(wire: &mut Wire, frame: AMQPFrame) -> Result<Method, Failure> {
    send(wire, frame).await?;
    match wire.receive(decode).await? {
        AMQPFrame::Method(_, AMQPClass::Connection(Method::Close(close))) => {
            let Close { reply_code, reply_text, .. } = close;
            let is_login = reply_code == ACCESS_REFUSED || reply_text.as_str().contains("refused");
            let cause = if is_login { Cause::AuthRejected } else { Cause::ServerError };
            Err(Failure::new(cause, format!("AMQP error {reply_code}: {reply_text}")))
        }
        AMQPFrame::Method(_, AMQPClass::Connection(method)) => Ok(method),
        _ => Err(malformed()),
    }
}

fn decode(unread: &mut BytesMut) -> Result<Option<AMQPFrame>, Failure> {
    match parse_frame(&unread[..]) {
        Ok((rest, frame)) => {
            let length = unread.len() - rest.len();
            unread.advance(length);
            Ok(Some(frame))
        }
        Err(error) if error.is_incomplete() => Ok(None),
        Err(_) => Err(malformed()),
    }
}

fn malformed() -> Failure {
    service::not_speaking("AMQP 0-9-1")
}
