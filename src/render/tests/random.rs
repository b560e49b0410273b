//! Seeded profiles of every size of name, path and figure.

use fastrand::Rng;

use super::models::{Builder, summary};
use super::table;
use crate::figure;
use crate::profile::model::{Naming, Source};
use crate::render::page::WIDTH;
use crate::render::{Format, text};
use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::FloatSum;
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};

/// A number of up to `bits` bits, whose length is as likely to be short as long.
fn magnitude(random: &mut Rng, bits: u32) -> u64 {
    (random.u64(..) >> (64 - random.u32(1..=bits))).max(1)
}

fn values(random: &mut Rng, bits: u32, count_bits: u32) -> Vec<(i128, u64)> {
    let top = magnitude(random, bits);
    let shift = if random.u8(..4) == 0 { i128::from(top / 2) } else { 0 };
    let value = |_| (i128::from(random.u64(..=top)) - shift, magnitude(random, count_bits));
    (0..12).map(value).collect()
}

fn name(random: &mut Rng, number: usize) -> String {
    let words = ["len", "self.window", " +\n    ", "長さ", "(x)", "hash_chain"];
    let length = magnitude(random, 4);
    (0..length).map(|_| words[random.usize(..words.len())]).collect::<String>()
        + &number.to_string()
}

fn floats(random: &mut Rng) -> Series {
    let floats = (0..random.usize(1..6)).map(|_| f64::from_bits(random.u64(..)));
    let floats: Vec<f64> =
        floats.map(|float| if float.is_finite() { float } else { f64::MAX }).collect();
    let mut sum = FloatSum::default();
    floats.iter().for_each(|&float| sum.add(float));
    let [min, max] = [f64::min, f64::max].map(|pick| floats.iter().copied().reduce(pick).unwrap());
    let buckets = floats.iter().map(|&float| (bucket::of_float(float), 1)).collect();
    Series {
        unit: Unit::Plain,
        summary: Summary::new(floats.len() as u64, Totals::Float { sum, min, max }),
        spread: Spread::Auto(Distribution::new(true, buckets)),
    }
}

fn value_probes(random: &mut Rng, probes: usize, bits: u32, count_bits: u32) -> Builder {
    let mut model = Builder::new();
    for depth in [1, 3, 18] {
        model.0.sources.push(Source { path: "dir/".repeat(depth) + "a.rs", ..Source::default() });
    }
    let sources = random.usize(1..=4);
    for number in 0..probes {
        let (name, values) = (name(random, number), values(random, bits, count_bits));
        let site = match random.u8(..6) {
            0 => model.values(&name, Unit::Bool, &[(0, values[0].1), (1, values[1].1)]),
            1 => model.values(&name, Unit::Nanos, &values),
            _ => model.values(&name, Unit::Plain, &values),
        };
        if random.u8(..8) == 0 {
            site.recorded.series = vec![floats(random)];
        }
        (site.naming, site.source) = (Naming::Code, random.usize(..sources));
    }
    model
}

#[test]
fn values_of_any_size_fit_the_page_and_lose_nothing() {
    let mut random = Rng::with_seed(1);
    for probes in [1, 2, 3, 10, 10, 300] {
        for (bits, count_bits) in [(8, 8), (20, 20), (40, 30), (64, 40)] {
            let model = value_probes(&mut random, probes, bits, count_bits);
            let table = table(&model, None);

            for line in table.lines() {
                assert!(text::width(line) <= WIDTH && line.trim_end() == line, "{line:?}\n{table}");
            }
            let mut words = table.split_whitespace();
            for entry in &model.profile() {
                let place = format!("{}:{}", entry.file(), entry.line());
                let is_place = |word: &str| match word.strip_prefix('…') {
                    Some(end) => end.starts_with('/') && place.ends_with(end),
                    None => word == place,
                };
                assert!(words.any(|word| word == figure::count(entry.count())), "{entry:?}");
                assert!(words.any(is_place), "{entry:?}\n{table}");
            }
        }
    }
}

#[test]
fn saturated_figures_render_in_every_format() {
    let mut random = Rng::with_seed(2);
    for _ in 0..20 {
        let mut model = value_probes(&mut random, 10, 64, 64);
        let keys = [i128::MIN, i128::MAX].map(|key| (key, summary(&values(&mut random, 64, 64))));
        model.keys("keys", KeyType::Int, keys);
        model.histogram("sizes", &[i128::MIN, 0, i128::MAX], &values(&mut random, 64, 64));
        model.site(Kind::Histogram, "no bounds");
        let profile = model.profile();
        assert!(profile.to_string().contains("KEYS keys"));
        assert_eq!(profile.render(Format::Classic).lines().count(), 12);
        for row in csv::Reader::from_reader(profile.render(Format::Csv).as_bytes()).records() {
            let plain = |cell: &str| cell.bytes().all(|byte| b"-.0123456789".contains(&byte));
            assert!(row.unwrap().iter().take(16).skip(4).all(plain));
        }
    }
}
