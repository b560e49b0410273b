//! What the derive takes, and what it does with the types that it cannot see into.

#![expect(dead_code, reason = "only the census looks at these types")]

use std::collections::HashMap;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Mutex;

use vprof::Census;

use super::{census_of, figures, row, table, taken};

/// It lacks the trait.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
struct Foreign(u64);

type Aliased = Vec<Foreign>;

#[test]
fn containers_of_opaque_types_still_give_their_lengths_and_blocks() {
    #[derive(Census)]
    struct Holder {
        plain: Foreign,
        list: Vec<Foreign>,
        aliased: Aliased,
        by_name: HashMap<String, Vec<Foreign>>,
        objects: Vec<Option<Box<dyn Debug>>>,
        locked: Rc<Mutex<(Foreign, String)>>,
        triple: (u8, Foreign, Vec<Foreign>),
        callback: fn(&str) -> usize,
    }
    let holder = Holder {
        plain: Foreign(1),
        list: vec![Foreign(2); 3],
        aliased: vec![Foreign(2); 4],
        by_name: HashMap::from([("abc".to_owned(), vec![Foreign(3); 2])]),
        objects: vec![Some(Box::new([0_u8; 50])), None],
        locked: Rc::new(Mutex::new((Foreign(4), "abcde".to_owned()))),
        triple: (1, Foreign(5), Vec::with_capacity(7)),
        callback: str::len,
    };
    let profile = census_of!(holder);
    for (name, expected) in [
        ("list", [1, 3, 24]),
        ("aliased", [1, 4, 32]),
        ("by_name[].key", [1, 3, 3]),
        ("by_name[].value", [1, 2, 16]),
        ("objects[]?", [1, 0, 50]),
        ("triple.2", [1, 0, 56]),
        ("locked.1", [1, 5, 5]),
    ] {
        assert_eq!(figures(&profile, &format!("Holder.{name}")), expected, "{name}");
    }
    let text = table(&profile);
    assert!(text.contains("derive::Foreign (12), dyn core::fmt::Debug (1), "), "{text}");

    let roots = vec![Some(Box::new(Foreign(1))); 2];
    assert_eq!(figures(&census_of!(roots), "roots[]?"), [2, 0, 16]);
}

#[test]
fn only_the_parameters_that_are_owned_need_the_trait() {
    #[derive(Census)]
    struct Generic<'a, T, Marker, Lent: ?Sized, I: Iterator, Skipped = Foreign, const N: usize = 2>
    where
        T: Clone,
    {
        items: [T; N],
        next: Option<Box<Self>>,
        marker: PhantomData<(Marker, fn(Marker))>,
        lent: &'a Lent,
        peeked: Vec<I::Item>,
        #[census(skip)]
        skipped: Skipped,
    }
    let value: Generic<'_, String, Foreign, dyn Debug, std::iter::Empty<u32>> = Generic {
        items: ["ab".to_owned(), "cde".to_owned()],
        next: None,
        marker: PhantomData,
        lent: &Foreign(1),
        peeked: vec![1],
        skipped: Foreign(2),
    };
    let profile = census_of!(value);
    let fields = taken(&profile)
        .filter_map(|row| Some((row.name().rsplit_once(">.")?.1, row.heap_bytes()?.as_f64())));
    let expected = [
        ("items", 0.0),
        ("items[]", 5.0),
        ("lent", 0.0),
        ("next", 0.0),
        ("peeked", 4.0),
        ("peeked[]", 0.0),
    ];
    assert_eq!(Vec::from_iter(fields), expected);
    assert!(taken(&profile).all(|row| !row.name().contains('\'')));
}

#[test]
fn a_generic_type_with_an_opaque_argument_shows_all_else() {
    #[derive(Census)]
    struct Tree<T> {
        label: String,
        item: T,
        children: Vec<Tree<T>>,
    }
    fn in_generic_code<T>(item: impl Fn() -> T) -> vprof::Profile {
        let node = |children| Tree { label: "abc".to_owned(), item: item(), children };
        census_of!(node(vec![node(Vec::new()), node(Vec::new())]))
    }
    let profile = in_generic_code(|| Foreign(1));
    let field = |name| figures(&profile, &format!("Foreign>.{name}"));
    assert_eq!(
        [field("label"), field("children")],
        [[3, 9, 9], [3, 2, 2 * size_of::<Tree<u64>>()]]
    );
    assert!(table(&profile).contains("missing: it::census::derive::Foreign (3)."), "{profile}");
}

#[test]
fn each_instance_of_a_generic_type_is_a_type_of_its_own() {
    #[derive(Census)]
    struct Tail<T: ?Sized>(u8, T);
    let tails: [Box<Tail<[u32]>>; 2] = [Box::new(Tail(0, [1])), Box::new(Tail(0, [1, 2, 3]))];
    let profile = census_of!((tails, Tail(0, 0_u8)));
    assert_eq!(figures(&profile, "Tail<[u32]>"), [2, 8 + 16, 0]);
    assert_eq!(figures(&profile, "Tail<u8>"), [1, 2, 0]);
}

#[test]
fn skipped_and_configured_members_are_left_out() {
    #[derive(Census)]
    enum Token {
        #[cfg(any())]
        Absent(NoSuchType),
        #[census(skip)]
        Secret(String),
        Pair(#[census(skip)] String, #[cfg(any())] NoSuchType, String),
        r#Raw {
            r#type: u8,
        },
    }
    let text = |len| "x".repeat(len);
    let tokens = [Token::Secret(text(1)), Token::Pair(text(2), text(4)), Token::Raw { r#type: 9 }];
    let profile = census_of!(tokens);
    assert_eq!(row(&profile, "Token").keys().iter().map(|it| it.count()).sum::<u64>(), 3);
    assert_eq!(figures(&profile, "Token::Pair.1"), [1, 4, 4]);
    assert_eq!(figures(&profile, "Token::Raw.type"), [1, 9, 0]);
    assert_eq!(
        taken(&profile).filter_map(|row| Some(row.heap_bytes()?.as_f64())).sum::<f64>(),
        4.0
    );
}

#[test]
fn unions_and_packed_structs_are_opaque() {
    #[derive(Census)]
    union Bits {
        float: f32,
        int: u32,
    }
    #[derive(Census)]
    #[repr(C, packed(1))]
    struct Packed(u8, String);
    #[derive(Census)]
    enum Never {}
    #[derive(Census)]
    struct Unit;

    let text =
        table(&census_of!((Bits { int: 1 }, Packed(1, "a".to_owned()), None::<Never>, Unit)));
    assert!(text.contains("::Bits (1), ") && text.contains("::Packed (1)."), "{text}");
}

#[test]
fn two_types_of_one_name_keep_their_own_fields() {
    fn boxed(value: impl Census + 'static) -> Box<dyn Census> {
        Box::new(value)
    }
    let twins = [
        {
            #[derive(Census)]
            struct Twin(u8);
            boxed(Twin(1))
        },
        {
            #[derive(Census)]
            struct Twin(u8, u8, u8);
            boxed(Twin(2, 3, 4))
        },
    ];
    let profile = census_of!(twins);
    assert_eq!(["Twin.0", "Twin.2"].map(|name| figures(&profile, name)), [[2, 3, 0], [1, 4, 0]]);
}
