//! Value probes.

/// Records a value: its count, sum, min, max and distribution, in a row for this line.
///
/// Like `dbg!`, it evaluates its argument once and returns it. The argument is any
/// [`Value`](crate::Value). A [hook](crate::Hook) may follow it, and then `registers = N`.
///
/// ```
/// use vprof::vprof;
///
/// for word in ["a", "tale", "of", "two", "cities"] {
///     vprof!(word.len());
///     if vprof!(word.starts_with('t')) {
///         // A `bool` is reported as a rate.
///     }
/// }
/// ```
#[macro_export]
macro_rules! vprof {
    ($value:expr $(, $($hook:tt)*)?) => {
        $crate::__vprof_value!(Expression($crate::__private::stringify!($value)), $value, $($($hook)*)?)
    };
}

/// [`vprof!`] under a constant name. All sites with one name are one event.
///
/// For a name that is made at run time, use a [`Probe`](crate::Probe).
///
/// ```
/// use vprof::nvprof;
///
/// let (left, right) = (3, 5);
/// nvprof!("subtree size", left);
/// nvprof!("subtree size", right);
/// ```
#[macro_export]
macro_rules! nvprof {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr, $value:expr $(, $($hook:tt)*)?) => {
        $crate::__vprof_value!(Event($name), $value, $($($hook)*)?)
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!("`nvprof!` takes a name and a value: `nvprof!(\"length\", len)`")
    };
}

/// Counts a value between constant bounds, and records its sum, min and max.
///
/// It evaluates the value once and returns it. The bounds are integers, floats or `Duration`s,
/// strictly rising, and a value equal to one belongs to the bucket above it. A [hook](crate::Hook)
/// may follow bounds in brackets.
///
/// ```
/// use vprof::hprof;
///
/// const SIZES: [usize; 2] = [16, 256];
///
/// let n = 100_usize;
/// hprof!(n, [16, 256]); // < 16, 16 .. 256, >= 256
/// hprof!(n, 2, 16, 256); // the same in the C spelling: a count, then the bounds
/// hprof!(n, SIZES); // the same from a constant array or slice
/// ```
#[macro_export]
macro_rules! hprof {
    ($value:expr $(, $($bounds:tt)*)?) => {
        $crate::__vprof_histogram!(Expression($crate::__private::stringify!($value)), $value, $($($bounds)*)?)
    };
}

/// [`hprof!`] under a constant name. All sites with one name and the same bounds are one event.
///
/// ```
/// vprof::nhprof!("load factor", 0.8, [0.25, 0.5, 0.75]);
/// ```
#[macro_export]
macro_rules! nhprof {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr, $value:expr $(, $($bounds:tt)*)?) => {
        $crate::__vprof_histogram!(Event($name), $value, $($($bounds)*)?)
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!("`nhprof!` takes a name, a value and bounds: `nhprof!(\"size\", n, [16, 256])`")
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_value {
    ($naming:ident($name:expr), $value:expr,) => {
        $crate::__private::value($value, $crate::__vprof_site!(Value, $naming($name)))
    };
    ($naming:ident($name:expr), $value:expr, $($hook:tt)+) => {
        $crate::__vprof_hooked!($value, ($crate::__vprof_site!(Value, $naming($name)), &[]), $($hook)+)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_hooked {
    ($value:expr, $site:expr, [$($bounds:tt)*] $(,)?) => {
        $crate::__private::compile_error!("this probe takes no bounds here: write `hprof!(n, [16, 256])` or `nhprof!(\"size\", n, [16, 256])`")
    };
    ($value:expr, $site:expr, $hook:expr $(,)?) => {
        $crate::__private::hooked($value, $site, $crate::__private::Registers::<4>, $hook)
    };
    ($value:expr, $site:expr, registers = $count:expr, $hook:expr $(,)?) => {
        $crate::__private::hooked($value, $site, $crate::__private::Registers::<{ $count }>, $hook)
    };
    ($value:expr, $site:expr, $hook:expr, registers = $count:expr $(,)?) => {
        $crate::__vprof_hooked!($value, $site, registers = $count, $hook)
    };
    ($value:expr, $site:expr, $hook:expr, $($other:tt)+) => {
        $crate::__private::compile_error!(
            "a probe takes one value, then perhaps a hook and `registers = N`; for a name use `nvprof!`, and for bounds `hprof!`"
        )
    };
}
