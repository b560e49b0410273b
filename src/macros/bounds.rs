//! The spellings of a histogram's bounds. `api::bounds` says how they are checked.

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_histogram {
    // The `const` block is there for the error, as in `__vprof_site`.
    (@site $naming:ident($name:expr), $bounds:expr) => {
        const {
            const __VPROF_BOUNDS: &[$crate::__private::Bound] = $bounds;
            ($crate::__vprof_site!(Histogram, $naming($name), __VPROF_BOUNDS), __VPROF_BOUNDS)
        }
    };
    ($naming:ident($name:expr), $value:expr, $([] $(,)?)? $($count:literal $(,)?)?) => {{
        $crate::__private::compile_error!("a histogram needs bounds: `hprof!(n, [16, 256])`; `vprof!(n)` needs none");
        $value
    }};
    ($naming:ident($name:expr), $value:expr, [$($bound:expr),+ $(,)?] $(,)?) => {
        $crate::__private::bounded(
            $value,
            $crate::__vprof_histogram!(@site $naming($name), $crate::__vprof_bounds!($($bound),+)),
        )
    };
    ($naming:ident($name:expr), $value:expr, [$($bound:expr),+ $(,)?], $($hook:tt)+) => {
        $crate::__vprof_hooked!(
            $value,
            $crate::__vprof_histogram!(@site $naming($name), $crate::__vprof_bounds!($($bound),+)),
            $($hook)+
        )
    };
    ($naming:ident($name:expr), $value:expr, $extra:expr, [$($bounds:tt)*] $($rest:tt)*) => {
        $crate::__private::compile_error!("bounds follow the value: `hprof!(n, [16, 256])`, or with a name `nhprof!(\"size\", n, [16, 256])`")
    };
    ($naming:ident($name:expr), $value:expr, $list:expr $(,)?) => {
        $crate::__private::bounded($value, $crate::__vprof_histogram!(@site $naming($name), $crate::__vprof_bounds!(@list $list)))
    };
    ($naming:ident($name:expr), $value:expr, $count:expr, $($bound:expr),+ $(,)?) => {
        $crate::__private::bounded(
            $value,
            $crate::__vprof_histogram!(@site $naming($name), {
                $crate::__private::counting(
                    $crate::__private::Holds::<{
                        $crate::__private::counts($crate::__vprof_bounds!(@one $count), [$($crate::__private::stringify!($bound)),+].len())
                    }>,
                    $count,
                );
                $crate::__vprof_bounds!($($bound),+)
            }),
        )
    };
}

/// A `&'static [Bound]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_bounds {
    (@one $bound:expr) => {
        $crate::__private::Written($bound).a_bound_must_be_a_number_or_a_duration()
    };
    (@option) => {
        $crate::__private::None
    };
    (@option $bound:expr) => {
        $crate::__private::Some($crate::__vprof_bounds!(@one $bound))
    };
    (@list $list:expr) => {{
        const __VPROF_LIST: &[$crate::__private::Bound] = &{
            let mut __vprof_bounds = [$crate::__vprof_bounds!(@one 0); $list.len()];
            let mut __vprof_at = 0;
            while __vprof_at < __vprof_bounds.len() {
                __vprof_bounds[__vprof_at] = $crate::__vprof_bounds!(@one $list[__vprof_at]);
                __vprof_at += 1;
            }
            __vprof_bounds
        };
        let _ = $crate::__private::rising($crate::__private::Holds::<{ $crate::__private::all_rise(__VPROF_LIST) }>, $list);
        __VPROF_LIST
    }};
    // The list beside itself, shifted by one, pairs each bound with the one before it.
    (@pairs $([$($previous:expr)?])+ ; $([$($bound:expr)?])+) => {
        $($crate::__vprof_bounds!(@check [$($previous)?] $($bound)?);)+
    };
    (@check [$($previous:expr)?]) => {};
    (@check [$($previous:expr)?] $bound:expr) => {
        $crate::__private::rising(
            $crate::__private::Holds::<{
                $crate::__vprof_bounds!(@one $bound).follows($crate::__vprof_bounds!(@option $($previous)?))
            }>,
            $bound,
        )
        .a_bound_must_be_a_number_or_a_duration();
    };
    ($($bound:expr),+) => {{
        $crate::__vprof_bounds!(@pairs [] $([$bound])+ ; $([$bound])+ []);
        &[$($crate::__vprof_bounds!(@one $bound)),+]
    }};
}
