//! Saying where. A location goes by its public label, and its name is never written.

use itertools::Itertools;

use super::{Labels, Vote};

/// `unwell` leads with the location whose finding is quoted.
pub(super) fn unwell(unwell: &[&Vote], passing: &[&Vote], labels: &Labels) -> String {
    let (alike, unlike): (Vec<&Vote>, Vec<_>) =
        unwell.iter().partition(|vote| vote.cause == unwell[0].cause);
    let found = match unwell[0].message.trim_end_matches('.') {
        "" => format!("It fails from {}", list(&alike, labels)),
        message => format!("From {}: {message}", list(&alike, labels)),
    };
    let rest = [("fails in another way", &unlike[..]), ("works", passing)];
    let rest = rest.into_iter().filter(|(_, votes)| !votes.is_empty());
    let rest = rest.map(|(verb, votes)| format!("It {verb} from {}", list(votes, labels)));
    [found].into_iter().chain(rest).join(". ")
}

pub(super) fn unseen(unseeing: &[&Vote], labels: &Labels) -> String {
    let (blind, lapsed): (Vec<&Vote>, Vec<_>) = unseeing.iter().partition(|it| it.is_expected());
    let lapsed = (!lapsed.is_empty()).then(|| format!("No word from {}", list(&lapsed, labels)));
    let blind = blind.iter().find(|vote| !vote.message.is_empty()).map(|vote| {
        format!("It cannot be checked from {}: {}", list(&[vote], labels), vote.message)
    });
    lapsed.into_iter().chain(blind).join(". ")
}

fn list(votes: &[&Vote], labels: &Labels) -> String {
    let labelled = votes.iter().filter_map(|vote| labels.get(&vote.location));
    let labelled = labelled.filter(|label| !label.is_empty()).collect_vec();
    let others = match votes.len() - labelled.len() {
        0 => None,
        1 => Some("an unlabelled location".to_owned()),
        count => Some(format!("{count} unlabelled locations")),
    };
    let mut places = labelled.into_iter().unique().cloned().chain(others).collect_vec();
    let last = places.pop().unwrap_or_default();
    if places.is_empty() { last } else { format!("{} and {last}", places.join(", ")) }
}
