//! What makes a site, or a probe, the same one in another profile.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::model::{Model, Naming, Site};
use crate::stats::kind::Kind;
use crate::stats::number::Number;

/// All that tells a site from the others. Sites sort by it as they stand in their files.
///
/// Merging and windows compare the whole of it. Those who must follow a probe further compare a part:
/// what is left [of an event](Identity::of_probe), or [after an edit](Identity::after_edit).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity<'a> {
    /// The package and the path.
    file: [&'a str; 2],
    line: u32,
    column: u32,
    kind: Kind,
    name: &'a str,
    naming: Naming,
    module: &'a str,
    block: u32,
    ordinal: u32,
    bounds: Bounds<'a>,
}

impl<'a> Identity<'a> {
    /// That of `site` among the sites of its file.
    pub fn in_file(site: &'a Site) -> Identity<'a> {
        let &Site { line, column, kind, naming, block, ordinal, .. } = site;
        let (name, module, bounds) = (&*site.name, &*site.module, Bounds(&site.bounds));
        Identity { file: [""; 2], line, column, kind, name, naming, module, block, ordinal, bounds }
    }

    /// That of `site`, which is one of `model`.
    pub fn of(model: &'a Model, site: &'a Site) -> Identity<'a> {
        let source = &model.sources[site.source];
        Identity { file: [&source.package, &source.path], ..Identity::in_file(site) }
    }

    /// A hash, which stands for the identity within one run of this program.
    #[cfg(feature = "load")]
    pub fn digest(self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

#[cfg(feature = "cli")]
impl<'a> Identity<'a> {
    /// That of the site's probe. An event is the same probe wherever its sites are.
    #[must_use]
    pub fn of_probe(self) -> Identity<'a> {
        let event = Identity { line: 0, column: 0, ordinal: 0, naming: Naming::Event, ..self };
        if self.naming == Naming::Code { self } else { event.anywhere() }
    }

    /// What is left when the file is edited. The site may move, and a value probe may gain bounds. A
    /// function's first block stays its first.
    #[must_use]
    pub fn after_edit(self) -> Identity<'a> {
        let kind = if self.kind == Kind::Histogram { Kind::Value } else { self.kind };
        let (naming, block) = (self.naming.min(Naming::Event), self.block.min(1));
        Identity {
            line: 0,
            column: 0,
            ordinal: 0,
            bounds: Bounds(&[]),
            kind,
            naming,
            block,
            ..self
        }
    }

    /// The same without the file and the module.
    #[must_use]
    pub fn anywhere(self) -> Identity<'a> {
        Identity { file: [""; 2], module: "", ..self }
    }
}

/// A histogram's bounds. They are finite, so any two lists of them can be compared.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bounds<'a>(&'a [Number]);

impl Eq for Bounds<'_> {}

impl Ord for Bounds<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(other.0).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Bounds<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Bounds<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Adding zero takes the sign from -0.0, which is the same bound as 0.
        self.0.iter().for_each(|bound| hasher.write_u64((bound.as_f64() + 0.0).to_bits()));
    }
}
