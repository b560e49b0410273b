//! The syntax of Prometheus's text format: families of series, each series with its labels.
//!
//! Series are collected before they are written, because a family must be written in one piece, and
//! because figures with the same labels must be added up rather than appear twice.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::bounds::{self, Bounds};
use crate::render::text;
use crate::stats::number::Number;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

/// A metric's name, its type and its line of help.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Family {
    pub name: &'static str,
    pub metric_type: MetricType,
    pub help: &'static str,
}

/// How a metric's series behave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MetricType {
    /// It must never fall, since Prometheus would take that for a restart.
    Counter,
    Gauge,
    Histogram,
}

/// The labels of a series, as they stand between its braces.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels(String);

impl Labels {
    /// These labels and one more, whose value may be any text.
    #[must_use]
    pub fn with(&self, label: &str, value: &str) -> Labels {
        // The format has an escape for a line feed, but none for what else a terminal would obey.
        let value = text::escape(value, |letter| text::is_unsafe(letter) && letter != '\n');
        let value = match value.contains(['\\', '"', '\n']) {
            true => value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").into(),
            false => value,
        };
        let comma = if self.0.is_empty() { "" } else { "," };
        Labels(format!("{}{comma}{label}=\"{value}\"", self.0))
    }
}

enum Series {
    /// A counter or a gauge.
    Scalar(Number, Unit),
    Histogram {
        bounds: Cow<'static, Bounds>,
        cumulative: Vec<u64>,
        summary: Summary,
        unit: Unit,
    },
}

/// The series of one report.
#[derive(Default)]
pub struct Exposition(BTreeMap<Family, BTreeMap<Labels, Series>>);

impl Exposition {
    /// Adds `value` to a counter or a gauge.
    pub fn add(&mut self, family: Family, labels: &Labels, value: impl Into<Number>, unit: Unit) {
        let zero = Series::Scalar(Number::Int(0), unit);
        let series = self.0.entry(family).or_default().entry(labels.clone()).or_insert(zero);
        if let Series::Scalar(sum, _) = series {
            *sum = match (*sum, value.into()) {
                (Number::Int(sum), Number::Int(value)) => Number::Int(sum.saturating_add(value)),
                (sum, value) => Number::Float(sum.as_f64() + value.as_f64()),
            };
        }
    }

    /// Adds the values of `summary`, which lie in `buckets`, to a histogram.
    pub fn add_histogram(
        &mut self,
        family: Family,
        labels: &Labels,
        bounds: Cow<'static, Bounds>,
        buckets: impl Iterator<Item = (i32, u64)>,
        (values, unit): (&Summary, Unit),
    ) {
        let counts = bounds.cumulative(buckets);
        let labels = labels.with("bounds", &bounds.name);
        let series = self.0.entry(family).or_default().entry(labels).or_insert_with(|| {
            let cumulative = vec![0; counts.len()];
            Series::Histogram { bounds, cumulative, summary: Summary::default(), unit }
        });
        if let Series::Histogram { cumulative, summary, .. } = series {
            summary.merge(values);
            for (sum, count) in cumulative.iter_mut().zip(counts) {
                *sum = sum.saturating_add(count);
            }
        }
    }

    /// The text, which starts with `notes` as comments.
    pub fn finish(self, notes: &[String]) -> String {
        let mut out = String::new();
        notes.iter().for_each(|note| out.extend(["# note: ", &text::safe(note), "\n"]));
        for (Family { name, metric_type, help }, all) in self.0 {
            let kind = match metric_type {
                MetricType::Counter => "counter",
                MetricType::Gauge => "gauge",
                MetricType::Histogram => "histogram",
            };
            out.extend(["# HELP ", name, " ", help, "\n# TYPE ", name, " ", kind, "\n"]);
            for (Labels(labels), series) in all {
                series.write(name, &labels, &mut out).expect("a `String` takes any text");
            }
        }
        out
    }
}

impl Series {
    fn write(&self, name: &str, labels: &str, out: &mut String) -> std::fmt::Result {
        match self {
            Series::Scalar(value, unit) => {
                writeln!(out, "{name}{{{labels}}} {}", bounds::number(*value, *unit))
            }
            Series::Histogram { bounds, cumulative, summary, unit } => {
                let (start, count) = (format!("{name}_bucket{{{labels},le=\""), summary.count);
                for ((le, _), below) in bounds.edges.iter().zip(cumulative) {
                    out.extend([&start, le, "\"} "]);
                    writeln!(out, "{below}")?;
                }
                writeln!(out, "{start}+Inf\"}} {count}")?;
                let sum = bounds::number(summary.sum().unwrap_or(Number::Int(0)), *unit);
                writeln!(out, "{name}_sum{{{labels}}} {sum}")?;
                writeln!(out, "{name}_count{{{labels}}} {count}")
            }
        }
    }
}
