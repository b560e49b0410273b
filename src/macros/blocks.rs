//! What `#[vprof::blocks]` inserts. A build without probes keeps each function as it was written,
//! and so needs none of this.
#![cfg(feature = "enabled")]

/// The array of a function's sites, and a constructor that registers the first `$registered`.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_block_sites {
    ($len:literal $registered:literal $sites:expr) => {
        enum __VprofBlocks {}
        static __VPROF_BLOCKS_ORIGIN: $crate::__private::Origin = $crate::__vprof_origin!();
        static __VPROF_BLOCKS: [$crate::__private::Site; $len] = $sites;
        const _: () = {
            $crate::__vprof_before_main!(
                Function,
                $crate::__private::register_all(&__VPROF_BLOCKS, $registered)
            );
        };
    };
}

/// An element of that array, at the line and column of this invocation.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_block_site {
    ($block:literal) => {
        $crate::__private::Site::new(
            $crate::__private::Kind::Block,
            $crate::__private::Name::Function($crate::__private::type_name::<__VprofBlocks>),
            &__VPROF_BLOCKS_ORIGIN,
            [$crate::__private::line!(), $crate::__private::column!(), $block],
            &[],
        )
    };
}

/// Counts a block with the function `$count`.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_count_block {
    ($count:ident $block:literal) => {
        $crate::__private::$count($crate::__vprof_at!(&__VPROF_BLOCKS[$block]))
    };
    ($count:ident $block:literal register) => {{
        $crate::__vprof_before_main!(
            Function,
            $crate::__private::register(&__VPROF_BLOCKS[$block])
        );
        $crate::__vprof_count_block!($count $block)
    }};
}
