//! Declaring a site: the only macros whose definitions depend on the build.

/// The error for a name that is made with `format!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_formatted_name {
    () => {
        $crate::__private::compile_error!(
            "a probe's name must be a constant; for a name made at run time use `Probe::new(&name).record(value)`, \
             or make the part that varies a key: `nkprof!(\"name\", key, value)`"
        )
    };
}

/// An `At` for a new site: its kind, its name, and optionally its bounds.
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_site {
    ($kind:ident, Function) => {{
        enum __VprofMarker {}
        $crate::__vprof_static!($kind, Function($crate::__private::type_name::<__VprofMarker>))
    }};
    ($kind:ident, Expression($text:expr) $(, $bounds:expr)?) => {
        $crate::__vprof_static!($kind, Expression($text) $(, $bounds)?)
    };
    // Given a variable as the name, the compiler's advice is about the outermost constant context.
    // For an item it would be to edit this macro; for a block it is to make the variable `const`.
    ($kind:ident, $naming:ident($name:expr) $(, $bounds:expr)?) => {
        const {
            const __VPROF_NAME: $crate::__private::Text = $name;
            $crate::__vprof_static!($kind, $naming(__VPROF_NAME) $(, $bounds)?)
        }
    };
}

#[cfg(feature = "enabled")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_static {
    ($kind:ident, $naming:ident($name:expr)) => {
        $crate::__vprof_static!($kind, $naming($name), &[])
    };
    ($kind:ident, $naming:ident($name:expr), $bounds:expr) => {{
        static __VPROF_SITE: $crate::__private::Site = $crate::__private::Site::new(
            $crate::__private::Kind::$kind,
            $crate::__private::Name::$naming($name),
            &$crate::__vprof_origin!(),
            [$crate::__private::line!(), $crate::__private::column!(), 0],
            $bounds,
        );
        $crate::__vprof_before_main!($naming, $crate::__private::register(&__VPROF_SITE));
        $crate::__vprof_at!(&__VPROF_SITE)
    }};
}

/// The `At` of a site.
#[cfg(all(feature = "enabled", not(vprof_cargo)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_at {
    ($site:expr) => {
        $crate::__private::At::<{ $crate::__private::USUALLY_INLINED }>($site)
    };
}

/// The `At` of a site. `cargo vprof` links one build of this crate with crates of every profile, and
/// tells each of them whether it is optimised.
#[cfg(vprof_cargo)]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_at {
    ($site:expr) => {
        $crate::__private::At::<{ $crate::__private::cfg!(vprof_optimised) }>($site)
    };
}

/// What `cargo vprof` adds to the root of each crate that it links with the runtime.
#[cfg(vprof_cargo)]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_probed_crate {
    () => {
        const _: () = {
            $crate::__vprof_before_main!(
                Function,
                $crate::__private::register_crate($crate::__private::cfg!(panic = "abort"))
            );
        };
    };
}

/// The `Origin` of the caller's sites.
#[cfg(feature = "enabled")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_origin {
    () => {
        $crate::__private::Origin {
            file: $crate::__private::file!(),
            module: $crate::__private::module_path!(),
            package: $crate::__private::option_env!("CARGO_PKG_NAME"),
            folder: $crate::__private::option_env!("CARGO_MANIFEST_DIR"),
            debug_assertions: $crate::__private::Some($crate::__private::cfg!(debug_assertions)),
            optimised: $crate::__vprof_optimised!(),
        }
    };
}

/// Whether the caller's crate is optimised, which the compiler does not say.
#[cfg(all(feature = "enabled", not(vprof_cargo)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_optimised {
    () => {
        $crate::__private::None
    };
}

/// Whether the caller's crate is optimised. `cargo vprof` links one build of this crate with crates of
/// every profile, and tells each of them.
#[cfg(vprof_cargo)]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_optimised {
    () => {
        $crate::__private::Some($crate::__private::cfg!(vprof_optimised))
    };
}

/// Without probes there is no site. What only the name uses must still count as used.
#[cfg(not(feature = "enabled"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_static {
    ($kind:ident, $naming:ident($name:expr) $(, $rest:expr)*) => {{
        let _ = $name;
        $crate::__private::At::<true>()
    }};
}

/// Runs `$register` from the platform's list of constructors, where there is one. Elsewhere a site
/// is known from its first hit. The `ctor` crate would add an `allow(unsafe_code)`, which callers
/// may forbid. These `cfg`s name the target, which is the same for the caller as for this crate.
#[cfg(feature = "enabled")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_before_main {
    (Late, $register:expr) => {};
    ($naming:ident, $register:expr) => {
        extern "C" fn __vprof_register() {
            $register;
        }
        #[used]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        #[cfg_attr(
            target_vendor = "apple",
            unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
        )]
        #[cfg_attr(all(unix, not(target_vendor = "apple")), unsafe(link_section = ".init_array"))]
        static __VPROF_CONSTRUCTOR: extern "C" fn() = __vprof_register;
    };
}

/// The item with probes, of the two that an attribute gives.
#[cfg(feature = "enabled")]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_instrumented {
    ({ $($original:tt)* } { $($instrumented:tt)* }) => { $($instrumented)* };
}

/// The item as it was written, of the two that an attribute gives.
#[cfg(not(feature = "enabled"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __vprof_instrumented {
    ({ $($original:tt)* } { $($instrumented:tt)* }) => { $($original)* };
}
