//! Reading a file that the operator names, which may be a pipe or a device without an end.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// For a `.env` file, or one that holds a single value.
pub const LARGEST_SETTING: usize = 1 << 20;

/// Fails past `largest` bytes.
pub fn read(path: impl AsRef<Path>, largest: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(largest as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > largest {
        let reason = format!("it is larger than {} MiB", largest >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, reason));
    }
    Ok(bytes)
}
