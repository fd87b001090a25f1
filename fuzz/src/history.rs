//! A damaged check is passed over without a crash, and what can be read survives packing.
//!
//! Totals are left out. Their checksum is verified before the sketch library reads them.

use belfry_domain::history::{Entry, EntryResult};
use belfry_domain::id::MonitorId;
use belfry_domain::monitor::Status;
use belfry_domain::{Cause, Time};
use belfry_store::history::codec;

use crate::{Target, choosing, on_one_of};

pub const TARGET: Target = Target {
    name: "history",
    start: || on_one_of(vec![journal, pack], |read: &fn(&[u8]), bytes| read(bytes)),
    seeds,
};

fn journal(row: &[u8]) {
    repack(codec::entries(row, |_| true).map(|(_, entry)| entry).collect());
}

/// Wrapped here, since the fuzzer cannot see into the compressor or guess a checksum.
fn pack(plain: &[u8]) {
    let packed = codec::with_checksum(zstd::bulk::compress(plain, 1).unwrap());
    repack(codec::unpack(&packed));
}

fn repack(mut entries: Vec<Entry>) {
    assert_eq!(codec::unpack(&codec::pack(&mut entries)), entries);
}

fn seeds() -> Vec<Vec<u8>> {
    let mut row = Vec::new();
    sample().iter().for_each(|entry| codec::append(&mut row, MonitorId(1), entry));
    let packed = codec::pack(&mut sample());
    let plain = zstd::decode_all(&packed[..packed.len() - 4]).unwrap();
    vec![choosing(0, row), choosing(1, plain)]
}

fn sample() -> [Entry; 3] {
    [(0, None), (60_000, Some(Cause::ServerError)), (120_003, None)].map(|(at, cause)| {
        let status = cause.map_or(Status::Up, |_| Status::Down);
        let result = EntryResult {
            location: String::new(),
            status,
            raw_status: status,
            cause,
            answered: true,
            status_code: Some(200),
            address: Some([127, 0, 0, 1].into()),
            message: "OK".into(),
        };
        let (timing, detail) = ([1, 2, 3, 40, 5].into(), cause.map(|_| Box::default()));
        Entry { at: Time::from_millis(1_900_000_000_000 + at), timing, result, detail }
    })
}
