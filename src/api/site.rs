//! The handle through which an expansion reaches its site.

#[cfg(feature = "enabled")]
use crate::record::site::{Site, registry};

/// A site, or nothing at all in a build without probes.
#[derive(Clone, Copy)]
pub struct At(#[cfg(feature = "enabled")] pub &'static Site);

/// For a site's constructor: makes it known before `main`, so that it is reported if never hit.
#[cfg(feature = "enabled")]
pub extern "C" fn register(site: &'static Site) {
    registry::register(site);
    crate::report::claim_file();
    if site.declared.kind == crate::Kind::Time {
        crate::report::watch_panics();
    }
}

/// [`register`] for the first `len` of `sites`.
#[cfg(feature = "enabled")]
pub fn register_all(sites: &'static [Site], len: usize) {
    sites.iter().take(len).for_each(|site| register(site));
}
