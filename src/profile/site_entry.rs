//! One site of a probe, as users read it.

use std::fmt;

use super::model::{Model, Site, Source};

/// One place in the source that records into a probe. See [`Entry::sites`](crate::Entry::sites).
#[derive(Clone, Copy)]
pub struct SiteEntry<'a> {
    site: &'a Site,
    source: &'a Source,
    count: u64,
}

impl<'a> SiteEntry<'a> {
    /// The site at `index` in `model`, which has `count` of its probe's hits.
    pub(super) fn new(model: &'a Model, index: usize, count: u64) -> SiteEntry<'a> {
        let site = &model.sites[index];
        SiteEntry { site, source: &model.sources[site.source], count }
    }

    /// The cargo package, which is empty where it is not known.
    pub fn package(&self) -> &'a str {
        &self.source.package
    }

    /// The module's path, which is empty for a probe made at run time or in C.
    pub fn module(&self) -> &'a str {
        &self.site.module
    }

    /// The file, as `file!()` gave it. Files of different packages can have the same path.
    pub fn file(&self) -> &'a str {
        &self.source.path
    }

    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.site.line
    }

    /// The column, counted from 1.
    pub fn column(&self) -> u32 {
        self.site.column
    }

    /// This site's part of the probe's count.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl fmt::Debug for SiteEntry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SiteEntry")
            .field("file", &self.file())
            .field("line", &self.line())
            .field("column", &self.column())
            .field("count", &self.count())
            .finish_non_exhaustive()
    }
}
