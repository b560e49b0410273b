//! The censuses: the largest savings of each, and then its types with their fields.

mod lines;

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Table;
use crate::figure::Figure;
use crate::render::census::{Census, Row, Type};
use crate::render::page::{GAP, Style};
use crate::render::text;
use crate::stats::census::Shape;
use crate::stats::kind::Kind;
use crate::stats::sorting::SharedSort;
use lines::Lines;

/// The types that are listed, and the variants of each enum, unless an option asks for more.
const TYPES: usize = 8;
const VARIANTS: usize = 6;
/// A further type is listed too if its fields have this part of the heap bytes.
const HEAVY: f64 = 0.05;
/// The columns of a census's name.
const NAME_ROOM: usize = 48;

impl Table<'_> {
    pub(super) fn censuses(&mut self) {
        for census in Census::all(self.profile) {
            self.census(&census);
        }
        let mut untaken = self.in_focus(Kind::Census);
        untaken.retain(|it| it.recorded.count == 0 && it.census().is_none_or(|row| row.is_root()));
        if !untaken.is_empty() && self.reaches(0) {
            self.page.section();
            self.name_unused(0, &self.never("taken"), &untaken, self.room(usize::MAX));
        }
    }

    fn census(&mut self, census: &Census<'_>) {
        let mut types = self.types_in_order(census);
        if types.is_empty() {
            return;
        }
        let name = text::shorten(&text::safe(&text::joined(census.name())), NAME_ROOM);
        let title = format!("CENSUS {name}");
        self.heading(title.trim_end(), census.summary(), Some(census.first().entry));
        let savings = census.savings();
        savings.iter().for_each(|it| self.page.sentence(GAP, Style::Plain, &it.fact));

        let (all, is_usual) =
            (types.len(), self.options.top.is_none() && self.options.limit.is_none());
        let heap_bytes = census.total(Figure::HeapBytes).value.as_f64();
        let matters = |it: &Type<'_>| {
            savings.iter().any(|saving| saving.row.found.owner == it.name)
                || it.total(Figure::HeapBytes).value.as_f64() > HEAVY * heap_bytes
        };
        let mut room = 0..self.room(TYPES);
        types.retain(|it| match is_usual {
            _ if it.name.is_empty() => true,
            true => !it.is_mere_wrapper() && (room.next().is_some() || matters(it)),
            false => room.next().is_some(),
        });
        let mut lines = Lines::default();
        types.iter().for_each(|it| self.add_type(it, &mut lines));
        self.page.section();
        lines.grid(self.page.width()).write(&mut self.page);
        self.say_left_out(all - types.len(), "type");
        self.explain(&lines.legend);
        for sentence in census.unseen(!is_usual) {
            self.page.sentence(GAP, Style::Warning, &sentence);
        }
    }

    /// Whether `row` is in focus and reaches the limit.
    fn wants(&self, row: &Row<'_>) -> bool {
        self.is_in_focus(row.entry) && self.reaches(row.entry.recorded.count)
    }

    /// The types that have a row to show. With a sort, each comes where the first of its rows would.
    fn types_in_order<'c, 'a>(&self, census: &'c Census<'a>) -> Vec<&'c Type<'a>> {
        let mut types = Vec::from_iter(&census.types);
        types.retain(|it| it.rows().any(|row| self.wants(&row)));
        if let Some(sort) = self.options.sort {
            let mut rows = Vec::from_iter(census.rows().map(|row| row.entry));
            sort.apply(&mut rows);
            let owners = rows.iter().rev().filter_map(|entry| Some(&*entry.census()?.owner));
            let places = HashMap::<&str, usize>::from_iter(owners.zip(0..));
            types.shared_sort_by_key(|it| (!it.name.is_empty(), Reverse(places[it.name])));
        }
        types
    }

    fn add_type(&self, it: &Type<'_>, lines: &mut Lines) {
        let mut fields = it.listed_fields();
        fields.retain(|row| self.wants(row));
        let depth = usize::from(!it.name.is_empty());
        if depth > 0 {
            lines.type_heading(it);
        }
        match it.own.filter(|own| own.found.shape == Shape::Enum) {
            Some(own) => self.add_variants(own, &fields, lines),
            None => fields.iter().for_each(|&row| lines.field(row, depth, row.suffix())),
        }
    }

    fn add_variants(&self, own: Row<'_>, fields: &[Row<'_>], lines: &mut Lines) {
        let mut variants = Vec::from_iter(&own.found.variants);
        variants.shared_sort_by_key(|variant| Reverse(variant.count));
        let (mut room, mut left_out) = (0..self.room(VARIANTS), 0);
        for variant in variants {
            let fields = Vec::from_iter(
                fields.iter().filter_map(|row| Some((*row, row.suffix_in(variant)?))),
            );
            let owns = |(row, _): &(Row<'_>, _)| {
                Figure::HeapBytes.of(row.entry).is_some_and(|it| it.value != 0)
            };
            // The largest sets the size of all, and so is listed however rare it is.
            let matters = own.found.largest_variant().is_some_and(|it| it == variant)
                || fields.iter().any(owns);
            let was_found = variant.count > 0 || self.options.limit == Some(0);
            if (was_found && room.next().is_some()) || matters {
                lines.variant(own, variant);
                fields.into_iter().for_each(|(row, name)| lines.field(row, 2, name));
            } else {
                left_out += usize::from(was_found);
            }
        }
        if left_out > 0 {
            lines.say(Style::Faint, self.left_out(left_out, "variant"));
        }
    }
}
