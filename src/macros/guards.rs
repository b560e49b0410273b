//! Probes that are values, and record when they are dropped.

/// Makes a [`Counter`](crate::Counter), which records its count as one value when it is dropped.
///
/// That happens however the scope is left: at its end, by `return`, `break` or `?`, or by a panic.
/// All sites with one name are one event, as for [`nvprof!`](crate::nvprof).
///
/// ```
/// fn slot_of(table: &[Option<u32>], key: u32) -> Option<usize> {
///     let mut steps = vprof::counter!("steps");
///     for at in (0..table.len()).map(|step| (key as usize + step) % table.len()) {
///         steps += 1;
///         if table[at]? == key {
///             return Some(at);
///         }
///     }
///     None
/// }
///
/// assert_eq!(slot_of(&[Some(3), Some(6), None], 6), Some(1)); // records 2
/// ```
#[macro_export]
macro_rules! counter {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr $(,)?) => {
        $crate::__private::counter($crate::__vprof_site!(Value, Event($name)))
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!(
            "`counter!` takes one constant name: `let mut steps = counter!(\"steps\");`"
        )
    };
}

/// Makes a [`Timer`](crate::Timer), which records its wall time as a `Duration` when it is dropped.
///
/// `timer!("name")` records as [`nvprof!`](crate::nvprof) does, and `timer!("name", key)` as
/// [`nkprof!`](crate::nkprof) does. The key is evaluated first and moved into the timer; give a
/// reference to borrow it. A timer can be held across an `.await`, sent to another thread, or kept
/// in a struct.
///
/// ```
/// async fn serve(endpoint: &str, sampled: bool) {
///     let _all = vprof::timer!("request");
///     let _by_key = vprof::timer!("request by endpoint", endpoint);
///     let _sometimes = sampled.then(|| vprof::timer!("sampled request"));
///     std::future::ready(()).await;
/// }
/// ```
///
/// Bind the timer to a name. `let _ = timer!("x");` drops it at once, and records almost no time.
#[macro_export]
macro_rules! timer {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr $(,)?) => {
        $crate::__private::timer($crate::__vprof_site!(Value, Event($name)))
    };
    ($name:expr, $key:expr $(,)?) => {
        $crate::__private::keyed_timer($crate::__vprof_site!(Key, Event($name)), $key)
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!(
            "`timer!` takes a constant name and at most one key: `let _timer = timer!(\"request\", (method, path));`"
        )
    };
}
