//! Which node checks a monitor. Each node works it out from the list of nodes alone.

use belfry_domain::id::MonitorId;

/// Every node draws a lot for each monitor, and the highest wins. So when a node comes or goes, only
/// the monitors that it wins move. Nodes of two versions must draw alike.
#[derive(Debug, Default, PartialEq)]
pub struct Crew {
    own: u64,
    others: Vec<u64>,
}

impl Crew {
    pub fn new(own: &str, nodes: &[String]) -> Self {
        let seed = |name: &str| name.bytes().fold(0, |seed, byte| mix(seed ^ u64::from(byte)));
        let others = nodes.iter().filter(|node| *node != own);
        Self { own: seed(own), others: others.map(|node| seed(node)).collect() }
    }

    pub fn is_ours(&self, monitor: MonitorId) -> bool {
        let lot = |seed: u64| mix(seed ^ mix(monitor.0.cast_unsigned()));
        self.others.iter().all(|other| lot(*other) < lot(self.own))
    }
}

/// SplitMix64's step. It is one to one, so two nodes never draw the same lot.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::collection::btree_set;
    use proptest::prelude::*;

    use super::*;

    const MONITORS: usize = 3000;

    fn owners(nodes: &[String]) -> Vec<&String> {
        let crews = nodes.iter().map(|node| (node, Crew::new(node, nodes))).collect_vec();
        let owner = |id| {
            let owning = crews.iter().filter(|(_, crew)| crew.is_ours(MonitorId(id as i64)));
            owning
                .map(|(node, _)| *node)
                .exactly_one()
                .map_err(Iterator::count)
                .expect("each has one owner")
        };
        (1..=MONITORS).map(owner).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(16))]

        #[test]
        fn shares_are_even_and_only_a_leavers_monitors_move(nodes in btree_set("[0-9a-f]{16}", 2..6)) {
            let nodes = nodes.into_iter().collect_vec();
            let (before, after) = (owners(&nodes), owners(&nodes[1..]));
            let fair = MONITORS / nodes.len();
            prop_assert!(before.iter().counts().values().all(|share| share.abs_diff(fair) < fair / 5));
            prop_assert!(before.iter().zip(after).all(|(was, is)| *was == is || *was == &nodes[0]));
        }
    }
}
