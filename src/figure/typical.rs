//! The mean and the range of some values, as reports write them side by side.

use super::definition::Figure;
use super::item::Item;

impl Item<'_> {
    /// What follows a mean: `[min : max]` with `?` for one that is not known, or `true` after a rate.
    /// It is empty if there is nothing to say.
    pub fn range(&self) -> String {
        match [Figure::Min, Figure::Max].map(|figure| figure.of(*self)) {
            _ if self.is_rate() => "true".to_owned(),
            [None, None] => String::new(),
            extremes => {
                let [min, max] = extremes.map(|it| it.map_or("?".to_owned(), |it| it.to_string()));
                format!("[{min} : {max}]")
            }
        }
    }

    /// The mean in words: `avg 3.2 [1 : 6]`, or `99.40% true`.
    pub fn typical(&self) -> String {
        let lead = if self.is_rate() { "" } else { "avg " };
        format!("{lead}{} {}", Figure::Mean.text(*self), self.range()).trim_end().to_owned()
    }
}
