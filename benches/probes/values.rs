//! Each kind of value probe, on values that are spread evenly.

use std::hint::black_box;

use vprof::{Probe, nhprof, nvprof, nxyprof};

use crate::cases::{RACY, case, threaded};
use crate::race::Case;
use crate::racy;

pub fn cases<'a>(uniform: &'a [u64], signed: &'a [i64], floats: &'a [f64]) -> Vec<Case<'a>> {
    static RECORDS: [racy::Record; 2] = [const { racy::Record::new() }; 2];
    let [plain, histogram] = black_box(&RECORDS);
    let bounds: &[i64] = black_box(&[1000, 5000, 5001, 10000]);
    let small = Vec::from_iter(uniform.iter().map(|value| value % 256)).leak();
    let wide = Vec::from_iter(uniform.iter().map(|value| value * 1000)).leak();
    let probe = black_box(Probe::new("run time"));
    let hooked = |value: u64| _ = nvprof!("hooked", value, |p| p.i64var[0] += p.value() as i64);
    vprof::pause("paused");
    vec![
        case(RACY, uniform, 8, |value| plain.value(value as i64)).counted_by(|| plain.count()),
        case("unsigned", uniform, 8, |value| _ = nvprof!("unsigned", value))
            .at_most(0.9, RACY)
            .counted_as("unsigned"),
        case("signed, around zero", signed, 8, |value| _ = nvprof!("signed", value))
            .at_most(1.05, RACY)
            .counted_as("signed"),
        case("unsigned, below 256", small, 8, |value| _ = nvprof!("small", value))
            .at_most(None, RACY)
            .counted_as("small"),
        case("unsigned, below 12,000,000", wide, 8, |value| _ = nvprof!("wide", value))
            .at_most(0.9, RACY)
            .counted_as("wide"),
        case("bool", uniform, 8, |value| _ = nvprof!("bool", value < 6000))
            .at_most(0.5, RACY)
            .counted_as("bool"),
        case("u8", uniform, 8, |value| _ = nvprof!("u8", value as u8))
            .at_most(None, RACY)
            .counted_as("u8"),
        case("float", floats, 8, |value| _ = nvprof!("float", value))
            .at_most(1.1, RACY)
            .counted_as("float"),
        case("xyprof!", uniform, 4, |value| _ = nxyprof!("pair", value, value ^ 5))
            .at_most(2.0, RACY)
            .counted_as("pair"),
        case("hook that adds to a register", uniform, 4, hooked)
            .at_most(3.5, RACY)
            .counted_as("hooked"),
        case("paused", uniform, 8, |value| _ = nvprof!("paused", value)).at_most(0.4, RACY),
        case("Probe::record", uniform, 8, move |value| _ = probe.record(value))
            .at_most(1.5, RACY)
            .counted_as("run time"),
        case("racy histogram", uniform, 4, move |value| histogram.histogram(value as i64, bounds))
            .counted_by(|| histogram.count()),
        case("four bounds", uniform, 8, |value| {
            _ = nhprof!("bounded", value, [1000, 5000, 5001, 10000])
        })
        .at_most(0.33, "racy histogram")
        .counted_as("bounded"),
        threaded("one thread", uniform, 1, |value| _ = nvprof!("one thread", value))
            .counted_as("one thread"),
        threaded("two threads on one site", uniform, 2, |value| _ = nvprof!("two threads", value))
            .at_most(1.2, "one thread")
            .counted_as("two threads"),
    ]
}
