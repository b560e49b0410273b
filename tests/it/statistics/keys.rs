//! The distribution and the weight of each key.

use std::collections::BTreeMap;

use fastrand::Rng;
use vprof::{Entry, nkprof};

use super::{is_near, mean_and_sd, recorded_both_ways};
use crate::support::{cell, isolated};

/// Each key's values in rising order, under the key's text.
fn by_key(hits: &[(u32, i64)]) -> BTreeMap<String, Vec<i64>> {
    let mut keys: BTreeMap<String, Vec<i64>> = BTreeMap::new();
    hits.iter().for_each(|(key, value)| keys.entry(key.to_string()).or_default().push(*value));
    keys.values_mut().for_each(|values| values.sort_unstable());
    keys
}

/// Checks each key's quantiles and deviation. The probe has recorded each value times `scale`.
fn has_distributions(probe: &Entry, model: &BTreeMap<String, Vec<i64>>, scale: f64) {
    assert_eq!(probe.keys().len(), model.len());
    for key in probe.keys() {
        let values = &model[key.text()];
        for percent in [0, 50, 90, 99, 100] {
            let truth = values[(values.len() * percent).div_ceil(100).max(1) - 1];
            let found = key.quantile(percent as f64 / 100.0).unwrap();
            let is_exact = found.as_i128().is_some() && truth.abs() < 256;
            let error = if is_exact { 0.0 } else { 0.01 };
            assert!(is_near(found.as_f64(), truth as f64 * scale, error), "{found} for {truth}");
        }
        let sd = mean_and_sd(&Vec::from_iter(values.iter().map(|&value| value as f64 * scale))).1;
        assert!(key.sd().is_none_or(|found| is_near(found, sd, 0.1)), "{key:?}");
        let counted: u64 = key.distribution().iter().map(|bucket| bucket.count()).sum();
        assert_eq!(counted, values.len() as u64);
    }
}

#[test]
fn each_key_has_its_quantiles_up_to_256_keys_in_any_order() {
    isolated(|| {
        for (seed, keys) in (0..).zip([1, 2, 7, 64, 256, 256, 257, 257]) {
            let random = &mut Rng::with_seed(seed);
            let mut hits = Vec::new();
            for key in 0..keys {
                let top = 1_i64 << random.u32(..48);
                let least = if key % 3 == 0 { -top } else { 0 };
                let count = 1 + (random.usize(..300) >> random.u32(..8));
                hits.extend((0..count).map(|_| (key * 7919, random.i64(least..=top))));
            }
            if seed % 2 == 0 {
                random.shuffle(&mut hits);
            }
            let record = |&(key, value): &(u32, i64)| {
                nkprof!("keyed integers", key, value);
                nkprof!("keyed floats", key.to_string(), value as f64 / 8.0);
            };
            let model = by_key(&hits);
            for profile in recorded_both_ways(&hits, random, record) {
                for (name, scale) in [("keyed integers", 1.0), ("keyed floats", 0.125)] {
                    let probe = profile.get(name).unwrap();
                    let table = profile.filter(name).to_string();
                    assert_eq!(table.contains("quantiles were left out"), keys > 256, "{table}");
                    assert_eq!(cell(&profile.filter(name), name, "p90").is_empty(), keys > 256);
                    if keys > 256 {
                        assert!(probe.keys().iter().all(|key| key.quantile(0.5).is_none()));
                    } else {
                        has_distributions(probe, &model, scale);
                    }
                }
            }
        }
    });
}

#[test]
fn past_the_limit_of_keys_the_heavy_ones_and_that_of_the_maximum_are_listed() {
    const LIGHT: u32 = 9000;
    isolated(|| {
        for seed in 0..3 {
            let random = &mut Rng::with_seed(seed);
            // Each light key has more hits than a heavy one, and the key of the maximum is not heavy.
            let mut hits =
                Vec::from_iter((0..4 * LIGHT).map(|at| (at % LIGHT, random.i64(0..3000))));
            let weight = hits.iter().map(|hit| hit.1).sum::<i64>() / 50;
            let heavy = LIGHT..LIGHT + 20;
            hits.extend(heavy.clone().flat_map(|key| [(key, weight / 3); 3]));
            let greatest = (LIGHT + 20, weight / 3 + 1);
            hits.push(greatest);
            match seed {
                0 => {}
                1 => hits.reverse(),
                _ => random.shuffle(&mut hits),
            }

            let model = by_key(&hits);
            let total: i64 = hits.iter().map(|hit| hit.1).sum();
            assert!(weight * 100 > total && greatest.1 * 100 < total);
            let record = |&(key, value): &(u32, i64)| _ = nkprof!("bytes by key", key, value);
            for profile in recorded_both_ways(&hits, random, record) {
                let probe = profile.get("bytes by key").unwrap();
                assert_eq!((probe.count(), probe.sum()), (hits.len() as u64, total.into()));
                assert!(heavy.clone().all(|key| probe.key(&key.to_string()).is_some()));
                assert_eq!(probe.key(&greatest.0.to_string()).unwrap().max().unwrap(), greatest.1);
                for key in probe.keys().iter().filter(|key| key.text() != "(other)") {
                    assert!(key.sum() <= model[key.text()].iter().sum::<i64>(), "{key:?}");
                }
                let table = profile.filter("bytes by key").to_string();
                let has_row = |key: u32| table.contains(&format!("\n  {key} "));
                assert!(has_row(greatest.0), "{table}");
                // Ten have a row for their total. Which light keys were folded depends on how the
                // threads ran, so more can have one for their hits.
                assert!(heavy.clone().filter(|&key| has_row(key)).count() >= 10, "{table}");
            }
        }
    });
}
