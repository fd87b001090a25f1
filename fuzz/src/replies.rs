//! Whatever a target says, its check ends with one short line that does not hold the password.

use belfry_checks::Settings;
use serde_json::{Value, json};

use crate::peer::Manner::{self, Answers, AnswersDatagram, Greets};
use crate::peer::{HERE, PASSWORD, Peer};
use crate::{Run, Target, choosing, on_one_of};

pub const TARGET: Target = Target {
    name: "replies",
    start,
    seeds: || cases().iter().enumerate().map(|(index, it)| choosing(index, &it.usual)).collect(),
};

struct Case {
    fields: Value,
    manner: Manner,
    usual: Vec<u8>,
}

fn start() -> Run {
    let peer = Peer::new();
    on_one_of(cases(), move |Case { fields, manner, .. }, said| {
        // A redirect would send the check to an address that the fuzzer made up.
        if !said.windows(9).any(|word| word.eq_ignore_ascii_case(b"location:")) {
            peer.check(fields, *manner, said);
        }
    })
}

fn case(monitor_type: &str, target: &str, mut fields: Value, manner: Manner, usual: &[u8]) -> Case {
    (fields["monitor_type"], fields["target"]) =
        (monitor_type.into(), target.replace('@', HERE).into());
    Settings::parse(serde_json::from_value(fields.clone()).unwrap()).expect(monitor_type);
    Case { fields, manner, usual: usual.into() }
}

fn cases() -> Vec<Case> {
    let login = || json!({ "basic_auth_user": "ann", "basic_auth_pass": PASSWORD });
    let none = || json!({});
    let http = |head: &str, body: &str| format!("HTTP/1.1 200 OK\r\n{head}\r\n{body}").into_bytes();

    let page = http(
        "Content-Type: text/html\r\nTransfer-Encoding: chunked\r\nContent-Encoding: identity\r\n",
        "19\r\n<meta charset=latin1>fine\r\n0\r\n\r\n",
    );
    let container = http("", r#"{"State":{"Status":"running","Health":{"Status":"healthy"}}}"#);
    let registration = http(
        "",
        r#"{"status":["active"],"events":[{"eventAction":"expiration","eventDate":"2999-01-01T00:00:00Z"}],
            "entities":[{"roles":["registrar"],"vcardArray":["vcard",[["fn",{},"text","Names"]]]}]}"#,
    );
    let smtp = b"220 hi\r\n250-hi\r\n250 AUTH=LOGIN\r\n334 a\r\n334 b\r\n535 hush-pass\r\n";
    let mqtt = b"\x20\x02\0\0\x90\x03\0\x01\0\x30\x05\0\x01tok";
    let postgres = b"R\0\0\0\x08\0\0\0\0Z\0\0\0\x05IE\0\0\0\x19SERROR\0C57014\0Mlate\0\0";
    let amqp =
        b"\x01\0\0\0\0\0\x22\0\x0a\0\x0a\0\x09\0\0\0\x07\x01aF\0\0\0\0\0\0\0\x05PLAIN\0\0\0\0\xce";
    let ssh = b"Welcome\r\nSSH-2.0-OpenSSH_9\r\n\0\0\0\x0c\x0a\x14\0\0\0\0\0\0\0\0\0\0";
    let grpc = b"\0\0\0\x04\0\0\0\0\0\0\0\x01\x01\x04\0\0\0\x01\x88\0\0\x07\0\0\0\0\0\x01\0\0\0\0\x02\x08\x01\
                 \0\0\x0f\x01\x05\0\0\0\x01\0\x0bgrpc-status\x010";
    let ntp = [&b"\x24\x02"[..], &[1; 46]].concat();
    let plain_smtp =
        json!({ "basic_auth_user": "ann", "basic_auth_pass": PASSWORD, "smtp_security": "none" });
    let docker = json!({ "docker_host": format!("tcp://{HERE}") });
    let rdap = json!({ "rdap_url": format!("http://{HERE}") });
    vec![
        case("keyword", "http://@", json!({ "keyword": "fine" }), Answers, &page),
        case("docker", "shop", docker, Answers, &container),
        case("domain_expiry", "example.test", rdap, Answers, &registration),
        case("grpc", "@", none(), Answers, grpc),
        case("mqtt", "mqtt://@/t", login(), Answers, mqtt),
        case("mysql", "@", login(), Greets, &mysql(&[b"\0\0\0\x02\0\0\0"])),
        case(
            "mysql",
            "@",
            login(),
            Greets,
            &mysql(&[b"\xfecaching_sha2_password\0salt", b"\x01\x04"]),
        ),
        case("ntp", "@", json!({ "ntp_max_offset_ms": 100 }), AnswersDatagram, &ntp),
        case("postgres", "@", login(), Answers, postgres),
        case("rabbitmq", "@", login(), Answers, amqp),
        case("redis", "@", login(), Answers, b"+OK\r\n*2\r\n$4\r\nPONG\r\n:1\r\n"),
        case("smtp", "@", plain_smtp, Greets, smtp),
        case("ssh", "@", none(), Greets, ssh),
    ]
}

/// A greeting, the packets of a login, and a result of one value.
fn mysql(login: &[&[u8]]) -> Vec<u8> {
    let greeting =
        b"\x0a8.0.0\0\x01\0\0\0scramble\0\x01\x82\x2d\x02\0\x28\0\x15\0\0\0\0\0\0\0\0\0\0\
                     twelve-bytes\0mysql_native_password\0";
    let (done, end) = (b"\0\0\0\x02\0\0\0", b"\xfe\0\0\x02\0");
    let result: [&[u8]; 7] = [done, done, b"\x01", b"\x03def", end, b"\x011", end];
    let packets = [&[&greeting[..]], login, &result].concat().into_iter().zip((0..).step_by(2));
    packets.flat_map(|(it, turn)| [&[it.len() as u8, 0, 0, turn], it].concat()).collect()
}
