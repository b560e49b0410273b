use std::fs;

use super::{Function, Outline};

fn outline(files: &[(&str, &str)]) -> Outline {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Outline::of("a", &folder.path().join(files[0].0))
}

fn listed(outline: &Outline) -> Vec<String> {
    let describe = |function: &Function| match function.attribute_at {
        Ok(_) => function.name.clone(),
        Err(obstacle) => format!("{} {obstacle:?}", function.name),
    };
    outline.functions.iter().map(describe).collect()
}

#[test]
fn every_function_with_a_body_is_found_or_has_its_obstacle() {
    let source = r#"
        fn plain<const N: usize>(f: fn(u8)) -> impl Into<A<{ N }>> { if !({ fn inner() {} true }) {} }
        pub(crate) const unsafe extern "C" fn constant() -> ! {}
        #[unsafe(naked)] extern "C" fn bare() {}
        trait T: Fn() -> u8 { fn required(u8); fn provided() -> m! {} {} }
        extern "C" { fn foreign(); }
        macro_rules! m { (fn $n:ident() {}) => { fn $n() $body }; }
        other! { impl X { fn given() {} } }
        cfg_if::cfg_if! { if #[cfg(a)] { fn r#loop() {} } }
        fn declaring() { { #[path = "x.rs"] mod x; } }
    "#;
    let expected = [
        "a::plain",
        "a::plain::inner",
        "a::constant Const",
        "a::bare Naked",
        "a::T::provided",
        "a::$n InMacro",
        "a::X::given InMacro",
        "a::loop",
        "a::declaring DeclaresFile",
    ];
    assert_eq!(listed(&outline(&[("lib.rs", source)])), expected);
}

#[test]
fn modules_are_followed_by_the_rules_of_rustc() {
    let root = r#"mod b; wrap! { mod c; } mod absent; mod broken; #[path = "lib.rs"] mod again;
        #[cfg_attr(unix, path = "os/unix.rs")] #[cfg_attr(windows, path = "os/nt.rs")] mod os;"#;
    let outline = outline(&[
        ("src/lib.rs", root),
        ("src/b.rs", r#"mod d; #[path = "../e.rs"] mod e; mod f { #[path = "x.rs"] mod g; }"#),
        ("src/b/d.rs", "fn d() {}"),
        ("e.rs", r#"include!("part/h.rs");"#),
        ("part/h.rs", "fn h() {}"),
        ("src/b/f/x.rs", "fn g() {}"),
        ("src/c/mod.rs", "fn c() {}"),
        ("src/broken.rs", "fn f( {}"),
        ("src/os/unix.rs", "fn unix() {}"),
        ("src/os/nt.rs", "fn nt() {}"),
    ]);
    let expected = "a::b::d::d, a::b::e::h, a::b::f::g::g, a::c::c, a::broken Unreadable, \
                    a::os::nt, a::os::unix";
    assert_eq!(listed(&outline).join(", "), expected);
}

#[test]
fn an_inline_module_has_every_folder_that_it_can_have() {
    let root = r#"#[cfg_attr(windows, path = "nt")] #[cfg_attr(unix, path = "posix")] mod os { mod x; }
        mod store { #![path = "disk"] mod y; } mod b;"#;
    let outline = outline(&[
        ("lib.rs", root),
        ("nt/x.rs", "fn nt() {}"),
        ("os/x.rs", "fn other() {}"),
        ("posix/x.rs", "fn posix() {}"),
        ("disk/y.rs", "fn y() {}"),
        ("b.rs", r#"const C: () = { mod local { #[path = "z.rs"] mod z; } };"#),
        ("local/z.rs", "fn z() {}"),
    ]);
    let expected =
        "a::os::x::nt, a::os::x::other, a::os::x::posix, a::store::y::y, a::b::local::z::z";
    assert_eq!(listed(&outline).join(", "), expected);
}

#[test]
fn a_module_that_a_macro_declares_lies_where_the_macro_is_called() {
    let rules = "macro_rules! root { () => { fn made() {} mod de; root!(again); } }
                 macro_rules! named { ($name:ident) => { mod $name; } }";
    let outline = outline(&[
        ("lib.rs", "#[macro_use] mod rules; root!(); named!(other);"),
        ("rules.rs", rules),
        ("rules/de.rs", "fn wrong() {}"),
        ("de.rs", "fn read() {}"),
    ]);
    assert_eq!(listed(&outline), ["a::rules::made InMacro", "a::de::read"]);
}

#[test]
fn an_attribute_goes_after_the_previous_token_but_never_into_a_comment() {
    for marked in [
        "\u{feff}#!/bin/run\r\n@fn f() {}",
        "//! é\n@/// f\npub fn f() {}",
        "use é;@ // note\r\n\r\n/// f\r\n/** f */ pub(crate) async fn f() {}",
        "/// f\n#[test]@\nfn f() {}",
        "impl A {@\n    fn f() {}\n}",
    ] {
        let outline = outline(&[("lib.rs", &marked.replace('@', ""))]);
        assert_eq!(outline.functions[0].attribute_at.ok(), marked.find('@'), "{marked}");
    }
}
