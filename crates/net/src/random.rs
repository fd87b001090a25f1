//! Unguessable text, and the digest under which it is stored.

use aws_lc_rs::digest::{self, SHA256};

/// `length` letters and digits from the system's generator.
pub fn token(length: usize) -> String {
    let draw = || {
        let mut bytes = [0; 128];
        aws_lc_rs::rand::fill(&mut bytes).expect("the system has a random generator");
        bytes
    };
    let bytes = std::iter::repeat_with(draw).flatten();
    bytes.filter(u8::is_ascii_alphanumeric).take(length).map(char::from).collect()
}

/// Tokens are stored and compared by digest, so neither a stolen database nor the time that a
/// comparison takes gives one away.
pub fn digest(token: impl AsRef<[u8]>) -> [u8; 32] {
    digest::digest(&SHA256, token.as_ref()).as_ref().try_into().expect("SHA-256 is 32 bytes")
}
