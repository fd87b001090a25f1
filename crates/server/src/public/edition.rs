//! One state of a page, with whatever has been rendered of it. Nothing is rendered until it is
//! asked for, and nothing twice.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_ops::public::{Figure, Period, Publication, Reach};
use belfry_pages::{Badge, Document, Placement};
use tokio::sync::OnceCell;

use super::Front;
use super::copy::Copy;
use super::directory::Slot;

pub struct Edition {
    pub publication: Arc<Publication>,
    documents: Shelf<(Document, Placement), Arc<Copy>>,
    pub badges: Shelf<(MonitorId, Figure, Period), Badge>,
}

impl Front {
    /// None when the database fails before there is any, and holds None for an unpublished page.
    pub(super) async fn edition(
        &self,
        slot: &Slot,
        reach: Reach,
        now: Time,
    ) -> Option<Arc<Option<Edition>>> {
        let renew = |old: Option<(Arc<Option<Edition>>, bool)>| async move {
            let Some(mut new) = self.ops.publication(slot.page, reach, &self.origin).await? else {
                return Ok((None.into(), Time::MAX));
            };
            // Most writes do not concern this page, and what was rendered of it then still stands.
            if let Some((old, false)) = old
                && let Some(edition) = &*old
                && edition.says_the_same_as(&mut new)
            {
                let expires_at = new.expires_at.min(edition.publication.expires_at);
                return Ok((old, expires_at));
            }
            let expires_at = new.expires_at;
            Ok((Some(Edition::new(new)).into(), expires_at))
        };
        let outdate = |old: Arc<Option<Edition>>| match &*old {
            Some(edition) if !edition.publication.snapshot.is_stale => {
                let mut publication = Publication::clone(&edition.publication);
                publication.snapshot.is_stale = true;
                Some(Edition::new(publication)).into()
            }
            _ => old,
        };
        let held = if reach == Reach::Recent { &slot.recent } else { &slot.archive };
        let sequence = *self.changes.borrow();
        held.get(sequence, now, renew, outdate).await
    }
}

impl Edition {
    fn new(publication: Publication) -> Self {
        Self {
            publication: publication.into(),
            documents: Shelf::default(),
            badges: Shelf::default(),
        }
    }

    fn says_the_same_as(&self, new: &mut Publication) -> bool {
        let (old, times) = (&*self.publication, (new.snapshot.taken_at, new.expires_at));
        (new.snapshot.taken_at, new.expires_at) = (old.snapshot.taken_at, old.expires_at);
        let is_same = new == old;
        (new.snapshot.taken_at, new.expires_at) = times;
        is_same
    }

    pub async fn document(&self, document: Document, placement: Placement) -> Option<Arc<Copy>> {
        let render = async {
            let publication = self.publication.clone();
            let rendering = tokio::task::spawn_blocking(move || {
                let rendered = document.render(&publication.snapshot, placement)?;
                let is_private = publication.password.is_some();
                Some(Copy::new(rendered, is_private, document == Document::Script).into())
            });
            rendering.await.expect("rendering does not panic")
        };
        self.documents.get_or_make((document, placement), render).await
    }
}

/// Makes each thing once, however many ask for it together. What cannot be made takes no room.
pub struct Shelf<K, V>(Mutex<HashMap<K, Arc<OnceCell<V>>>>);

impl<K, V> Default for Shelf<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone> Shelf<K, V> {
    pub async fn get_or_make(&self, key: K, make: impl Future<Output = Option<V>>) -> Option<V> {
        let cells = || self.0.lock().expect("nothing panics while holding it");
        let cell = cells().entry(key.clone()).or_default().clone();
        let made = cell.get_or_try_init(|| async { make.await.ok_or(()) }).await.ok().cloned();
        if made.is_none() {
            cells().remove(&key);
        }
        made
    }
}
