//! Each figure's names, the kinds of probe that have it, and how it is read.

use super::item::{Absence, Found, Item};
use super::reading::Reading;
use crate::stats::census::Amount;
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;

/// A number that describes a probe, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The hits of a probe of any kind. It is one of the next three.
    Count,
    Calls,
    Blocks,
    /// The count of a probe that is given values or keys.
    Hits,
    /// The sum of the values, or a timed function's total time.
    Sum,
    /// The mean value, or a timed function's total time for each call.
    Mean,
    /// The mean of bools.
    Rate,
    Min,
    Max,
    Sd,
    /// The quantile at this fraction, from 0 to 1.
    Quantile(f64),
    /// The NaNs and infinities, which are in no other figure.
    NonFinite,
    /// The values beyond 64 bits, which other figures have as the nearest value within them.
    Clamped,
    /// The number of distinct keys.
    Keys,
    /// The number of distinct keys, or of distinct strings in a field.
    Distinct,
    /// The share of those that repeat an earlier one.
    Repeats,
    SelfTime,
    SelfPerCall,
    /// The part of a sampled self time in which the thread was on a processor, and the rest.
    SelfRunning,
    SelfWaiting,
    Allocs,
    Bytes,
    AllocsPerCall,
    BytesPerCall,
    /// The bytes that were live when the heap was largest.
    Peak,
    Live,
    /// How much the live bytes rose during a window.
    Grown,
    Resizes,
    Temporary,
    /// The quantile at this fraction of the bytes that were allocated while a block lived.
    Lifetime(f64),
    /// The futures of an `async fn` that were created.
    Created,
    Started,
    Finished,
    /// The time that those futures spent between polls.
    Waiting,
    /// Pearson's r.
    R,
    Slope,
    MeanX,
    SdX,
    MeanY,
    SdY,
    /// The bytes of a field's own blocks. It is of the mean census, as are the next three.
    HeapBytes,
    SpareBytes,
    DuplicateBytes,
    /// The bytes that the smaller variants of an enum leave unused.
    UnusedBytes,
}

/// What a figure is an amount of, whichever probe it is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// A number of things.
    Things,
    Bytes,
    Time,
    /// Whatever the probe's values are, which may be a time or a size.
    Values,
    /// Its magnitude is at most 1.
    Fraction,
}

/// What a kind of probe records. Each figure follows from one of these.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Count,
    Calls,
    Blocks,
    Hits,
    Sum,
    Values,
    Distribution,
    Keys,
    Distinct,
    Time,
    Pairs,
    Census,
    Heap,
    Lifetimes,
}

fn sources(kind: Kind) -> &'static [Source] {
    use Source::*;
    match kind {
        Kind::Value => &[Count, Hits, Sum, Values, Distribution],
        Kind::Histogram => &[Count, Hits, Sum, Values],
        Kind::Key => &[Count, Hits, Sum, Values, Distribution, Keys, Distinct],
        Kind::Calls => &[Count, Calls],
        Kind::Time => &[Count, Calls, Sum, Time, Heap],
        Kind::Heap => &[Count, Sum, Values, Distribution, Heap, Lifetimes],
        Kind::Block => &[Count, Blocks],
        Kind::Pair => &[Count, Hits, Pairs],
        Kind::Census => &[Count, Hits, Sum, Values, Distribution, Distinct, Census],
    }
}

struct Definition {
    /// Its name, and then others that people use for it.
    names: &'static [&'static str],
    source: Source,
    quantity: Quantity,
    adds_up: bool,
    read: Box<Reader>,
}

type Reader = dyn Fn(&Item<'_>) -> Found;

/// A figure that adds up: that of two runs, or of two keys, is the sum of theirs.
fn amount(
    names: &'static [&'static str],
    source: Source,
    quantity: Quantity,
    read: impl Fn(&Item<'_>) -> Found + 'static,
) -> Definition {
    Definition { names, source, quantity, adds_up: true, read: Box::new(read) }
}

/// A figure that does not add up.
fn statistic(
    names: &'static [&'static str],
    source: Source,
    quantity: Quantity,
    read: impl Fn(&Item<'_>) -> Found + 'static,
) -> Definition {
    Definition { adds_up: false, ..amount(names, source, quantity, read) }
}

impl Figure {
    /// The quantiles that reports show.
    pub const QUANTILES: [Figure; 3] =
        [Figure::Quantile(0.5), Figure::Quantile(0.9), Figure::Quantile(0.99)];

    /// Those of lifetimes.
    pub const LIFETIMES: [Figure; 2] = [Figure::Lifetime(0.5), Figure::Lifetime(0.99)];

    /// Every figure. Of the quantiles, it has those that reports show.
    #[rustfmt::skip]
    pub const ALL: &[Figure] = {
        use Figure::*;
        &[
            Count, Calls, Blocks, Hits, Sum, Mean, Rate,
            Figure::QUANTILES[0], Figure::QUANTILES[1], Figure::QUANTILES[2], Sd, Min, Max,
            NonFinite, Clamped, Keys,
            Distinct, Repeats, HeapBytes, SpareBytes, DuplicateBytes, UnusedBytes,
            SelfTime, SelfPerCall, SelfRunning, SelfWaiting,
            Allocs, Bytes, AllocsPerCall, BytesPerCall,
            Peak, Live, Grown, Resizes, Temporary, Figure::LIFETIMES[0], Figure::LIFETIMES[1],
            Created, Started, Finished, Waiting, R, Slope, MeanX, SdX, MeanY, SdY,
        ]
    };

    fn definition(self) -> Definition {
        use Quantity::{Bytes, Fraction, Things, Time, Values};
        let futures = |names, quantity, counter| {
            amount(names, Source::Calls, quantity, move |it| it.futures(counter))
        };
        let blocks = |names, quantity, part| {
            amount(names, Source::Heap, quantity, move |it| it.of_blocks(part))
        };
        let census =
            |names, read: fn(&Item<'_>) -> Found| amount(names, Source::Census, Bytes, read);
        match self {
            Figure::Count => amount(&["count"], Source::Count, Things, |it| it.count()),
            Figure::Calls => amount(&["calls"], Source::Calls, Things, |it| it.count()),
            Figure::Blocks => amount(&["blocks"], Source::Blocks, Things, |it| it.count()),
            Figure::Hits => amount(&["hits"], Source::Hits, Things, |it| it.count()),
            Figure::Sum => amount(&["sum", "total"], Source::Sum, Values, |it| it.sum()),
            Figure::Mean => statistic(&["mean", "avg"], Source::Sum, Values, |it| it.mean()),
            Figure::Rate => statistic(&["rate"], Source::Values, Fraction, |it| it.rate()),
            Figure::Min => statistic(&["min"], Source::Values, Values, |it| it.extreme(0)),
            Figure::Max => statistic(&["max"], Source::Values, Values, |it| it.extreme(1)),
            Figure::Sd => statistic(&["sd"], Source::Distribution, Values, |it| it.deviation()),
            Figure::Quantile(fraction) => {
                statistic(&[], Source::Distribution, Values, move |it| it.quantile(fraction))
            }
            Figure::NonFinite => {
                amount(&["nonfinite"], Source::Hits, Things, |it| it.apart(&AuxCounter::NOT_FINITE))
            }
            Figure::Clamped => {
                amount(&["clamped"], Source::Hits, Things, |it| it.apart(&[AuxCounter::Clamped]))
            }
            Figure::Keys => statistic(&["keys"], Source::Keys, Things, |it| it.distinct()),
            Figure::Distinct => {
                statistic(&["distinct"], Source::Distinct, Things, |it| it.distinct())
            }
            Figure::Repeats => {
                statistic(&["repeats"], Source::Distinct, Fraction, |it| it.repeats())
            }
            Figure::HeapBytes => census(&["heap_bytes"], |it| it.owned(Amount::HeapBytes)),
            Figure::SpareBytes => census(&["spare_bytes"], |it| it.owned(Amount::SpareBytes)),
            Figure::DuplicateBytes => census(&["duplicate_bytes"], |it| it.duplicate_bytes()),
            Figure::UnusedBytes => census(&["unused_bytes"], |it| it.unused_bytes()),
            Figure::SelfTime => amount(&["self"], Source::Time, Time, |it| it.self_time()),
            Figure::SelfPerCall => statistic(&["self/call"], Source::Time, Time, |it| {
                it.per_timed_call(it.self_time()?)
            }),
            Figure::SelfRunning => {
                amount(&["self running", "self_running"], Source::Time, Time, |it| {
                    it.part_of_self(|own| own.running)
                })
            }
            Figure::SelfWaiting => {
                amount(&["self waiting", "self_waiting"], Source::Time, Time, |it| {
                    it.part_of_self(|own| own.waiting)
                })
            }
            Figure::Allocs => {
                amount(&["allocs"], Source::Time, Things, |it| it.allocated(|own| own.allocs))
            }
            Figure::Bytes => {
                amount(&["bytes"], Source::Time, Bytes, |it| it.allocated(|own| own.bytes))
            }
            Figure::AllocsPerCall => statistic(&["allocs/call"], Source::Time, Things, |it| {
                it.per_counted_call(Figure::Allocs.read(*it)?)
            }),
            Figure::BytesPerCall => statistic(&["bytes/call"], Source::Time, Bytes, |it| {
                it.per_counted_call(Figure::Bytes.read(*it)?)
            }),
            Figure::Peak => blocks(&["peak", "peak_bytes"], Bytes, |it| it.peak_bytes),
            Figure::Live => blocks(&["live", "live_bytes"], Bytes, |it| it.live_bytes),
            Figure::Grown => {
                amount(&["grown", "grown_bytes"], Source::Heap, Bytes, |it| it.grown())
            }
            Figure::Resizes => blocks(&["resizes"], Things, |it| it.resizes),
            Figure::Temporary => blocks(&["temporary"], Things, |it| it.temporary),
            Figure::Lifetime(fraction) => {
                let names: &[&str] =
                    if fraction < 0.9 { &["lifetime p50"] } else { &["lifetime p99"] };
                statistic(names, Source::Lifetimes, Bytes, move |it| it.lifetime(fraction))
            }
            Figure::Created => futures(&["created"], Things, AuxCounter::Created),
            Figure::Started => futures(&["started"], Things, AuxCounter::Started),
            Figure::Finished => futures(&["finished"], Things, AuxCounter::Finished),
            Figure::Waiting => futures(&["waiting"], Time, AuxCounter::Waiting),
            Figure::R => statistic(&["r"], Source::Pairs, Fraction, |it| it.r()),
            Figure::Slope => statistic(&["slope"], Source::Pairs, Values, |it| it.slope()),
            Figure::MeanX => statistic(&["mean x"], Source::Pairs, Values, |it| it.side_mean(0)),
            Figure::SdX => statistic(&["sd x"], Source::Pairs, Values, |it| it.side_sd(0)),
            Figure::MeanY => statistic(&["mean y"], Source::Pairs, Values, |it| it.side_mean(1)),
            Figure::SdY => statistic(&["sd y"], Source::Pairs, Values, |it| it.side_sd(1)),
        }
    }

    /// Its name in rules, in `--sort` and over columns.
    pub fn name(self) -> String {
        match self {
            // Rounding undoes the division by 100.
            Figure::Quantile(fraction) => format!("p{}", (fraction * 1e12).round() / 1e10),
            _ => self.definition().names[0].to_owned(),
        }
    }

    /// The figure that `typed` names, in any spacing and letter case, or what is wrong with it.
    pub fn parse(typed: &str) -> Result<Figure, String> {
        let bare = |name: &str| name.split_whitespace().collect::<String>().to_lowercase();
        let word = Some(bare(typed)).filter(|word| word != "median").unwrap_or("p50".to_owned());
        let is_named = |it: &&Figure| it.definition().names.iter().any(|name| bare(name) == word);
        if let Some(&figure) = Figure::ALL.iter().find(is_named) {
            return Ok(figure);
        }
        let is_decimal = |digits: &&str| digits.chars().all(|it| it.is_ascii_digit() || it == '.');
        let percentile = word.strip_prefix('p').filter(is_decimal);
        match percentile.and_then(|digits| format!("{digits}e-2").parse::<f64>().ok()) {
            Some(fraction) if fraction <= 1.0 => Ok(Figure::Quantile(fraction)),
            Some(_) => Err(format!("{word} is past p100; write a quantile such as p99.9")),
            None => Err(format!("{:?} is not a figure; use {}", typed.trim(), Figure::names())),
        }
    }

    /// All the names, as a list for people.
    pub fn names() -> String {
        let names = Figure::ALL.iter().filter_map(|it| it.definition().names.first().copied());
        Vec::from_iter(names).join(", ") + " or a quantile such as p99.9"
    }

    /// Which of calls, blocks and hits the count of a probe of `kind` is.
    pub fn count_of(kind: Kind) -> Figure {
        [Figure::Calls, Figure::Blocks]
            .into_iter()
            .find(|it| it.is_of(kind))
            .unwrap_or(Figure::Hits)
    }

    /// Whether probes of `kind` can have this figure.
    pub fn is_of(self, kind: Kind) -> bool {
        sources(kind).contains(&self.definition().source)
    }

    /// Whether the figure of two runs, or of two keys, is the sum of theirs.
    pub fn adds_up(self) -> bool {
        self.definition().adds_up
    }

    /// What it is an amount of.
    pub fn quantity(self) -> Quantity {
        self.definition().quantity
    }

    /// This figure of `item`, or why it has none.
    pub fn read<'a>(self, item: impl Into<Item<'a>>) -> Result<Reading, Absence> {
        self.read_item(&item.into())
    }

    /// PERF: unlike its callers, this is compiled only once.
    fn read_item(self, item: &Item<'_>) -> Found {
        if self.is_of(item.kind) { (self.definition().read)(item) } else { Err(Absence::Lacking) }
    }

    /// This figure of `item`, if it has one.
    pub fn of<'a>(self, item: impl Into<Item<'a>>) -> Option<Reading> {
        self.read(item).ok()
    }

    /// The same for a report that people read. It leaves out how bools are spread, which their rate
    /// has said, and the values that a remark tells of.
    pub fn shown<'a>(self, item: impl Into<Item<'a>>) -> Option<Reading> {
        let item = item.into();
        let is_spread =
            matches!(self, Figure::Min | Figure::Max | Figure::Sd | Figure::Quantile(_));
        let is_remark = matches!(self, Figure::NonFinite | Figure::Clamped);
        self.of(item).filter(|_| !(is_remark || is_spread && item.is_rate()))
    }

    /// The text of the reading that is [shown](Figure::shown), or nothing.
    pub fn text<'a>(self, item: impl Into<Item<'a>>) -> String {
        self.shown(item).map(|reading| reading.to_string()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::Figure;

    #[test]
    fn every_figure_is_found_by_its_name() {
        for &figure in Figure::ALL {
            assert_eq!(Figure::parse(&format!(" {} ", figure.name().to_uppercase())), Ok(figure));
        }
        assert_eq!(Figure::parse("median"), Ok(Figure::QUANTILES[0]));
    }
}
