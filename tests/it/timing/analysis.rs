//! `Profile::analyse`.

use vprof::Profile;

const HERE: &str = module_path!();

#[vprof::calls]
mod busy {
    pub fn rare() {}

    pub fn often() {}

    #[expect(dead_code)]
    pub fn never() {}

    #[vprof::time]
    pub fn both() {}
}

#[vprof::time]
mod calm {
    pub fn timed() {
        vprof::tprof!("a scope is no function");
    }
}

fn profile() -> Profile {
    let calls: [(fn(), u32); 4] =
        [(calm::timed, 5), (busy::rare, 1), (busy::both, 3), (busy::often, 9)];
    let run = || calls.iter().for_each(|&(function, times)| (0..times).for_each(|_| function()));
    vprof::capture(run).1.filter(&format!("{HERE}::*"))
}

fn listing(limit: u64) -> String {
    let profile = profile();
    let analysis = profile.analyse(limit);
    let last = |path: &str| path.rsplit("::").next().unwrap().to_owned();
    let mut listing = analysis.total().to_string();
    for module in analysis.modules() {
        listing += &format!("; {} {}:", last(module.name()), module.count());
        for function in module.functions() {
            listing += &format!(" {} {}", last(function.name()), function.count());
        }
    }
    listing
}

#[test]
fn modules_and_functions_come_by_falling_count_and_count_once() {
    assert_eq!(listing(1), "18; busy 13: often 9 both 3 rare 1; calm 5: timed 5");
}

#[test]
fn a_limit_of_zero_lists_functions_never_called() {
    assert_eq!(listing(0), "18; busy 13: often 9 both 3 rare 1 never 0; calm 5: timed 5");
}

#[test]
fn functions_below_the_limit_stay_in_the_totals() {
    assert_eq!(listing(5), "18; busy 13: often 9; calm 5: timed 5");
    assert_eq!(listing(10), "18; busy 13:");
}
