//! Pair probes.

/// Records two values together, to show how they are correlated.
///
/// The report gives the count, each side's mean and standard deviation, Pearson's r, and the slope of
/// the least-squares line that gives y from x. Each side is any [`Value`](crate::Value). The macro
/// evaluates each once, and returns them as a tuple.
///
/// ```
/// for text in ["a tale", "of two cities", "a tale of two cities"] {
///     vprof::xyprof!(text.len(), text.split(' ').count());
/// }
/// ```
///
/// A pair with a NaN or an infinity is counted apart, and is in no other figure.
#[macro_export]
macro_rules! xyprof {
    ($x:expr) => {{
        $crate::__private::compile_error!("`xyprof!` needs a second value: `xyprof!(len, steps)`");
        $x
    }};
    ($x:expr, $y:expr $(,)?) => {
        $crate::__private::pair(
            $x,
            $y,
            $crate::__vprof_site!(Pair, Expression($crate::__private::stringify!($x, $y))),
        )
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!(
            "`xyprof!` takes two values: `xyprof!(len, steps)`; for a name use `nxyprof!`"
        )
    };
}

/// [`xyprof!`] under a constant name. All sites with one name are one event.
///
/// ```
/// let (len, steps) = (120, 7);
/// vprof::nxyprof!("steps by length", len, steps);
/// ```
#[macro_export]
macro_rules! nxyprof {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr, $x:expr) => {{
        $crate::__private::compile_error!(
            "`nxyprof!` takes a name and two values: `nxyprof!(\"steps by length\", len, steps)`"
        );
        $x
    }};
    ($name:expr, $x:expr, $y:expr $(,)?) => {
        $crate::__private::pair($x, $y, $crate::__vprof_site!(Pair, Event($name)))
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!(
            "`nxyprof!` takes a name and two values: `nxyprof!(\"steps by length\", len, steps)`"
        )
    };
}
