//! libFuzzer on the target that FUZZ_TARGET names. Without that, it lists the targets.

#![no_main]

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::{env, fs, process};

use belfry_fuzz::{Run, TARGETS, Target};

thread_local! {
    static RUN: RefCell<ManuallyDrop<Run>> = RefCell::new(ManuallyDrop::new((chosen().start)()));
}

libfuzzer_sys::fuzz_target!(init: sow(chosen()), |input: &[u8]| {
    RUN.with_borrow_mut(|run| run(input));
});

fn chosen() -> &'static Target {
    let Ok(name) = env::var("FUZZ_TARGET") else {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(0);
    };
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
}

fn sow(target: &Target) {
    fs::create_dir_all("corpus").unwrap();
    for (index, seed) in (target.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{index}"), seed).unwrap();
    }
}
