//! The handle through which an expansion reaches its site.

#[cfg(feature = "enabled")]
use crate::record::site::{Site, registry};

/// Whether hits are inlined where only this crate's own build can tell. Its assertions are the sign
/// of an unoptimised one.
pub const USUALLY_INLINED: bool = !cfg!(all(feature = "enabled", debug_assertions));

/// A site, or nothing at all in a build without probes.
///
/// Unoptimised code gives every local of an inlined hit a place of its own, which adds kilobytes to
/// the frame of the probed function. There `INLINED` is false, and a hit is a call.
#[derive(Clone, Copy)]
pub struct At<const INLINED: bool = USUALLY_INLINED>(#[cfg(feature = "enabled")] pub &'static Site);

impl<const INLINED: bool> At<INLINED> {
    /// The same site, for a value that keeps it and whose type cannot have the parameter.
    #[inline(always)]
    pub(super) fn kept(self) -> At {
        when_enabled!({ At(self.0) } else () { At() })
    }
}

/// Makes `$hit` in the caller's frame if `$inlined`, and otherwise in a frame of its own.
#[cfg(feature = "enabled")]
macro_rules! inlined_if {
    ($inlined:ident, $hit:expr) => {
        if $inlined { $hit } else { $crate::api::site::call(|| $hit) }
    };
}
#[cfg(feature = "enabled")]
pub(super) use inlined_if;

#[cfg(feature = "enabled")]
#[inline(never)]
pub(super) fn call(hit: impl FnOnce()) {
    hit();
}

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

/// For the constructor of a crate that `cargo vprof` has probed. The runtime itself always unwinds.
#[cfg(vprof_cargo)]
pub fn register_crate(aborts_on_panic: bool) {
    if aborts_on_panic {
        crate::report::report_at_panics();
    }
}
