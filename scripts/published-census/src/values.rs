//! The values whose censuses are measured.

use std::fmt::Debug;
use std::rc::Rc;

use bytes::{Buf, Bytes, BytesMut};

pub fn pattern(size: usize) -> regex_syntax::ast::Ast {
    let branch = |at| {
        format!(r"(?P<name{at}>[a-f0-9_]{{2,{}}}|\bword{at}\d+)(?:x*?|[^\s\p{{Greek}}])", at + 2)
    };
    let pattern = Vec::from_iter((0..size).map(branch)).join("|");
    regex_syntax::ast::parse::Parser::new().parse(&pattern).unwrap()
}

/// A document like a lock file.
pub fn manifest(size: usize) -> toml_edit::DocumentMut {
    let package = |at: usize| {
        let (checksum, minor) = (at.wrapping_mul(0x9E37_79B9_7F4A_7C15), at % 40);
        let uses =
            String::from_iter((0..at % 6).map(|it| format!(" \"crate-{}\",\n", at / (it + 2))));
        format!(
            "[[package]]\nname = \"crate-{at}\"\nversion = \"1.{minor}.0\" # pinned\nsize = {at}\n\
             source = {{ kind = \"registry\", checksum = \"{checksum:x}\" }}\ndependencies = [\n{uses}]\n\n"
        )
    };
    String::from_iter((0..size).map(package)).parse().unwrap()
}

pub fn records(size: usize) -> serde_json::Value {
    let record = |at: usize| {
        let scores = String::from_iter(
            (0..at % 30).map(|it| format!(r#","round {it}":{}"#, at * it % 1000)),
        );
        format!(
            r#"{{"id":{at},"name":"user {at}","active":{},"tags":["new","tier {}"],"scores":{{"mean":{at}.5{scores}}}}}"#,
            at % 3 == 0,
            at % 7,
        )
    };
    serde_json::from_str(&format!("[{}]", Vec::from_iter((0..size).map(record)).join(","))).unwrap()
}

const LENGTHS: [usize; 6] = [0, 1, 3, 20, 896, 5000];

fn entries<T: FromIterator<(String, Vec<u32>)>>() -> [T; 6] {
    LENGTHS.map(|len| (0..len).map(|at| (at.to_string(), vec![1; at % 5])).collect())
}

fn items<T: FromIterator<String>>() -> [T; 6] {
    LENGTHS.map(|len| (0..len).map(|at| at.to_string()).collect())
}

/// One of each of the [`LENGTHS`].
type Each<T> = [T; 6];

#[derive(Clone)]
#[expect(dead_code, reason = "only the census reads the fields")]
pub struct HashTables {
    maps:
        (Each<hashbrown::HashMap<String, Vec<u32>>>, Each<hashbrown14::HashMap<String, Vec<u32>>>),
    emptied: Each<hashbrown12::HashMap<String, Vec<u32>>>,
    sets: (Each<hashbrown::HashSet<String>>, Each<hashbrown14::HashSet<String>>),
    table: hashbrown::HashTable<String>,
    of_objects: hashbrown::HashMap<u32, Rc<dyn Debug>>,
}

pub fn hash_tables() -> HashTables {
    let mut all = HashTables {
        maps: (entries(), entries()),
        emptied: entries(),
        sets: (items(), items()),
        table: hashbrown::HashTable::with_capacity(100),
        of_objects: (0..100).map(|at| (at, Rc::new(at) as _)).collect(),
    };
    all.emptied.iter_mut().for_each(|map| map.retain(|_, _| false));
    all.table.insert_unique(0, "one".to_owned(), |_| 0);
    all
}

type OrderedMaps = (
    Each<indexmap::IndexMap<String, Vec<u32>>>,
    Each<indexmap1::IndexMap<String, Vec<u32>>>,
    Each<indexmap::IndexSet<String>>,
    Each<indexmap1::IndexSet<String>>,
);

pub fn ordered_maps() -> OrderedMaps {
    (entries(), entries(), items(), items())
}

type InlineVectors = (
    Each<smallvec::SmallVec<[String; 3]>>,
    arrayvec::ArrayVec<String, 4>,
    arrayvec5::ArrayVec<[String; 4]>,
    arrayvec::ArrayString<8>,
);

pub fn inline_vectors() -> InlineVectors {
    let two = || ["x".repeat(5000), "y".repeat(7000)];
    (items(), two().into_iter().collect(), two().into_iter().collect(), "text".parse().unwrap())
}

/// Each way in which `bytes` can hold its memory. A clone would change that, so they are behind an `Rc`.
pub fn buffers() -> Rc<(Vec<Bytes>, Vec<BytesMut>)> {
    let (mut boxed, promoted) = (Bytes::from(vec![1; 1000]), Bytes::from(vec![2; 2000]));
    boxed.advance(100);
    let mut spare = Vec::with_capacity(4000);
    spare.push(3);
    let (mut advanced, mut split) = (BytesMut::zeroed(8000), BytesMut::zeroed(16_000));
    advanced.advance(300);
    let (frozen, only_frozen) =
        (split.split_to(50).freeze(), BytesMut::zeroed(32_000).split_to(9).freeze());
    let shared = vec![
        boxed,
        promoted.slice(5..9),
        promoted,
        spare.into(),
        frozen,
        only_frozen,
        "static".into(),
    ];
    Rc::new((shared, vec![advanced, split.split_off(70), split, BytesMut::new()]))
}
