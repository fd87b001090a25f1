//! Timelines, with a word for each ten seconds and in it a character for each location.
//!
//! `.` passes, `s` is slow, `x` and `y` fail for two causes, `!` fails with everything else, `?` is
//! blind, `-` is a silent probe, and `_` sends nothing.

use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::id::MonitorId;
use crate::status::tests::{at, check, step_of, with_retries};
use crate::status::{Context, Decisions, Input, State};

const NAMES: [&str; 5] = ["rack-0", "rack-1", "rack-2", "rack-3", "rack-4"];
const LABELS: [&str; 5] = ["Frankfurt", "Virginia", "Tokyo", "", ""];

#[derive(Debug, Clone, Copy, Default)]
struct Setup {
    retries: u32,
    quorum: Option<u32>,
    /// Each reading meets only what had to be stored.
    restarts: bool,
}

struct Played {
    /// After each word, as the status machine's timelines write them.
    statuses: String,
    asked: Vec<String>,
    state: State,
    decisions: Decisions,
}

fn play_with(Setup { retries, quorum, restarts }: Setup, timeline: &str) -> Played {
    let rules = with_retries(retries);
    let labels = NAMES.iter().zip(LABELS).map(|(name, it)| (name.to_string(), it.into())).collect();
    let width = timeline.split(' ').next().unwrap().len();
    let (mut state, mut poll) = (State::new(at(0)), Poll::default());
    poll.seat(&NAMES.map(str::to_owned)[..width], at(0));
    let (mut statuses, mut asked, mut decisions) = (String::new(), Vec::new(), <_>::default());

    for (step, word) in timeline.split(' ').enumerate() {
        let now = at(step);
        let mut count = |poll: &mut Poll, state: &mut State| {
            if let Some(verdict) =
                poll.count(quorum, state.outage.map(|it| it.status), &labels, now)
            {
                let context = Context { monitor_id: MonitorId(1), rules: &rules, now };
                state.step(Input::Verdict(&verdict), context, &mut decisions);
            }
        };
        for (seat, symbol) in word.chars().enumerate() {
            if restarts {
                let stored = serde_json::to_string(&(&state, &poll)).unwrap();
                (state, poll) = serde_json::from_str(&stored).unwrap();
                count(&mut poll, &mut state);
            }
            if !"-_".contains(symbol) {
                let check = check(symbol, now);
                let reading = Reading::of_check(&check, &rules);
                let cast = poll.cast(seat, &Reading { doubted: symbol == '!', ..reading }, &check);
                asked.extend(cast.to_ask.iter().map(|name| format!("{step}:{name}")));
            }
            poll.lapse(|name| symbol == '-' && name == NAMES[seat], &rules, at(0), now);
            count(&mut poll, &mut state);
        }
        statuses.push(['?', 'u', 'g', 'p', 'd', 'm', '-'][state.status as usize]);
    }
    Played { statuses, asked, state, decisions }
}

fn play(retries: u32, timeline: &str) -> Played {
    play_with(Setup { retries, ..Setup::default() }, timeline)
}

impl Played {
    /// Each with the step that it is dated from.
    fn outages(&self) -> String {
        let begun = self.decisions.news.changes.iter().filter(|it| it.began);
        let outages = begun.filter_map(|change| change.outage);
        outages.map(|it| format!("{} {}", it.status, step_of(it.started_at))).join(", ")
    }
}

#[track_caller]
fn expect(retries: u32, timeline: &str, statuses: &str, outages: &str) {
    let played = play(retries, timeline);
    assert_eq!((&*played.statuses, &*played.outages()), (statuses, outages), "{timeline}");
}

#[test]
fn a_majority_is_down_without_passing_through_degraded() {
    expect(0, "... xxx ...", "udu", "down 1");
    expect(0, "... x__ _x_ __x ._x _._ __.", "upddddu", "down 2");
    expect(1, "... xx. xx. ...", "updu", "down 1");
    expect(1, "... x.. xx. xx.", "uppd", "down 2");
}

#[test]
fn a_lasting_failure_in_fewer_is_degraded() {
    expect(1, "... x.. ... x.. x.. ...", "upupgu", "degraded 3");
    expect(0, ".. x. xx x. x. ..", "ugdggu", "degraded 1, down 2, degraded 3");
}

#[test]
fn a_quorum_can_be_set() {
    let statuses =
        |quorum| play_with(Setup { quorum, ..Setup::default() }, "... x.. xx. xxx").statuses;
    assert_eq!([Some(1), None, Some(3)].map(statuses), ["uddd", "ugdd", "uggd"]);
}

#[test]
fn slowness_needs_the_quorum_too() {
    expect(0, "... s.. ss. s..", "uugu", "degraded 2");
}

#[test]
fn a_change_of_mind_asks_those_that_disagree_and_an_answer_asks_nobody() {
    let asked = play(2, "... x__ _x. xx. .__ _..").asked;
    assert_eq!(asked, ["1:rack-1", "1:rack-2", "4:rack-1"]);
    assert_eq!(play(1, ".. x. x_").asked, ["1:rack-1", "2:rack-1"], "and again once confirmed");
}

#[test]
fn a_first_failure_waits_for_locations_that_have_yet_to_report() {
    expect(0, "x__ x._ x..", "ppg", "degraded 0");
    expect(0, "x__ x__ x__ x__ x__", "ppppd", "down 0");
}

#[test]
fn the_quorum_is_of_those_that_report() {
    expect(0, "... --. --x --.", "uudu", "down 2");
    expect(0, "... ??. ??x", "uud", "down 2");
    assert_eq!(play_with(Setup { quorum: Some(3), ..<_>::default() }, "... -xx").statuses, "ud");
}

#[test]
fn silence_is_no_outage() {
    expect(0, ".. -. -- ..", "uu?u", "");
    expect(0, ". _ _ _ _ .", "uuuu?u", "");
    assert_eq!(play(0, ".. --").state.message, "No word from Frankfurt and Virginia");
}

#[test]
fn silence_is_no_recovery() {
    expect(0, "... xx. -x. --. --. x-. ...", "udd??du", "down 1");
    expect(0, "... xsx ?s?", "ud?", "down 1");
    expect(0, "... x.. -.. ?.. ...", "ug??u", "degraded 1");
}

#[test]
fn a_recovery_that_others_see_counts_for_a_silent_location_too() {
    expect(0, "... xxx -xx -..", "uddu", "down 1");
}

#[test]
fn a_broken_link_is_not_the_targets_outage() {
    expect(0, ".. !. !. ?. ..", "uuuuu", "");
    let cut_off = play(0, ".. !!").state;
    assert!(cut_off.status == Status::Down && cut_off.is_doubted());
    assert!(!play(0, ".. !x").state.is_doubted());
}

#[test]
fn locations_go_by_their_labels() {
    let message = |timeline| play(0, timeline).state.message;
    assert_eq!(message("... x.."), "It fails from Frankfurt. It works from Virginia and Tokyo");
    assert_eq!(
        message("..... xy.xx"),
        "It fails from Frankfurt and 2 unlabelled locations. It fails in another way from \
         Virginia. It works from Tokyo"
    );
}

#[test]
fn a_failure_that_spreads_is_news_within_the_same_outage() {
    let played = play(0, "... xx. xx. xxx xxx");
    let last = played.decisions.news.changes.last().unwrap();
    assert_eq!((step_of(last.at), last.began, played.outages()), (3, false, "down 1".into()));
    assert_eq!(last.message, "It fails from Frankfurt, Virginia and Tokyo");
}

#[test]
fn a_check_is_late_when_held_up_or_overtaken() {
    let (rules, mut poll) = (with_retries(0), Poll::default());
    poll.seat(&["rack".into()], at(0));
    let passed = check('.', at(5));
    poll.cast(0, &Reading::of_check(&passed, &rules), &passed);
    let is_late = |(started, now)| poll.is_late(0, at(started), &rules, at(now));
    assert_eq!([(6, 8), (6, 9), (4, 5)].map(is_late), [false, true, true]);
}

fn timelines(symbols: &'static str) -> impl Strategy<Value = String> {
    let word = move |width| prop::string::string_regex(&format!("[{symbols}]{{{width}}}")).unwrap();
    let words = move |width| prop::collection::vec(word(width), 1..14);
    (1..=5usize).prop_flat_map(words).prop_map(|words| words.join(" "))
}

fn setups() -> impl Strategy<Value = Setup> {
    (0..3u32, prop::option::of(1..6u32)).prop_map(|(retries, quorum)| Setup {
        retries,
        quorum,
        restarts: false,
    })
}

proptest! {
    #[test]
    fn restarts_change_nothing(setup in setups(), timeline in timelines(r"..sxxy!?_\-")) {
        let restarted = play_with(Setup { restarts: true, ..setup }, &timeline);
        let played = play_with(setup, &timeline);
        prop_assert_eq!((restarted.outages(), restarted.statuses), (played.outages(), played.statuses));
    }

    #[test]
    fn no_outage_comes_of_silence_or_blindness(setup in setups(), timeline in timelines(r".?_\-")) {
        prop_assert_eq!(play_with(setup, &timeline).outages(), "");
    }

    #[test]
    fn silence_never_ends_or_eases_an_outage(
        setup in setups(),
        timeline in timelines(r"..sxx?\-"),
        silences in prop::collection::vec(r"[?_\-]{5}", 1..8),
    ) {
        let width = timeline.split(' ').next().unwrap().len();
        let silences = silences.iter().map(|word| &word[..width]).join(" ");
        // With every location heard or lost first, no verdict is waiting for an answer.
        let last = timeline.rsplit(' ').next().unwrap();
        let timeline = format!("{timeline} {last} {last} {last}");
        let gravity = |timeline: &str| play_with(setup, timeline).state.outage.map(|it| it.status);
        let after = gravity(&format!("{timeline} {silences}"));
        prop_assert!(after >= gravity(&timeline));
    }

    #[test]
    fn steady_findings_end_as_the_quorum_says(
        setup in setups(),
        timeline in timelines(r"..sxy!?_\-"),
        steady in "[.x]{5}",
    ) {
        let steady = &steady[..timeline.split(' ').next().unwrap().len()];
        let needed = setup.quorum.map_or(steady.len() / 2 + 1, |it| steady.len().min(it as usize));
        let status = match steady.matches('x').count() {
            0 => Status::Up,
            failing if failing >= needed => Status::Down,
            _ => Status::Degraded,
        };
        let played = play_with(setup, &format!("{timeline} {steady} {steady} {steady}"));
        prop_assert_eq!(played.state.status, status);
        prop_assert!(played.decisions.news.changes.iter().all(|it| !it.message.contains("rack")));
    }
}
