//! What `#[vprof::values]` inserts. A build without probes keeps each function as it was written,
//! and so needs none of this.
#![cfg(feature = "enabled")]

/// What all the sites of one function share.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_function_of_values {
    () => {
        enum __VprofFunction {}
        static __VPROF_ORIGIN: $crate::__private::Origin = $crate::__vprof_origin!();
    };
}

/// An array of sites, each named by the function's path and a suffix.
///
/// They have no constructors and are known from their first hit, because which of them can be hit
/// at all depends on a type, which a static cannot see.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_value_sites {
    ($sites:ident $only:literal) => {
        static $sites: [$crate::__private::Site; 1] = [$crate::__vprof_value_sites!($only)];
    };
    ($sites:ident $first:literal $second:literal) => {
        static $sites: [$crate::__private::Site; 2] =
            [$crate::__vprof_value_sites!($first), $crate::__vprof_value_sites!($second)];
    };
    ($suffix:literal) => {
        $crate::__private::Site::new(
            $crate::__private::Kind::Value,
            $crate::__private::Name::InFunction(
                $crate::__private::type_name::<__VprofFunction>,
                $suffix,
            ),
            &__VPROF_ORIGIN,
            [$crate::__private::line!(), $crate::__private::column!(), 0],
            &[],
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_measure_argument {
    ($sites:ident $argument:tt) => {
        #[allow(clippy::used_underscore_binding)]
        $crate::__private::measure(&$argument)
            .vprof_record($crate::__vprof_at!(&$sites[0]), $crate::__vprof_at!(&$sites[1]));
    };
}

/// Draws the warning about an unused variable, at the argument's own place.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_unused_argument {
    ($argument:tt) => {{
        #[allow(clippy::shadow_unrelated)]
        let $argument = 0;
    }};
}

/// A closure that records a result.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_measure_result {
    ($sites:ident) => {
        |__vprof_result| {
            $crate::__private::measure(__vprof_result)
                .vprof_record($crate::__vprof_at!(&$sites[0]), $crate::__vprof_at!(&$sites[0]))
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_record_condition {
    ($sites:ident $holds:literal) => {
        let _ = $crate::__private::value($holds, $crate::__vprof_at!(&$sites[0]));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_start_loop {
    ($sites:ident $counter:ident) => {
        let mut $counter = $crate::__private::counter($crate::__vprof_at!(&$sites[0]));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_count_iteration {
    ($counter:ident) => {
        $crate::__private::AddAssign::add_assign(&mut $counter, 1_i64)
    };
}
