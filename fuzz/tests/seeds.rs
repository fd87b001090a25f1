//! Keeps the targets working between runs of the fuzzer.

use belfry_fuzz::TARGETS;

#[test]
fn every_target_passes_on_its_seeds_whole_and_cut_short() {
    for target in TARGETS {
        let mut run = (target.start)();
        for seed in (target.seeds)() {
            println!("{}: {}", target.name, seed.escape_ascii());
            run(&seed);
            run(&seed[..seed.len() / 2]);
        }
    }
}
