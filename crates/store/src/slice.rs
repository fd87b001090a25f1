//! Reading a long list a part at a time.

/// Up to `limit` rows that come after the one with id `after`, in the list's own order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slice {
    pub after: Option<i64>,
    pub limit: u32,
}

impl Slice {
    pub const ALL: Self = Self { after: None, limit: u32::MAX };

    /// For `id > $1 ORDER BY id`.
    pub fn above(self) -> i64 {
        self.after.unwrap_or(0)
    }

    /// For `id < $1 ORDER BY id DESC`.
    pub fn below(self) -> i64 {
        self.after.unwrap_or(i64::MAX)
    }
}
