//! Checks as bytes: quick to append in the journal, and small in a pack.

use belfry_domain::Time;
use belfry_domain::check::Detail;
use belfry_domain::history::{ByLocation, Entry, EntryResult, SERVER, Totals};
use belfry_domain::id::MonitorId;
use indexmap::IndexSet;
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use crate::error::salvage;
use crate::{Error, Result};

/// Adds an entry to a journal row, framed so that a reader can skip it without decoding it.
pub fn append(row: &mut Vec<u8>, monitor: MonitorId, entry: &Entry) {
    let detail = entry.detail.as_deref().map(detail_as_json);
    let body = encode(&(entry.at.millis(), entry.timing.phases(), &entry.result, detail));
    row.extend(encode(&(monitor, body)));
}

/// The entries in a journal row of the monitors that are wanted, less any that are damaged.
pub fn entries(
    row: &[u8],
    is_wanted: impl Fn(&MonitorId) -> bool,
) -> impl Iterator<Item = (MonitorId, Entry)> {
    let wanted = frames(row).filter(move |(id, _)| is_wanted(id));
    wanted.filter_map(|(id, frame)| Some((id, entry(frame)?)))
}

/// Each entry in a journal row, still encoded, up to any damage.
pub(super) fn frames(mut row: &[u8]) -> impl Iterator<Item = (MonitorId, &[u8])> {
    std::iter::from_fn(move || if row.is_empty() { None } else { salvage(take(&mut row)) })
}

pub(super) fn entry(frame: &[u8]) -> Option<Entry> {
    salvage(decode_entry(frame))
}

fn decode_entry(frame: &[u8]) -> Result<Entry> {
    let (at, phases, result, detail): (i64, [u32; 5], EntryResult, Option<&str>) = decode(frame)?;
    let detail = detail.map(detail_from_json).transpose()?;
    Ok(Entry { at: Time::from_millis(at), timing: phases.into(), result, detail })
}

/// Column by column, since like values compress well side by side.
#[derive(Default, Serialize, Deserialize)]
struct Pack {
    /// How much each gap between checks differs from the gap before, which is mostly nothing.
    drifts: Vec<i64>,
    phases: [Vec<u32>; 5],
    /// An index into `results` for each check.
    result_of: Vec<usize>,
    results: Vec<EntryResult>,
    details: Vec<(usize, String)>,
}

/// A location's checks lie together, where their gaps are even and their timings alike.
pub fn pack(entries: &mut [Entry]) -> Vec<u8> {
    entries.sort_by(|a, b| (&a.result.location, a.at).cmp(&(&b.result.location, b.at)));
    let mut pack = Pack::default();
    let mut results = IndexSet::new();
    let (mut last_at, mut last_gap) = (0, 0);
    for (index, entry) in entries.iter().enumerate() {
        let gap = entry.at.millis() - last_at;
        pack.drifts.push(gap - last_gap);
        (last_at, last_gap) = (entry.at.millis(), gap);
        pack.phases.iter_mut().zip(entry.timing.phases()).for_each(|(all, took)| all.push(took));
        pack.result_of.push(results.insert_full(&entry.result).0);
        pack.details.extend(entry.detail.as_deref().map(|detail| (index, detail_as_json(detail))));
    }
    pack.results = results.into_iter().cloned().collect();
    let packed = zstd::bulk::compress(&encode(&pack), zstd::DEFAULT_COMPRESSION_LEVEL);
    with_checksum(packed.expect("compressing in memory does not fail"))
}

/// Empty if it is damaged.
pub fn unpack(bytes: &[u8]) -> Vec<Entry> {
    salvage(decode_pack(bytes)).unwrap_or_default()
}

fn decode_pack(bytes: &[u8]) -> Result<Vec<Entry>> {
    let pack: Pack = decode(&zstd::decode_all(verified(bytes)?).map_err(Error::unreadable)?)?;
    let damaged = || Error::unreadable("a pack of checks is damaged");
    let [dns, connect, tls, ttfb, transfer] = pack.phases;
    let phases = izip!(dns, connect, tls, ttfb, transfer).map(<[u32; 5]>::from);
    let mut entries = Vec::with_capacity(pack.drifts.len());
    let (mut at, mut gap) = (0_i64, 0_i64);
    for (drift, phases, result) in izip!(pack.drifts, phases, pack.result_of) {
        gap = gap.checked_add(drift).ok_or_else(damaged)?;
        at = at.checked_add(gap).ok_or_else(damaged)?;
        let result = pack.results.get(result).ok_or_else(damaged)?.clone();
        entries.push(Entry {
            at: Time::from_millis(at),
            timing: phases.into(),
            result,
            detail: None,
        });
    }
    for (index, detail) in pack.details {
        entries.get_mut(index).ok_or_else(damaged)?.detail = Some(detail_from_json(&detail)?);
    }
    Ok(entries)
}

/// Each probe's totals with its name after them. The server's come last, and need no name.
pub fn encode_totals(totals: &ByLocation) -> Vec<u8> {
    let probes = totals.iter().filter(|(location, _)| *location != SERVER);
    let probes = probes.map(|(location, totals)| encode(&(totals, location)));
    with_checksum(probes.chain(totals.get(SERVER).map(encode)).concat())
}

/// Empty if they are damaged.
pub fn totals(bytes: &[u8]) -> ByLocation {
    salvage(decode_totals(bytes)).unwrap_or_default()
}

fn decode_totals(bytes: &[u8]) -> Result<ByLocation> {
    let (mut bytes, mut all) = (verified(bytes)?, ByLocation::default());
    while !bytes.is_empty() {
        let totals: Totals = take(&mut bytes)?;
        let location = if bytes.is_empty() { SERVER } else { take(&mut bytes)? };
        *all.of(location) = totals;
    }
    Ok(all)
}

/// Packs and totals are kept for long, and a changed byte in one could read as other figures.
pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn verified(bytes: &[u8]) -> Result<&[u8]> {
    let parts = bytes.split_last_chunk();
    let whole = parts.filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
    whole.map(|(body, _)| body).ok_or_else(|| Error::unreadable("stored history is damaged"))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("history has only sequences of known length")
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(Error::unreadable)
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T> {
    let (value, rest) =
        postcard::take_from_bytes(std::mem::take(bytes)).map_err(Error::unreadable)?;
    *bytes = rest;
    Ok(value)
}

/// JSON lets a detail gain fields without a change of format.
fn detail_as_json(detail: &Detail) -> String {
    serde_json::to_string(detail).expect("a detail has only text keys")
}

fn detail_from_json(json: &str) -> Result<Box<Detail>> {
    serde_json::from_str(json).map_err(Error::unreadable)
}

#[cfg(test)]
mod tests {
    use belfry_domain::monitor::Status;

    use super::*;

    fn answered() -> EntryResult {
        EntryResult {
            location: SERVER.into(),
            status: Status::Up,
            raw_status: Status::Up,
            cause: None,
            answered: true,
            status_code: None,
            address: None,
            message: String::new(),
        }
    }

    #[test]
    fn totals_or_a_pack_with_any_byte_damaged_are_refused() {
        let timing = [0, 0, 0, 50, 0].into();
        let entry = Entry { at: Time::EPOCH, timing, result: answered(), detail: None };
        let damaged = |whole: Vec<u8>| {
            (0..whole.len()).map(move |place| {
                let mut bytes = whole.clone();
                bytes[place] ^= 0x01;
                bytes
            })
        };
        let mut of_totals = damaged(encode_totals(&ByLocation::from_iter([&entry])));
        assert!(of_totals.all(|bytes| decode_totals(&bytes).is_err()));
        assert!(damaged(pack(&mut [entry])).all(|bytes| decode_pack(&bytes).is_err()));
    }

    #[test]
    fn a_pack_whose_times_overflow_is_damaged() {
        let pack = Pack {
            drifts: vec![i64::MAX; 2],
            phases: std::array::from_fn(|_| vec![0; 2]),
            result_of: vec![0; 2],
            results: vec![answered()],
            details: Vec::new(),
        };
        let bytes = with_checksum(zstd::bulk::compress(&encode(&pack), 1).unwrap());
        assert!(
            decode_pack(&bytes).unwrap_err().to_string().contains("a pack of checks is damaged")
        );
    }
}
