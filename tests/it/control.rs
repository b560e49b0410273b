//! The control functions and `VPROF_FILTER`.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;

use fastrand::Rng;
use vprof::{Probe, nhprof, nkprof, nvprof, pause, restart, resume, snapshot, start, stop};

use crate::support::{in_child, isolated};

type Control = fn(&str) -> usize;
type Hit = fn(u32);

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Running,
    Paused,
    Stopped,
}

/// Each control function with what it does to a running, a paused and a stopped probe: the new state, and
/// whether the data is kept.
const TABLE: [(Control, [(State, bool); 3]); 5] = {
    use State::{Paused, Running, Stopped};
    [
        (start, [(Running, false), (Running, false), (Running, false)]),
        (pause, [(Paused, true), (Paused, true), (Stopped, false)]),
        (resume, [(Running, true), (Running, true), (Stopped, false)]),
        (restart, [(Running, false), (Running, false), (Stopped, false)]),
        (stop, [(Stopped, false), (Stopped, false), (Stopped, false)]),
    ]
};

const STATIC: [(&str, Hit); 6] = [
    ("model a int", |value| _ = nvprof!("model a int", value)),
    ("model a byte", |value| _ = nvprof!("model a byte", value as u8)),
    ("model a bounded", |value| _ = nhprof!("model a bounded", value, [100])),
    ("model b float", |value| _ = nvprof!("model b float", f64::from(value))),
    ("model b key", |value| _ = nkprof!("model b key", value % 5, value)),
    ("model b hooked", |value| _ = nvprof!("model b hooked", value, |p| p.ivar[0] += 1)),
];

/// Patterns, each with the text that the names it chooses contain.
const PATTERNS: [(&str, &str); 6] = [
    ("model *", "model"),
    (" model a * ,", " a "),
    ("model *, -model a*", " b "),
    ("model*late*", "late"),
    ("model a int", "int"),
    ("model b key, model nothing", "key"),
];

struct Modelled {
    name: String,
    /// A probe made at run time exists from its first hit.
    exists: bool,
    state: State,
    values: Vec<u32>,
}

#[test]
fn random_controls_and_hits_follow_the_table() {
    isolated(|| {
        let late = (0..40).map(|at| format!("model {} late {at}", ["a", "b"][at % 2]));
        let names = STATIC.iter().map(|(name, _)| name.to_string()).chain(late).enumerate();
        let mut probes: Vec<Modelled> = names
            .map(|(at, name)| Modelled {
                name,
                exists: at < STATIC.len(),
                state: State::Running,
                values: Vec::new(),
            })
            .collect();
        let (to_worker, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        let (done, from_worker) = mpsc::channel();
        thread::spawn(move || jobs.into_iter().map(|job| job()).try_for_each(|()| done.send(())));

        let mut random = Rng::with_seed(8);
        for step in 0..4000 {
            if random.u8(..8) == 0 {
                let (control, cells) = random.choice(TABLE).unwrap();
                let (pattern, text) = random.choice(PATTERNS).unwrap();
                let mut sites = 0;
                for probe in probes.iter_mut().filter(|probe| probe.name.contains(text)) {
                    let (state, keeps) = cells[probe.state as usize];
                    (probe.state, sites) = (state, sites + usize::from(probe.exists));
                    probe.values.retain(|_| keeps);
                }
                assert_eq!(control(pattern), sites, "{pattern}");
            } else {
                let (at, value) = (random.usize(..STATIC.len() + step / 100), random.u32(..256));
                let name = probes[at].name.clone();
                let hit = move || match STATIC.get(at) {
                    Some((_, hit)) => hit(value),
                    None => _ = Probe::new(&name).record(value),
                };
                match random.u8(..8) {
                    0 => thread::spawn(hit).join().unwrap(),
                    1..4 => {
                        to_worker.send(Box::new(hit)).map(|()| from_worker.recv().unwrap()).unwrap()
                    }
                    _ => hit(),
                }
                let probe = &mut probes[at];
                probe.exists = true;
                probe.values.extend((probe.state == State::Running).then_some(value));
            }
            if step % 20 == 0 {
                check(&probes);
            }
        }
    });
}

fn check(probes: &[Modelled]) {
    let profile = snapshot();
    for Modelled { name, exists, state, values } in probes {
        let found = profile.get(name).map(|probe| (probe.count(), probe.sum(), probe.min()));
        let sum = values.iter().sum::<u32>().into();
        let min = values.iter().min().map(|&min| min.into());
        let expected =
            (*exists && *state != State::Stopped).then_some((values.len() as u64, sum, min));
        assert_eq!(found, expected, "{name}, {state:?}");
    }
}

#[test]
fn a_control_loses_no_hit_of_a_probe_that_it_does_not_match() {
    isolated(|| {
        let over = AtomicBool::new(false);
        let work = || {
            let mut hits = 0;
            while !over.load(Relaxed) {
                nvprof!("bystander", hits % 1000);
                nvprof!("victim", hits);
                nkprof!("victim key", hits % 9);
                hits += 1;
            }
            hits
        };
        let hits: u64 = thread::scope(|scope| {
            let workers = [scope.spawn(work), scope.spawn(work)];
            TABLE
                .iter()
                .cycle()
                .take(1500)
                .for_each(|(control, _)| assert_eq!(control("victim*"), 2));
            over.store(true, Relaxed);
            workers.map(|worker| worker.join().unwrap()).iter().sum()
        });
        assert_eq!(snapshot().get("bystander").unwrap().count(), hits);
    });
}

#[test]
fn a_pattern_chooses_by_module_or_file_and_counts_sites() {
    mod inner {
        pub fn hit() {
            vprof::nvprof!("two places", 1);
            vprof::nvprof!("two places", 2);
        }
    }
    isolated(|| {
        assert_eq!([pause("it::control::inner"), pause("no such probe"), pause("")], [2, 0, 0]);
        inner::hit();
        assert_eq!(resume(r"tests\it\control.rs"), resume("it::control*"));
        inner::hit();
        assert_eq!(snapshot().get("two places").unwrap().count(), 2);
    });
}

#[test]
fn the_filter_starts_only_matching_probes() {
    let variables = [("VPROF_FILTER", " filtered * , -* out,"), ("VPROF_FORMAT", "classic")];
    let Some(output) = in_child(&variables, || {
        let hit = || {
            nvprof!("filtered in", 1);
            nvprof!("filtered out", 2);
            nvprof!("started later", 3);
            Probe::new("filtered late").record(4);
            Probe::new("late and unmatched").record(5);
        };
        hit();
        start("started later");
        hit();
    }) else {
        return;
    };
    let report = String::from_utf8(output.stderr).unwrap();
    let rows = [
        "filtered in 1 [1 : 1] 2 2 ",
        "started later 3 [3 : 3] 3 1 ",
        "filtered late 4 [4 : 4] 8 2 ",
    ];
    assert_eq!(report.lines().skip(1).collect::<Vec<_>>(), rows);
}

#[test]
fn a_filter_that_matches_nothing_says_so() {
    if let Some(output) = in_child(&[("VPROF_FILTER", "mistyped*")], || ()) {
        let report = String::from_utf8(output.stderr).unwrap();
        assert!(report.contains("VPROF_FILTER") && report.contains("mistyped*"), "{report}");
    }
}

#[test]
fn nothing_is_printed_once_every_probe_is_stopped() {
    let output = in_child(&[], || assert!(stop("*") > 0));
    assert_eq!(output.map(|output| output.stderr).unwrap_or_default(), b"");
}
