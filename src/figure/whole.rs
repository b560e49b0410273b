//! What all the probes of a profile add up to.

use super::definition::{Figure, Quantity};
use super::heap::{NO_WINDOW, NOT_FOLLOWED};
use super::item::{Absence, Found, Item, NOT_COUNTED};
use super::reading::Reading;
use crate::profile::Profile;
use crate::stats::kind::Kind;

/// All the probes of a profile, as one thing that has figures.
#[derive(Clone, Copy)]
pub struct Whole<'a> {
    profile: &'a Profile,
    /// The allocations outside all timed functions, where the totals include them.
    outside: Option<Item<'a>>,
}

impl<'a> Whole<'a> {
    /// All of `profile`, with the allocations outside timed functions.
    pub fn of(profile: &'a Profile) -> Whole<'a> {
        Whole { profile, outside: Item::outside(&profile.model) }
    }

    /// Two wholes that can be compared: if one [lacks](Whole::lacks_outside) the allocations outside
    /// timed functions, both leave them out.
    pub fn comparable(profiles: [&'a Profile; 2]) -> [Whole<'a>; 2] {
        let wholes = profiles.map(Whole::of);
        let both_have = !wholes.iter().any(Whole::lacks_outside);
        wholes.map(|whole| Whole { outside: whole.outside.filter(|_| both_have), ..whole })
    }

    /// The allocations outside all timed functions, if the totals include them.
    pub fn outside(&self) -> Option<Item<'a>> {
        self.outside
    }

    /// Whether it has the allocations of timed functions only, as a profile of format version 1 does.
    pub fn lacks_outside(&self) -> bool {
        self.profile.model.has_allocations() && self.outside.is_none()
    }

    /// The `figure` of the whole profile. One in the unit of a probe's values has no such total.
    pub fn read(&self, figure: Figure) -> Result<Reading, Absence> {
        let per_call = |amount| {
            let counted = self.items().filter(|&it| Figure::Allocs.of(it).is_some());
            let calls = counted.map(|it| it.counted_calls()).fold(0, u64::saturating_add);
            let amount = Whole { outside: None, ..*self }.sum(amount)?;
            amount.per(calls).ok_or(Absence::Unknown("no timed function was called"))
        };
        match figure {
            // A function that is both counted and timed has two probes, and its calls count once.
            Figure::Calls => match self.profile.analyse(0) {
                all if all.modules().is_empty() => {
                    Err(Absence::Unknown("no function's calls were counted"))
                }
                all => Ok(Reading::plain(all.total())),
            },
            Figure::AllocsPerCall => per_call(Figure::Allocs),
            Figure::BytesPerCall => per_call(Figure::Bytes),
            _ if figure.adds_up() && figure.quantity() != Quantity::Values => self.sum(figure),
            _ => Err(Absence::Lacking),
        }
    }

    /// The same as a count, which is 0 if there is none.
    pub fn count(&self, figure: Figure) -> u64 {
        let count = self.read(figure).ok().and_then(|reading| reading.value.as_i128());
        count.unwrap_or(0).try_into().unwrap_or(u64::MAX)
    }

    fn items(&self) -> impl Iterator<Item = Item<'a>> {
        // The lines that allocate are parts of their functions.
        self.profile.iter().filter(|entry| entry.kind() != Kind::Heap).map(Item::from)
    }

    fn sum(&self, figure: Figure) -> Found {
        let of_blocks = match figure {
            Figure::Allocs | Figure::Bytes => Some(NOT_COUNTED),
            Figure::Grown if self.profile.model.heap.is_some() => Some(NO_WINDOW),
            _ => (figure != Figure::Count && figure.is_of(Kind::Heap)).then_some(NOT_FOLLOWED),
        };
        let items = self.items().chain(self.outside.filter(|_| of_blocks.is_some()));
        let absence = of_blocks.unwrap_or(Absence::Unknown("no probe has this figure"));
        items.filter_map(|item| figure.of(item)).reduce(Reading::plus).ok_or(absence)
    }
}
