//! Attributes on modules, traits and `impl`s.

use super::rows::rows;
use vprof::Kind;

#[vprof::calls]
#[vprof::time]
mod group {
    use vprof::calls as renamed;

    pub fn plain() {
        fn local() {}
        local();
    }

    pub fn uncalled() {}

    pub const fn constant() {}

    #[cfg(all(target_arch = "x86_64", unix))]
    #[allow(unsafe_code)]
    #[unsafe(naked)]
    pub extern "C" fn naked() {
        core::arch::naked_asm!("ret")
    }

    #[vprof::calls]
    pub fn own() {}

    #[renamed]
    pub fn own_renamed() {}

    #[vprof::time(skip)]
    pub fn untimed() {}

    #[cfg_attr(test, renamed(skip))]
    pub fn uncounted() {}

    pub trait Shape {
        fn required(&self);
        fn provided(&self) {}
    }

    pub struct Square;

    impl Shape for Square {
        fn required(&self) {}
    }

    #[vprof::calls(skip)]
    #[vprof::time(skip)]
    impl Square {
        pub fn left_out() {}

        #[vprof::calls]
        pub fn taken_back() {}
    }

    pub mod nested {
        #[vprof::calls]
        pub mod twice {
            pub fn deep() {}
        }
    }
}

fn call_each() {
    use group::*;
    const { constant() };
    #[cfg(all(target_arch = "x86_64", unix))]
    naked();
    for function in [plain, constant, own, own_renamed, untimed, uncounted, nested::twice::deep] {
        function();
    }
    Square.required();
    Square.provided();
    Square::left_out();
    Square::taken_back();
}

#[test]
fn each_member_is_counted_once_unless_it_is_left_out() {
    let ((), profile) = vprof::capture(call_each);
    let module = concat!(module_path!(), "::group");
    let expected = |extra: &[&'static str]| {
        let both = ["<Square as Shape>::required", "Shape::provided", "nested::twice::deep"];
        let names = [&both, &["own", "own_renamed", "plain"], extra].concat();
        let mut rows: Vec<_> = names.into_iter().map(|name| (name, 1)).collect();
        rows.sort();
        rows
    };
    assert_eq!(rows(&profile, Kind::Calls, module), expected(&["Square::taken_back", "untimed"]));
    assert_eq!(rows(&profile, Kind::Time, module), expected(&["uncounted"]));
}

#[test]
fn a_function_never_called_is_known() {
    let _never_called: fn() = group::uncalled;
    let profile = vprof::snapshot();
    let entries = profile.get_all(concat!(module_path!(), "::group::uncalled"));
    assert_eq!(entries.iter().map(|entry| entry.count()).collect::<Vec<_>>(), [0, 0]);
}
