//! How well a figure is known.

/// How well a number is known, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Accuracy {
    /// It is right, or right to rounding.
    Exact,
    /// It is off by at most `error`, which is a part of its size. The same values always give the
    /// same estimate, so two that differ show a real change.
    Estimate { error: f32 },
    /// It comes from random samples, so another run of the same work gives another number. The true
    /// figure is very likely within `margin` of it, which is in the figure's own measure.
    Sampled { margin: f32 },
    /// The true figure is this or less.
    AtMost,
    /// The true figure is more than this.
    Over,
    /// It must not be shown as the figure.
    Unknown,
}

impl Accuracy {
    /// That of a value which is known only by its bucket.
    pub const BUCKET: Accuracy = Accuracy::Estimate { error: 0.01 };

    /// `Exact` if `is_exact`, and else that of a [bucket](Accuracy::BUCKET).
    pub fn exact_or_bucket(is_exact: bool) -> Accuracy {
        if is_exact { Accuracy::Exact } else { Accuracy::BUCKET }
    }

    /// Whether the number can stand for the figure, which a mere bound cannot.
    pub fn is_close(self) -> bool {
        matches!(self, Accuracy::Exact | Accuracy::Estimate { .. } | Accuracy::Sampled { .. })
    }

    /// How far chance may have moved the number.
    pub fn margin(self) -> f64 {
        if let Accuracy::Sampled { margin } = self { margin.into() } else { 0.0 }
    }

    /// The word in json for the accuracy of a window's extreme.
    pub fn word(self) -> &'static str {
        match self {
            Accuracy::Exact => "exact",
            Accuracy::Estimate { .. } | Accuracy::Sampled { .. } => "estimate",
            Accuracy::AtMost | Accuracy::Over | Accuracy::Unknown => "unknown",
        }
    }
}
