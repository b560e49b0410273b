//! Timed scopes and timers, and what the attributes insert.

/// Times from here to the end of the block, as a named part of the call tree.
///
/// ```
/// fn compile(source: &str) -> usize {
///     vprof::tprof!("compile");
///     let words = {
///         vprof::tprof!("lex");
///         source.split_whitespace().count()
///     };
///     words * 2
/// }
/// compile("let x = 1");
/// ```
///
/// It is a statement that holds its own guard, so there is nothing to bind with `let`.
///
/// A scope cannot see its future being suspended. Held across an `.await`, it keeps the future
/// `Send` and records wall time; `#[vprof::time]` on the `async fn` tells polling from waiting.
#[macro_export]
macro_rules! tprof {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr $(,)?) => {
        let mut __vprof_scope = $crate::__private::Scope::closed();
        __vprof_scope.enter($crate::__vprof_site!(Time, Event($name)));
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!("`tprof!` takes one constant name: `tprof!(\"parse\");`")
    };
}

/// Starts a timer, which the next [`ntprof_end!`](crate::ntprof_end) of that name on this thread stops.
///
/// The time between them is recorded as a `Duration` in the event of that name. Timers of different
/// names may overlap freely, and those of one name nest. A begin that is never ended is reported,
/// and so is the oldest when a thread has more than 1,024 open.
///
/// ```
/// vprof::ntprof_begin!("io");
/// let text = std::fs::read_to_string("Cargo.toml");
/// vprof::ntprof_end!("io");
/// ```
#[macro_export]
macro_rules! ntprof_begin {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr $(,)?) => {
        $crate::__private::begin($crate::__vprof_site!(Value, Event($name)))
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!(
            "`ntprof_begin!` takes one constant name: `ntprof_begin!(\"io\");`"
        )
    };
}

/// Stops the timer that [`ntprof_begin!`] started. An end without a begin is reported.
///
/// ```
/// vprof::ntprof_begin!("frame");
/// vprof::ntprof_begin!("input");
/// vprof::ntprof_end!("frame");
/// vprof::ntprof_end!("input");
/// ```
#[macro_export]
macro_rules! ntprof_end {
    ($(&)? format! $($rest:tt)*) => {
        $crate::__vprof_formatted_name!()
    };
    ($name:expr $(,)?) => {
        $crate::__private::end($crate::__vprof_site!(Value, Late($name)))
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!(
            "`ntprof_end!` takes one constant name: `ntprof_end!(\"io\");`"
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_function_site {
    ($kind:ident) => {
        $crate::__vprof_site!($kind, Function)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_count_call {
    () => {
        $crate::__private::count($crate::__vprof_site!(Calls, Function))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_time_call {
    () => {
        let __vprof_call = $crate::__private::Call::enter($crate::__vprof_site!(Time, Function));
    };
    (sampled) => {
        let __vprof_call =
            $crate::__private::SampledCall::enter($crate::__vprof_site!(Time, Function));
    };
    (quantiles) => {
        $crate::__vprof_time_call!();
        let __vprof_timer = $crate::__private::timer($crate::__vprof_site!(Value, Function));
    };
}
