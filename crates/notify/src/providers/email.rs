//! Mail over SMTP. A repeat has the same `Message-ID`, and an outage's mails form one thread.

use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use belfry_domain::alert::Mail;
use belfry_domain::{Problems, Time, word_enum};
use belfry_net::{Chooser, Family, Host};
use lettre::message::header::{self, ContentType, HeaderName, HeaderValue};
use lettre::message::{Mailbox, Mailboxes, MessageBuilder, MultiPart};
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::extension::{ClientId, MailParameter};
use lettre::transport::smtp::{self, commands};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::Provider;
use crate::fields::{Line, Token};
use crate::markup::Markup::Plain;
use crate::sender::TIMEOUT;
use crate::{Error, Message, Sender};

/// How long an alert is tried again for a recipient who is refused for now, before the others get it.
const WAIT_FOR_ALL: Duration = Duration::from_secs(45);

/// Sends plain-text mail through an SMTP server. Status pages can mail their subscribers through it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Email {
    /// The server's name or address.
    host: Line,
    /// When left out: 587 for `starttls`, 465 for `tls`, 25 for `none`.
    port: Option<u16>,
    /// With `starttls`, a server that does not offer it is refused.
    #[serde(default = "starttls")]
    security: Security,
    /// Accept any certificate.
    #[serde(default)]
    ignore_tls: bool,
    /// For a server that wants a login.
    username: Option<Line>,
    /// That login's password.
    password: Option<Token>,
    /// An address, or `Name <address>`.
    from: Line,
    /// Addresses, separated by commas.
    to: Line,
    /// Put before each alert's subject.
    subject_prefix: Option<Line>,
}

word_enum! {
    enum Security {
        StartTls = "starttls",
        Tls = "tls",
        None = "none",
    }
}

fn starttls() -> Security {
    Security::StartTls
}

impl Provider for Email {
    const LABEL: &str = "Email";

    fn destination(&self) -> String {
        format!("{} {} {} {}", &*self.host, self.port(), self.security, self.ignore_tls)
    }

    fn problems(&self) -> Problems {
        let mut problems = Problems::default();
        let has_recipient = self.to.parse::<Mailboxes>().is_ok_and(|to| to.iter().count() > 0);
        for (is_right, field, reason) in [
            (Host::parse(&self.host).is_some(), "host", "must be a name or address, with no port"),
            (self.port != Some(0), "port", "must be from 1 to 65535"),
            (self.from.parse::<Mailbox>().is_ok(), "from", "must be an email address"),
            (has_recipient, "to", "must be email addresses, separated by commas"),
            (self.username.is_some() == self.password.is_some(), "password", "goes with username"),
        ] {
            if !is_right {
                problems.add(field, reason);
            }
        }
        problems
    }

    async fn send(&self, message: &Message, sender: &Sender) -> Result<(), Error> {
        let prefix = self.subject_prefix.as_deref().unwrap_or_default();
        let to: Mailboxes = self.to.parse().map_err(Error::permanent)?;
        let mail = self
            .start(&message.id, sender.clock.now())?
            .mailbox(header::To::from(to))
            .subject(format!("{prefix} {}", message.title(Plain)).trim())
            .references(self.message_id(&message.key())?)
            .header(ContentType::TEXT_PLAIN)
            .body(message.linked_body(Plain, 100_000));
        let may_wait = sender.clock.now().since(message.alert.at) < WAIT_FOR_ALL;
        self.submit(mail.map_err(Error::permanent)?, may_wait, sender).await
    }
}

impl Email {
    pub(crate) async fn send_mail(&self, id: &str, mail: &Mail, by: &Sender) -> Result<(), Error> {
        let to = Mailbox::new(None, mail.to.parse().map_err(Error::permanent)?);
        let subject = Plain.fit(&mail.subject.replace('\n', " "), 900);
        let mut head = self.start(id, by.clock.now())?.to(to).subject(subject);
        if let Some(url) = &mail.unsubscribe_url {
            head = head
                .raw_header(raw("List-Unsubscribe", format!("<{}>", url.expose())))
                .raw_header(raw("List-Unsubscribe-Post", "List-Unsubscribe=One-Click".into()));
        }
        let text = mail.text.clone();
        let mail = match mail.html.clone() {
            Some(html) => head.multipart(MultiPart::alternative_plain_html(text, html)),
            None => head.header(ContentType::TEXT_PLAIN).body(text),
        };
        self.submit(mail.map_err(Error::permanent)?, true, by).await
    }

    fn start(&self, id: &str, now: Time) -> Result<MessageBuilder, Error> {
        Ok(lettre::Message::builder()
            .from(self.sender()?)
            .date(SystemTime::UNIX_EPOCH + now.since(Time::EPOCH))
            .message_id(Some(self.message_id(id)?))
            .header(header::MIME_VERSION_1_0)
            .raw_header(raw("Auto-Submitted", "auto-generated".into())))
    }

    fn sender(&self) -> Result<Mailbox, Error> {
        self.from.parse().map_err(Error::permanent)
    }

    fn message_id(&self, id: &str) -> Result<String, Error> {
        Ok(format!("<{id}@{}>", self.sender()?.email.domain()))
    }

    fn port(&self) -> u16 {
        self.port.unwrap_or(match self.security {
            Security::StartTls => 587,
            Security::Tls => 465,
            Security::None => 25,
        })
    }

    async fn submit(
        &self,
        mail: lettre::Message,
        may_wait: bool,
        sender: &Sender,
    ) -> Result<(), Error> {
        let deadline = Instant::now() + TIMEOUT * 2;
        let host =
            Host::parse(&self.host).ok_or_else(|| Error::permanent("The host is not valid"))?;
        let ips = sender.network.resolve(&host, Chooser::Operator, Family::Auto, deadline).await?;
        let addresses: Vec<_> = ips.into_iter().map(|ip| (ip, self.port()).into()).collect();

        let talk = timeout_at(deadline, self.talk(&host, &addresses, &mail, may_wait)).await;
        let talk = talk.map_err(|_| Error::passing("The mail server did not answer in time"))?;
        let mut connection = talk.map_err(|error| self.explain(&error))?;
        // The mail has been accepted, so trouble with the goodbye must not send it again.
        let _ = timeout_at(deadline, connection.quit()).await;
        Ok(())
    }

    fn explain(&self, error: &smtp::Error) -> Error {
        // A server may quote the login, which encodes the user and password together.
        let login = self.username.iter().zip(&self.password);
        let login = login.map(|(user, password)| format!("\0{}\0{}", &**user, &**password));
        Error {
            is_worth_retrying: !error.is_permanent() && !error.is_client(),
            ..Error::permanent(format!("The mail was not accepted: {error}"))
                .without(login.collect())
        }
    }

    async fn talk(
        &self,
        host: &Host,
        addresses: &[SocketAddr],
        mail: &lettre::Message,
        may_wait: bool,
    ) -> Result<AsyncSmtpConnection, smtp::Error> {
        let tls = || {
            TlsParameters::builder(host.to_string())
                .dangerous_accept_invalid_certs(self.ignore_tls)
                .dangerous_accept_invalid_hostnames(self.ignore_tls)
                .build_rustls()
        };
        let (hello, each_address) = (ClientId::default(), Some(TIMEOUT / 3));
        let at_once = (self.security == Security::Tls).then(tls).transpose()?;
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(addresses, each_address, &hello, at_once, None)
                .await?;
        if self.security == Security::StartTls {
            connection.starttls(tls()?, &hello).await?;
        }
        if let (Some(username), Some(password)) = (&self.username, &self.password) {
            let credentials = Credentials::new(username.to_string(), password.to_string());
            connection.auth(DEFAULT_MECHANISMS, &credentials).await?;
        }
        hand_over(&mut connection, mail, may_wait).await?;
        Ok(connection)
    }
}

/// To every recipient that the server accepts. The library's own `send` gives up at the first that
/// is refused, so one closed mailbox would keep an alert from everybody.
async fn hand_over(
    connection: &mut AsyncSmtpConnection,
    mail: &lettre::Message,
    may_wait: bool,
) -> Result<(), smtp::Error> {
    let (envelope, text) = (mail.envelope(), mail.formatted());
    // Everything but an address is encoded as ASCII.
    let options = Vec::from_iter((!text.is_ascii()).then_some(MailParameter::SmtpUtfEight));
    connection.command(commands::Mail::new(envelope.from().cloned(), options)).await?;
    let mut refusals = Vec::new();
    for address in envelope.to() {
        match connection.command(commands::Rcpt::new(address.clone(), Vec::new())).await {
            Err(error) if may_wait && error.is_transient() => return Err(error),
            Err(error) if error.status().is_some() => refusals.push((address, error)),
            reply => drop(reply?),
        }
    }
    if refusals.len() == envelope.to().len() {
        let errors = refusals.into_iter().map(|(_, error)| error);
        return errors.max_by_key(smtp::Error::is_transient).map_or(Ok(()), Err);
    }
    for (address, error) in refusals {
        let code = error.status().map(u16::from);
        tracing::warn!(%address, code, "the mail server refused a recipient; the others get the mail");
    }
    connection.command(commands::Data).await?;
    connection.message(&text).await.map(drop)
}

fn raw(name: &'static str, value: String) -> HeaderValue {
    HeaderValue::new(HeaderName::new_from_ascii_str(name), value)
}
