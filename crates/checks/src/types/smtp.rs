//! Passes when a mail server greets, answers `EHLO`, and takes the login if there is one. It sends
//! no mail, and sends a login without TLS only when told to.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belfry_domain::{Address, Cause, Problems, word_enum};
use belfry_net::{Failure, Host};
use lettre::transport::smtp::commands::{Ehlo, Quit, Starttls};
use lettre::transport::smtp::extension::ClientId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::http::Login;
use super::service::{self, Scheme, Service, ServiceFields, Wire};
use crate::fields::Group;
use crate::probe::Probe;
use crate::protocol::{Checking, Prepared, Protocol, Recipient};

const IMPLICIT_TLS_PORT: u16 = 465;
const SCHEMES: [Scheme; 2] =
    [Scheme::plain("smtp", 25), Scheme::secure("smtps", IMPLICIT_TLS_PORT)];

word_enum! {
    #[derive(Default)]
    enum Mode {
        #[default]
        Auto = "auto",
        Starttls = "starttls",
        Tls = "tls",
        None = "none",
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct SmtpFields {
    /// `tls` starts with TLS, `starttls` must upgrade to it, and `none` never does. `auto` is `tls`
    /// on port 465; elsewhere it upgrades if the server offers to, and insists if there is a login.
    smtp_security: Mode,
}

impl Group for SmtpFields {}

struct Smtp {
    service: Service,
    mode: Mode,
}

pub(super) fn prepare(
    target: &Address,
    (smtp, fields): &(SmtpFields, ServiceFields),
) -> Result<Prepared, Problems> {
    let mut service = Service::new(target, &SCHEMES, fields)?;
    let location = &mut service.location;
    location.refuse_path()?;
    let mode = match smtp.smtp_security {
        Mode::Auto if location.is_secure || location.endpoint.port == IMPLICIT_TLS_PORT => {
            Mode::Tls
        }
        Mode::Auto if location.login.is_some() => Mode::Starttls,
        mode => mode,
    };
    location.is_secure = matches!(mode, Mode::Tls | Mode::Starttls);
    Ok(Prepared::polled(Smtp { service, mode }))
}

impl Protocol for Smtp {
    fn host(&self) -> &Host {
        &self.service.location.endpoint.host
    }

    fn check<'a>(&'a self, probe: &'a mut Probe<'_>) -> Checking<'a> {
        Box::pin(async {
            let mut wire = Wire::new(match self.mode {
                Mode::Tls => self.service.open(probe).await?,
                _ => self.service.location.connect(probe).await?,
            });
            reply(&mut wire, 220).await?;
            let hello = Ehlo::new(ClientId::default()).to_string();
            let mut offers = command(&mut wire, &hello, 250).await?;
            match (self.mode, offered(&offers, "STARTTLS").is_some()) {
                (Mode::Auto | Mode::Starttls, true) => {
                    command(&mut wire, &Starttls.to_string(), 220).await?;
                    wire = Wire::new(self.service.secure(probe, wire.into_stream()).await?);
                    offers = command(&mut wire, &hello, 250).await?;
                }
                (Mode::Starttls, false) => return Err(service::no_tls()),
                _ => {}
            }
            if let Some(login) = &self.service.location.login {
                log_in(&mut wire, login, &offered(&offers, "AUTH").unwrap_or_default()).await?;
            }
            service::farewell(probe, command(&mut wire, &Quit.to_string(), 221)).await;
            Ok(())
        })
    }

    fn recipients(&self) -> Vec<Recipient> {
        self.service.recipients()
    }

    fn refine_secrets(&self, secrets: &mut Vec<String>) {
        secrets.extend(self.service.location.login.as_ref().map(plain));
    }
}

/// The arguments of an extension, if the server offers it.
fn offered<'a>(offers: &'a [String], name: &str) -> Option<Vec<&'a str>> {
    offers.iter().skip(1).find_map(|line| {
        let mut words = line.split([' ', '=']);
        words.next()?.eq_ignore_ascii_case(name).then(|| words.collect())
    })
}

async fn log_in(wire: &mut Wire, login: &Login, methods: &[&str]) -> Result<(), Failure> {
    let has = |method| methods.iter().any(|it| it.eq_ignore_ascii_case(method));
    let line = |text| BASE64_STANDARD.encode(text) + "\r\n";
    if has("PLAIN") {
        command(wire, &format!("AUTH PLAIN {}\r\n", plain(login)), 235).await?;
    } else if has("LOGIN") {
        command(wire, "AUTH LOGIN\r\n", 334).await?;
        command(wire, &line(&login.user), 334).await?;
        command(wire, &line(&login.password), 235).await?;
    } else {
        let message = "The server offers neither a PLAIN nor a LOGIN login";
        return Err(Failure::new(Cause::AuthRejected, message));
    }
    Ok(())
}

fn plain(Login { user, password }: &Login) -> String {
    BASE64_STANDARD.encode(format!("\0{user}\0{password}"))
}

async fn command(wire: &mut Wire, line: &str, wanted: u16) -> Result<Vec<String>, Failure> {
    wire.send(line.as_bytes()).await?;
    reply(wire, wanted).await
}

/// The lines of a reply whose code is `wanted`.
async fn reply(wire: &mut Wire, wanted: u16) -> Result<Vec<String>, Failure> {
    let mut lines = Vec::new();
    loop {
        let line = wire.line().await?;
        let code = line.get(..3).and_then(|code| code.parse::<u16>().ok());
        let code = code.ok_or_else(|| service::not_speaking("SMTP"))?;
        lines.push(line.get(4..).unwrap_or_default().to_owned());
        let cause = match code {
            _ if line[3..].starts_with('-') => continue,
            _ if code == wanted => return Ok(lines),
            530 | 534 | 535 | 538 => Cause::AuthRejected,
            400.. => Cause::ServerError,
            _ => Cause::ProtocolError,
        };
        return Err(Failure::new(cause, format!("SMTP {code}: {}", lines.join(" "))));
    }
}
