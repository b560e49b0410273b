//! What `cargo vprof --heap` inserts into a function, to mark its lines.
#![cfg(feature = "enabled")]

/// The array of a function's lines.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_lines {
    ($len:literal $($number:literal)*) => {
        enum __VprofLines {}
        static __VPROF_LINES_OF: $crate::__private::Site = $crate::__private::Site::new(
            $crate::__private::Kind::Heap,
            $crate::__private::Name::Function($crate::__private::type_name::<__VprofLines>),
            &$crate::__vprof_origin!(),
            [0; 3],
            &[],
        );
        static __VPROF_LINES: [$crate::__private::Line; $len] =
            [$($crate::__private::Line { function: &__VPROF_LINES_OF, number: $number }),*];
    };
}

/// Calls `$function` with one of those lines.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_with_line {
    ($function:ident $is_deferred:literal $at:literal) => {
        $crate::__private::$function::<$is_deferred>(&__VPROF_LINES[$at])
    };
}
