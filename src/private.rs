//! What expansions and this crate's own tests reach through `vprof::__private`. It may change in
//! any release.

pub use core::any::type_name;
pub use core::ops::AddAssign;
pub use core::option::Option::{None, Some};
pub use core::{
    cfg, column, compile_error, concat, file, line, module_path, option_env, stringify,
};

pub use crate::api::bounds::{Holds, Written, all_rise, counting, counts, rising};
pub use crate::api::counter::counter;
pub use crate::api::function::{Call, SampledCall, Scope, count, counted, created, sampled, timed};
pub use crate::api::hook::{Registers, hooked};
pub use crate::api::site::{At, USUALLY_INLINED};
pub use crate::api::timer::{keyed_timer, timer, with_timer};
pub use crate::api::value::{begin, bounded, end, key, key_and_value, pair, value};
pub use crate::stats::{bound::Bound, kind::Kind};
#[cfg(feature = "enabled")]
pub use crate::{
    __vprof_block_site as block_site, __vprof_block_sites as block_sites,
    __vprof_count_block as count_block, __vprof_count_iteration as count_iteration,
    __vprof_function_of_values as function_of_values, __vprof_lines as lines,
    __vprof_measure_argument as measure_argument, __vprof_measure_result as measure_result,
    __vprof_record_condition as record_condition, __vprof_start_loop as start_loop,
    __vprof_unused_argument as unused_argument, __vprof_value_sites as value_sites,
    __vprof_with_line as with_line,
    api::foreign,
    api::function::count_out_of_line,
    api::lines::{Line, enter_line, mark_line, on_line},
    api::measure::{measure, observed, returned, returned_by},
    api::site::{register, register_all},
    record::site::{Name, Origin, Site},
    sys::clock::manual as manual_clock,
};
pub use crate::{
    __vprof_count_call as count_call, __vprof_function_site as function_site,
    __vprof_instrumented as instrumented, __vprof_time_call as time_call,
};
#[cfg(vprof_cargo)]
pub use crate::{api::alloc::inner_of, api::site::register_crate, stats::variant::VariantOf};

/// The type of a name, which a caller's own `str` cannot shadow.
pub type Text = &'static str;

/// What `census!` and the derive call.
#[cfg(feature = "enabled")]
pub mod census {
    pub use core::ops::Deref;
    pub use core::primitive::u8 as Byte;

    pub use crate::__vprof_visit as visit;
    pub use crate::api::census::fallback::{ByTrait, Container, Visitor, known, root};
    pub use crate::api::census::hash_table_bytes;
    pub use crate::api::census::types::{Inside, tuple_member};
}

/// `census!` in a build without probes.
#[cfg(not(feature = "enabled"))]
#[inline(always)]
pub fn no_census<T: ?Sized>(_: &T) {}
