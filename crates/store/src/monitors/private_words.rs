//! Finding the private words that a text may hold, without unsealing every monitor's.
//!
//! A word is filed under its longest run of letters and digits. Wherever the word stands on its own
//! in a text, that run is one of the text's.

use belfry_domain::id::MonitorId;
use itertools::Itertools;

use super::Entry;
use crate::rows::LISTED;
use crate::{Db, Json, Result, Sealed, Tx};

impl Db {
    /// At least those that stand on their own in any of `texts`.
    pub async fn private_words_near(&mut self, texts: &[&str]) -> Result<Vec<(MonitorId, String)>> {
        let runs = texts.iter().flat_map(|text| runs(text)).chain([""]).unique();
        let clues = runs.map(|run| self.store().key().clue(run)).collect_vec();
        let sql =
            format!("SELECT monitor_id, word FROM private_words WHERE clue {LISTED} ORDER BY 1");
        let rows: Vec<(MonitorId, Sealed)> = self.all(&sql, params![Json(clues)]).await?;
        rows.iter().map(|(id, word)| Ok((*id, self.store().unseal(word)?))).collect()
    }
}

impl Tx {
    pub(super) async fn add_private_words(
        &mut self,
        entries: Vec<(MonitorId, &Entry)>,
    ) -> Result<()> {
        let (store, mut rows) = (self.store().clone(), Vec::new());
        for (id, entry) in entries {
            for word in &entry.private_words {
                let longest = runs(word).max_by_key(|run| run.len()).unwrap_or_default();
                rows.push(row![id, store.key().clue(longest), store.seal(word)]);
            }
        }
        self.insert_all::<(), _>("INSERT INTO private_words", rows, "").await.map(drop)
    }
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric())
}
