//! The figures of `xyprof!`, against sums in exact integers.

use fastrand::Rng;
use vprof::{Correlation, nxyprof};

use super::{is_near, recorded_both_ways};
use crate::support::{cell, isolated};

/// The covariance of two sides, times the square of their count.
fn scaled_covariance(left: &[i128], right: &[i128]) -> f64 {
    let products: i128 = left.iter().zip(right).map(|(left, right)| left * right).sum();
    let [left_sum, right_sum] = [left, right].map(|side| side.iter().sum::<i128>());
    (left.len() as i128 * products - left_sum * right_sum) as f64
}

fn agrees(found: Correlation, pairs: &[(i64, i64)]) {
    let (xs, ys): (Vec<i128>, Vec<i128>) =
        pairs.iter().map(|&(x, y)| (i128::from(x), i128::from(y))).unzip();
    let count = pairs.len() as f64;
    let [xx, yy, xy] = [(&xs, &xs), (&ys, &ys), (&xs, &ys)].map(|(a, b)| scaled_covariance(a, b));
    for (side, (values, squares)) in [(&xs, xx), (&ys, yy)].into_iter().enumerate() {
        let (mean, sd) = (values.iter().sum::<i128>() as f64 / count, squares.sqrt() / count);
        assert!((found.means()[side] - mean).abs() <= mean.abs() * 1e-15 + sd * 1e-12, "{found:?}");
        assert!(is_near(found.sds()[side].unwrap(), sd, 1e-12), "{found:?} for {sd}");
    }
    assert_eq!((found.r().is_some(), found.slope().is_some()), (xx > 0.0 && yy > 0.0, xx > 0.0));
    assert!(found.r().is_none_or(|r| (r - xy / (xx * yy).sqrt()).abs() < 1e-12), "{found:?}");
    let is_right = |slope: f64| (slope - xy / xx).abs() <= (yy / xx).sqrt() * 1e-12;
    assert!(found.slope().is_none_or(is_right), "{found:?}");
}

#[test]
fn a_correlation_is_right_to_rounding_even_for_large_values_close_together() {
    isolated(|| {
        for seed in 0..60 {
            let random = &mut Rng::with_seed(seed);
            let bases = [(); 2].map(|()| random.choice([0, -500, 1_000_000_000_000]).unwrap());
            let [width, noise] = [(); 2].map(|()| (1_i64 << random.u32(..24)) - 1);
            let (slope, count) =
                (random.i64(-3..=3), 1 + (random.usize(..3000) >> random.u32(..10)));
            let pair = |_| {
                let x = random.i64(0..=width);
                (bases[0] + x, bases[1] + slope * x + random.i64(0..=noise))
            };
            let pairs = Vec::from_iter((0..count).map(pair));
            let record = |&(x, y): &(i64, i64)| {
                nxyprof!("integer pairs", x, y);
                nxyprof!("float pairs", x as f64, y as f64);
                if x % 2 == 0 {
                    nxyprof!("mixed pairs", x, y as f64);
                } else {
                    nxyprof!("mixed pairs", x as f64, y);
                }
            };
            for profile in recorded_both_ways(&pairs, random, record) {
                for name in ["integer pairs", "float pairs", "mixed pairs"] {
                    let probe = profile.get(name).unwrap();
                    assert_eq!(probe.count(), count as u64);
                    agrees(probe.correlation().unwrap(), &pairs);
                }
                let r = profile.get("mixed pairs").unwrap().correlation().unwrap().r();
                assert_eq!(cell(&profile, "mixed pairs", "r").parse().ok(), r);
            }
        }
    });
}
