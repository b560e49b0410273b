//! The census of a value.

/// Walks all that a value owns, and records what is in each field of each type.
///
/// The report gives each field's lengths or numbers, its bytes on the heap, and how many of those are
/// spare or in duplicates. It sees into the types that have [`Census`](trait@crate::Census), and names
/// the others.
///
/// ```
/// #[derive(vprof::Census)]
/// struct Node {
///     name: String,
///     children: Vec<Node>,
/// }
///
/// let leaf = Node { name: "leaf".into(), children: Vec::new() };
/// let tree = Node { name: "root".into(), children: vec![leaf] };
/// vprof::census!(&tree);
/// ```
///
/// It borrows the value, and takes a reference for what it refers to. Inside the value it follows no
/// reference, and counts a shared block once. It skips a lock that is held and a cell that is borrowed.
#[macro_export]
macro_rules! census {
    (&mut $value:expr $(,)?) => {
        $crate::__vprof_census!($crate::__private::stringify!($value), &mut $value)
    };
    (& $value:expr $(,)?) => {
        $crate::__vprof_census!($crate::__private::stringify!($value), $value)
    };
    ($value:expr $(,)?) => {
        $crate::__vprof_census!($crate::__private::stringify!($value), $value)
    };
    ($($other:expr),* $(,)?) => {
        $crate::__private::compile_error!("`census!` takes one value: `census!(&tree)`")
    };
}

#[cfg(feature = "enabled")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_census {
    ($name:expr, $value:expr) => {
        $crate::__private::census::root(&$value).referent().referent().referent().take(
            $crate::__vprof_site!(Census, Expression($name)),
            |__vprof_value, __vprof_field| {
                $crate::__vprof_visit!(__vprof_value, __vprof_field, ...)
            },
        )
    };
}

#[cfg(not(feature = "enabled"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_census {
    ($name:expr, $value:expr) => {
        $crate::__private::no_census(&$value)
    };
}

/// Shows a value to a `Field`. Each dot is a level of containers that it can look through, even if
/// something in them lacks the trait.
#[cfg(feature = "enabled")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_visit {
    ($value:expr, $field:expr,) => {
        $crate::__private::census::known($value).visit($field)
    };
    ($value:expr, $field:expr, .) => { $crate::__vprof_visit!(@ $value, $field,) };
    ($value:expr, $field:expr, ..) => { $crate::__vprof_visit!(@ $value, $field, .) };
    ($value:expr, $field:expr, ...) => { $crate::__vprof_visit!(@ $value, $field, ..) };
    (@ $value:expr, $field:expr, $($levels:tt)?) => {
        $crate::__private::census::known($value).visit_with(
            $field,
            |__vprof_value, __vprof_field| $crate::__vprof_visit!(__vprof_value, __vprof_field, $($levels)?),
            |__vprof_value, __vprof_field| $crate::__vprof_visit!(__vprof_value, __vprof_field, $($levels)?),
        )
    };
}
