//! The monitor types. Each is a module with a `prepare` function, whose second argument names the
//! type's fields, and one entry in the list below.

mod browser;
mod dns;
mod docker;
mod domain_expiry;
mod grpc;
mod http;
mod json_query;
mod keyword;
mod mqtt;
mod mysql;
mod ntp;
mod passive;
pub(crate) mod ping;
mod postgres;
pub(crate) mod push;
mod rabbitmq;
mod redis;
mod service;
mod smtp;
mod snmp;
mod ssh;
mod tcp;
mod tls;
mod udp;
mod websocket;

use belfry_domain::word_enum;

use crate::catalogue::Entry;

macro_rules! monitor_types {
    ($($(#[$meta:meta])* $variant:ident = $word:literal => $prepare:path,)+) => {
        word_enum! {
            #[derive(Default)]
            pub enum MonitorType { $($(#[$meta])* $variant = $word),+ }
        }

        /// In the order of [`MonitorType`].
        pub(crate) fn entries() -> Vec<Entry> {
            vec![$(Entry::of($prepare)),+]
        }
    };
}

monitor_types! {
    #[default]
    Http = "http" => http::prepare,
    Keyword = "keyword" => keyword::prepare,
    JsonQuery = "json_query" => json_query::prepare,
    Tcp = "tcp" => tcp::prepare,
    Tls = "tls" => tls::prepare,
    Dns = "dns" => dns::prepare,
    Ping = "ping" => ping::prepare,
    Push = "push" => push::prepare,
    Group = "group" => passive::prepare_group,
    External = "external" => passive::prepare_external,
    HttpFlow = "http_flow" => http::flow::prepare,
    RealBrowser = "real_browser" => browser::prepare,
    Websocket = "websocket" => websocket::prepare,
    Grpc = "grpc" => grpc::prepare,
    Postgres = "postgres" => postgres::prepare,
    Mysql = "mysql" => mysql::prepare,
    Redis = "redis" => redis::prepare,
    Mqtt = "mqtt" => mqtt::prepare,
    Rabbitmq = "rabbitmq" => rabbitmq::prepare,
    Smtp = "smtp" => smtp::prepare,
    Ssh = "ssh" => ssh::prepare,
    Udp = "udp" => udp::prepare,
    Snmp = "snmp" => snmp::prepare,
    Ntp = "ntp" => ntp::prepare,
    DomainExpiry = "domain_expiry" => domain_expiry::prepare,
    Docker = "docker" => docker::prepare,
}

impl MonitorType {
    /// Whether Belfry runs its checks itself.
    pub fn is_polled(self) -> bool {
        !matches!(self, Self::Push | Self::Group | Self::External)
    }
}
