//! Reads any text as a file of rules for `vprof check`.

#![no_main]
#![allow(dead_code, reason = "the command's module has more than is used here")]

#[path = "../../src/bin/vprof/check/rule.rs"]
mod rule;

use rule::{Bound, Subject};
use vprof::__cli::figure::Figure;

libfuzzer_sys::fuzz_target!(|file: &str| {
    for (_, line) in rule::lines(file) {
        let Ok(rule) = rule::parse(line) else { continue };
        // A report shows the rule's text, which must mean the same when it is pasted back.
        assert_eq!(rule::parse(&rule.text).as_ref(), Ok(&rule));
        assert!(rule.pattern.is_none_or(|pattern| !pattern.is_empty()));
        if let Subject::Figure(Figure::Quantile(fraction)) = rule.subject {
            assert!((0.0..=1.0).contains(&fraction));
        }
        let bound = match rule.bound {
            Bound::Change(percent) => percent,
            Bound::Limit(number) | Bound::Time(number) => number.as_f64(),
        };
        assert!(bound.is_finite());
    }
});
