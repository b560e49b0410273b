//! Readers of callgrind and pprof that share no code with the writers.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

/// A function of a callgrind file.
#[derive(Debug, Default)]
pub struct Costs {
    pub line: u64,
    pub own: Vec<u64>,
    /// The number of calls to it.
    pub calls: u64,
    /// The nanoseconds of the calls to it.
    pub incoming: u64,
    /// The nanoseconds of the calls that it makes.
    pub outgoing: u64,
}

/// The `summary:` and the functions by name.
pub fn callgrind(text: &str) -> (Vec<u64>, BTreeMap<String, Costs>) {
    let numbers = |text: &str| -> Vec<u64> {
        text.split_whitespace().map(|number| number.parse().unwrap()).collect()
    };
    let mut names: HashMap<String, String> = HashMap::new();
    let mut name = |reference: &str| {
        let (id, name) = reference.split_once(')').unwrap();
        names.entry(id.to_owned()).or_insert(name.trim_start().to_owned()).clone()
    };
    let (summary, body) = text.split_once("\nsummary:").unwrap().1.split_once('\n').unwrap();
    let mut functions: BTreeMap<String, Costs> = BTreeMap::new();
    let (mut function, mut callee, mut calls) = (String::new(), String::new(), 0);
    for line in body.lines().filter(|line| !line.is_empty()) {
        match line.split_once('=') {
            Some(("fl" | "cfl", _)) => {}
            Some(("fn", reference)) => function = name(reference),
            Some(("cfn", reference)) => callee = name(reference),
            Some(("calls", call)) => calls = numbers(call)[0],
            _ if calls > 0 => {
                let called = functions.entry(callee.clone()).or_default();
                called.calls += std::mem::take(&mut calls);
                called.incoming += numbers(line)[1];
                functions.get_mut(&function).unwrap().outgoing += numbers(line)[1];
            }
            _ => {
                let costs = functions.entry(function.clone()).or_default();
                assert!(costs.own.is_empty(), "{function} is given twice");
                (costs.line, costs.own) = (numbers(line)[0], numbers(line)[1..].to_vec());
            }
        }
    }
    (numbers(summary), functions)
}

/// A Protocol Buffers message: for each field, its integers and its byte strings.
#[derive(Default)]
struct Fields {
    numbers: HashMap<u64, u64>,
    bytes: HashMap<u64, Vec<Vec<u8>>>,
}

fn varint(bytes: &mut &[u8]) -> u64 {
    let length = bytes.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    let groups = bytes.split_off(..length).unwrap();
    groups.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
}

impl Fields {
    fn read(mut bytes: &[u8]) -> Fields {
        let mut fields = Fields::default();
        while !bytes.is_empty() {
            let (tag, number) = (varint(&mut bytes), varint(&mut bytes));
            match tag & 7 {
                0 => _ = fields.numbers.insert(tag >> 3, number),
                2 => {
                    let contents = bytes.split_off(..number as usize).unwrap();
                    fields.bytes.entry(tag >> 3).or_default().push(contents.to_vec());
                }
                other => panic!("wire type {other}"),
            }
        }
        fields
    }

    fn messages(&self, field: u64) -> impl Iterator<Item = Fields> {
        self.bytes[&field].iter().map(|bytes| Fields::read(bytes))
    }

    fn packed(&self, field: u64) -> Vec<u64> {
        let mut bytes = &self.bytes[&field][0][..];
        std::iter::from_fn(|| (!bytes.is_empty()).then(|| varint(&mut bytes))).collect()
    }
}

/// A pprof profile.
pub struct Pprof {
    /// As `type/unit`.
    pub sample_types: Vec<String>,
    /// The name and line of each location, by id.
    pub locations: HashMap<u64, (String, u64)>,
    /// The locations, innermost first, and the values.
    pub samples: Vec<(Vec<u64>, Vec<u64>)>,
}

pub fn pprof(gzipped: &[u8]) -> Pprof {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(gzipped).read_to_end(&mut bytes).unwrap();
    let profile = Fields::read(&bytes);
    let string = |at: u64| String::from_utf8(profile.bytes[&6][at as usize].clone()).unwrap();
    assert_eq!(string(0), "");
    let names: HashMap<u64, String> =
        profile.messages(5).map(|named| (named.numbers[&1], string(named.numbers[&2]))).collect();
    let location = |location: Fields| {
        let line = location.messages(4).next().unwrap();
        (location.numbers[&1], (names[&line.numbers[&1]].clone(), line.numbers[&2]))
    };
    let sample_type = |it: Fields| format!("{}/{}", string(it.numbers[&1]), string(it.numbers[&2]));
    Pprof {
        sample_types: profile.messages(1).map(sample_type).collect(),
        locations: profile.messages(4).map(location).collect(),
        samples: profile.messages(2).map(|sample| (sample.packed(1), sample.packed(2))).collect(),
    }
}
