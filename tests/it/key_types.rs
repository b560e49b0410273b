//! Threads, options and bytes as keys.

use std::collections::BTreeMap;
use std::thread;

use vprof::{Profile, capture, nkprof};

fn counts(profile: &Profile, name: &str) -> BTreeMap<String, u64> {
    let keys = profile.get(name).unwrap().keys().iter();
    keys.map(|key| (key.text().to_owned(), key.count())).collect()
}

#[test]
fn each_thread_is_a_key_with_its_name_and_id() {
    let long = "é".repeat(40);
    let names = [Some("worker"), Some("worker"), None, Some(&long)];
    let mut expected = BTreeMap::new();
    for (name, hits) in names.into_iter().zip(1..) {
        let builder = thread::Builder::new();
        let builder = name.into_iter().fold(builder, |builder, name| builder.name(name.into()));
        let work = move || (0..hits).for_each(|_| nkprof!("by thread", vprof::thread()));
        let running = builder.spawn(work).unwrap();
        let id = format!("{:?}", running.thread().id()).replace(|c: char| !c.is_numeric(), "");
        let kept: String = name.unwrap_or("unnamed").chars().take(31).collect();
        expected.insert(format!("{kept} #{id}"), hits);
        running.join().unwrap();
    }
    assert_eq!(counts(&vprof::snapshot(), "by thread"), expected);
}

#[test]
fn options_and_bytes_are_counted_as_a_map_counts_them() {
    let mut random = fastrand::Rng::with_seed(11);
    let (mut options, mut slices) = (BTreeMap::new(), BTreeMap::new());
    let ((), profile) = capture(|| {
        for _ in 0..2000 {
            let option = random.bool().then(|| random.bool().then(|| random.i8(-2..3)));
            nkprof!("by option", option);
            *options.entry(format!("{option:?}")).or_default() += 1;

            let len = random.usize(..4);
            let bytes: Vec<u8> = (0..len).map(|_| b"\0\\x\xfe\xff"[random.usize(..5)]).collect();
            nkprof!("by bytes", bytes);
            nkprof!("by bytes", bytes[..]);
            *slices.entry(bytes.escape_ascii().to_string()).or_default() += 2;
        }
    });
    assert_eq!((counts(&profile, "by option"), counts(&profile, "by bytes")), (options, slices));

    #[cfg(feature = "load")]
    {
        let loaded = Profile::from_json(&profile.render(vprof::Format::Json)).unwrap();
        for name in ["by option", "by bytes"] {
            assert_eq!(counts(&loaded, name), counts(&profile, name));
        }
    }
}
