//! pprof's `profile.proto`, gzipped: a sample for each path of the call tree.

use std::io::Write;
use std::time::UNIX_EPOCH;

use flate2::Compression;
use flate2::write::GzEncoder;
use vprof::CallNode;

use super::call_tree::{CallTree, nanos};
use super::labels::{self, Taken};
use super::protobuf::Message;

/// The numbers of the fields, under the names that `profile.proto` gives them.
mod field {
    pub const PROFILE_SAMPLE_TYPE: u64 = 1;
    pub const PROFILE_SAMPLE: u64 = 2;
    pub const PROFILE_MAPPING: u64 = 3;
    pub const PROFILE_LOCATION: u64 = 4;
    pub const PROFILE_FUNCTION: u64 = 5;
    pub const PROFILE_STRING_TABLE: u64 = 6;
    pub const PROFILE_TIME_NANOS: u64 = 9;
    pub const PROFILE_DEFAULT_SAMPLE_TYPE: u64 = 14;
    pub const VALUE_TYPE_TYPE: u64 = 1;
    pub const VALUE_TYPE_UNIT: u64 = 2;
    pub const SAMPLE_LOCATION_ID: u64 = 1;
    pub const SAMPLE_VALUE: u64 = 2;
    pub const ID: u64 = 1;
    pub const MAPPING_FILENAME: u64 = 5;
    pub const MAPPING_HAS_SYMBOLS: [u64; 3] = [7, 8, 9];
    pub const LOCATION_MAPPING_ID: u64 = 2;
    pub const LOCATION_LINE: u64 = 4;
    pub const LINE_FUNCTION_ID: u64 = 1;
    pub const LINE_LINE: u64 = 2;
    pub const FUNCTION_NAME: u64 = 2;
    pub const FUNCTION_FILENAME: u64 = 4;
    pub const FUNCTION_START_LINE: u64 = 5;
}

/// A sample's value: its type, its unit and where a node has it, if it is known.
type Measure = (&'static str, &'static str, fn(&CallNode<'_>) -> Option<u64>);

/// The first is the default. The last four have the names of Go's heap profiles.
const MEASURES: [Measure; 6] = [
    ("time", "nanoseconds", |node| Some(nanos(node))),
    ("calls", "count", |node| node.calls_are_known().then(|| node.calls())),
    ("alloc_objects", "count", |node| node.allocs()),
    ("alloc_space", "bytes", |node| node.bytes()),
    ("inuse_objects", "count", |node| node.live_blocks()),
    ("inuse_space", "bytes", |node| node.live_bytes()),
];

const ONLY_MAPPING: u64 = 1;

pub fn write(tree: &CallTree<'_>) -> Result<Vec<u8>, String> {
    tree.check_frames("pprof")?;
    let is_known = |(.., value): &&Measure| tree.nodes.iter().all(|node| value(node).is_some());
    let measures = &Vec::from_iter(MEASURES.iter().filter(is_known));
    for (name, _, value) in measures {
        let total = tree.nodes.iter().filter_map(value).fold(0, u64::saturating_add);
        if i64::try_from(total).is_err() {
            return Err(format!(
                "pprof adds up in signed 64 bits, and the total of `{name}` is beyond that; \
                 callgrind and html can hold it"
            ));
        }
    }

    let mut profile = Message::default();
    let mut strings = Strings::default();
    // The format demands that string 0 is the empty one.
    strings.add("");
    for (name, unit, _) in measures {
        profile.nested(field::PROFILE_SAMPLE_TYPE, |sample_type| {
            sample_type.number(field::VALUE_TYPE_TYPE, strings.add(name));
            sample_type.number(field::VALUE_TYPE_UNIT, strings.add(unit));
        });
    }
    profile.number(field::PROFILE_DEFAULT_SAMPLE_TYPE, strings.add(MEASURES[0].0));
    for (at, node) in tree.nodes.iter().enumerate() {
        profile.nested(field::PROFILE_SAMPLE, |sample| {
            sample.numbers(field::SAMPLE_LOCATION_ID, tree.stack(at).map(id));
            sample.numbers(
                field::SAMPLE_VALUE,
                measures.iter().filter_map(|(.., value)| value(node)),
            );
        });
    }
    add_program(&mut profile, &mut strings, tree);
    add_functions(&mut profile, &mut strings, tree);
    profile.0.extend(strings.table.0);

    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(&profile.0).and_then(|()| gzip.finish()).map_err(|error| error.to_string())
}

/// The id of a function and of its one location. Ids start from 1.
fn id(function: usize) -> u64 {
    function as u64 + 1
}

fn add_program(profile: &mut Message, strings: &mut Strings, tree: &CallTree<'_>) {
    let since_1970 = tree.profile.taken_at().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let nanos = since_1970.and_then(|time| i64::try_from(time.as_nanos()).ok());
    profile.number(field::PROFILE_TIME_NANOS, nanos.map_or(0, i64::unsigned_abs));
    profile.nested(field::PROFILE_MAPPING, |mapping| {
        let program = labels::one_line(tree.profile.program().unwrap_or_default());
        mapping.number(field::ID, ONLY_MAPPING);
        mapping.number(field::MAPPING_FILENAME, strings.add(&program));
        // Without these pprof goes looking for the executable.
        for has_symbols in field::MAPPING_HAS_SYMBOLS {
            mapping.number(has_symbols, 1);
        }
    });
}

fn add_functions(profile: &mut Message, strings: &mut Strings, tree: &CallTree<'_>) {
    for (at, function) in tree.functions(&mut Taken::default(), |name| name).iter().enumerate() {
        let (file, line) = function.place.clone().unwrap_or_default();
        // With a `system_name` too, pprof would strip `<..>` and `(..)` as if from C++.
        profile.nested(field::PROFILE_FUNCTION, |entry| {
            entry.number(field::ID, id(at));
            entry.number(field::FUNCTION_NAME, strings.add(&function.name));
            entry.number(field::FUNCTION_FILENAME, strings.add(&file));
            entry.number(field::FUNCTION_START_LINE, line.into());
        });
        profile.nested(field::PROFILE_LOCATION, |location| {
            location.number(field::ID, id(at)).number(field::LOCATION_MAPPING_ID, ONLY_MAPPING);
            location.nested(field::LOCATION_LINE, |entry| {
                entry.number(field::LINE_FUNCTION_ID, id(at)).number(field::LINE_LINE, line.into());
            });
        });
    }
}

/// The table through which every string is referred to.
#[derive(Default)]
struct Strings {
    table: Message,
    count: u64,
}

impl Strings {
    fn add(&mut self, string: &str) -> u64 {
        self.table.bytes(field::PROFILE_STRING_TABLE, string.as_bytes());
        self.count += 1;
        self.count - 1
    }
}
