//! Key probes.

/// Counts how often each key occurs, or records a value for each key.
///
/// `kprof!(key)` borrows the key. `kprof!(key, value)` also keeps the sum, min, max and quantiles
/// of a [`Value`](crate::Value) for each key, and returns the value. A key is an integer, `bool`,
/// `char`, string, byte slice, `Location`, [`variant`](crate::variant), [`thread`](crate::thread()),
/// or an `Option` or tuple of these.
///
/// ```
/// use vprof::kprof;
///
/// for (depth, nodes) in [(1, 20), (2, 400), (2, 380)] {
///     kprof!(depth);
///     kprof!((depth, nodes > 100));
///     kprof!(depth, nodes);
/// }
/// ```
///
/// Keys have quantiles up to 256 different keys, and exact counts up to 4,096. Past that, totals stay
/// exact, rare keys fold into `(other)`, and the number of distinct keys is within 2%.
/// A key is still listed if it has over 1% of the hits or of
/// the total, or has the greatest value. A string of more than 256 bytes is kept as its start, its
/// length and a 128-bit hash.
#[macro_export]
macro_rules! kprof {
    ($key:expr $(, $($value:tt)*)?) => {
        $crate::__vprof_key!(Expression($crate::__private::stringify!($key)), $key, $($($value)*)?)
    };
}

/// [`kprof!`] under a constant name. All sites with one name are one event.
///
/// ```
/// #[track_caller]
/// fn grow() {
///     vprof::nkprof!("callers of grow", core::panic::Location::caller());
/// }
/// grow();
/// ```
#[macro_export]
macro_rules! nkprof {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr, $key:expr $(, $($value:tt)*)?) => {
        $crate::__vprof_key!(Event($name), $key, $($($value)*)?)
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!("`nkprof!` takes a name and a key: `nkprof!(\"opcode\", op)`")
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_key {
    ($naming:ident($name:expr), $key:expr,) => {
        $crate::__private::key(&$key, $crate::__vprof_site!(Key, $naming($name)))
    };
    ($naming:ident($name:expr), $key:expr, $value:expr $(,)?) => {
        $crate::__private::key_and_value(&$key, $value, $crate::__vprof_site!(Key, $naming($name)))
    };
    ($naming:ident($name:expr), $key:expr, $value:expr, $($other:tt)+) => {
        $crate::__private::compile_error!("a key probe takes one key and at most one value; join keys in a tuple: `kprof!((a, b), value)`; for a name use `nkprof!`")
    };
}

/// A `kprof!` of a `--probe`, which is named by the first arguments and records the second.
#[cfg(vprof_cargo)]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_key_as_typed {
    (($typed:expr $(, $($_value:tt)*)?) ($key:expr $(, $($value:tt)*)?)) => {
        $crate::__vprof_key!(Expression($crate::__private::stringify!($typed)), $key, $($($value)*)?)
    };
}

/// `variant` in a `--probe`.
#[cfg(vprof_cargo)]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_variant {
    ($value:expr $(,)?) => {
        $crate::__private::VariantOf($value).__vprof_variant()
    };
}
