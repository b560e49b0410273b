//! Reading a profile, the control functions, and the traits of each public type.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

use vprof::{
    Alloc, Analysis, BoundsError, Entry, Format, KeyEntry, Kind, ModuleCalls, Number, Probe,
    Profile, Sample, Variant,
};

macro_rules! implements {
    ($($type:ty),+ => $($bounds:tt)+) => {{
        fn check<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

pub fn run() {
    implements!(Entry, KeyEntry, Analysis<'_>, ModuleCalls<'_> => Clone);
    implements!(Probe, Sample, Variant => Copy);
    implements!(Profile => Clone + Default + Display);
    implements!(Kind => Copy + Ord + Hash);
    implements!(Format => Copy + Eq + Hash);
    implements!(Number => Copy + Display + PartialOrd + PartialOrd<u64> + From<i128> + From<f32>);
    implements!(BoundsError => Clone + PartialEq + Error);
    implements!(Alloc => Default + std::alloc::GlobalAlloc);
    const _: Alloc = Alloc::system();
    let kinds = [Kind::Value, Kind::Histogram, Kind::Key, Kind::Calls, Kind::Time, Kind::Block];
    assert!(kinds.is_sorted());
    assert_eq!(kinds.map(|kind| kind as u8), [0, 1, 2, 3, 4, 5]);
    let formats = [Format::Table, Format::Classic, Format::Csv, Format::Json];
    assert_eq!(formats.map(|format| format as u8), [0, 1, 2, 3]);
    const PARTS: (f64, Option<i128>) = (Number::Int(2).as_f64(), Number::Float(2.0).as_i128());
    assert_eq!(PARTS, (2.0, None));
    assert!(Probe::with_bounds("falling", &[2.0, 1.0]).unwrap_err().to_string().contains("rising"));

    let profile: Profile = vprof::snapshot();
    assert!(formats.iter().all(|&format| !vprof::ENABLED || !profile.render(format).is_empty()));
    assert_eq!(profile.to_string(), profile.render(Format::Table));
    let (seven, captured): (u8, Profile) = vprof::capture(|| vprof::nvprof!("captured", 7));
    assert_eq!(seven, 7);
    if vprof::ENABLED {
        assert_eq!(captured.get("captured").unwrap().sum(), 7);
        entries(&profile);
        analysis(&profile.analyse(1));
        control();
    } else {
        assert_eq!(profile.iter().len() + captured.iter().len() + vprof::pause("*"), 0);
    }
    println!("read");
}

fn entries(profile: &Profile) {
    let all: std::slice::Iter<'_, Entry> = profile.iter();
    assert_eq!(all.len(), profile.into_iter().count());
    let both: Vec<&Entry> = profile.get_all("two units");
    assert_eq!(both.len(), 2);
    assert_eq!(profile.filter("two sites").by_site().iter().len(), 2);

    let value: &Entry = profile.get("two sites").unwrap();
    assert_eq!((value.kind(), value.name(), value.line()), (Kind::Value, "two sites", 43_u32));
    assert!(value.file().ends_with("probes.rs"));
    assert_eq!((value.count(), value.sum(), value.mean()), (12_u64, 231.into(), Some(19.25_f64)));
    assert_eq!([value.min(), value.quantile(0.5), value.max()], [1, 6, 60].map(|n| Some(n.into())));

    let histogram = profile.get("made with bounds").unwrap();
    assert_eq!(histogram.bounds(), [Number::Int(2), Number::Int(5)]);
    assert_eq!(histogram.buckets(), Some(&[1_u64, 3, 2][..]));

    let keyed = profile.get("n % 2").unwrap();
    let keys: &[KeyEntry] = keyed.keys();
    assert_eq!(keys.iter().map(KeyEntry::text).collect::<Vec<&str>>(), ["0", "1"]);
    let odd: &KeyEntry = keyed.key("1").unwrap();
    assert_eq!((odd.count(), odd.sum(), odd.mean()), (3_u64, 9.into(), Some(3.0_f64)));
    assert_eq!([odd.min(), odd.max()], [1, 5].map(|n| Some(n.into())));

    let leaf = profile.get("leaf").unwrap();
    let own: Duration = leaf.self_time().unwrap();
    assert_eq!(leaf.sum(), own.as_nanos() as u64);
    assert_eq!((leaf.allocs(), leaf.bytes()), (Some(1_u64), Some(1000_u64)));
}

fn analysis(analysis: &Analysis<'_>) {
    let modules: &[ModuleCalls<'_>] = analysis.modules();
    let functions: &[&Entry] = modules[0].functions();
    assert_eq!((modules[0].name(), modules[0].count()), ("release::functions", 12_u64));
    assert_eq!((analysis.total(), functions[0].name()), (13_u64, "release::functions::descend"));
}

fn control() {
    let steps: [(fn(&str) -> usize, Option<u64>); 6] = [
        (vprof::pause, Some(0)),
        (vprof::resume, Some(1)),
        (vprof::pause, Some(1)),
        (vprof::restart, Some(1)),
        (vprof::stop, None),
        (vprof::start, Some(1)),
    ];
    for (function, count) in steps {
        assert_eq!(function("controlled, -other*"), 1);
        vprof::nvprof!("controlled", 1);
        assert_eq!(vprof::snapshot().get("controlled").map(Entry::count), count);
    }
}
