//! A profile as JSON: how each type of member in the [schema](super::schema) is written.

use super::json::Json;
use super::model::{Model, Naming};
use super::schema::{
    Buckets, FORMAT, Header, MemberWriter, Members, SavedDistinct, SavedKeys, SavedNode,
    SavedPairs, SavedSeries, VERSION, Write,
};
use super::tree::Tree;
use crate::stats::accuracy::Accuracy;
use crate::stats::census::Shape;
use crate::stats::distinct::Distinct;
use crate::stats::key_counts::KeyCounts;
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::pairs::Pairs;
use crate::stats::series::{Series, Unit};

/// The saved form of `model`, with a line for each site.
pub fn to_json(model: &Model) -> String {
    let mut json = Json::default();
    json.object(|json| {
        Header { format: FORMAT.to_owned(), version: VERSION }.write_members(json);
        model.write_members(&mut OnNewLines(json));
    });
    json.finish() + "\n"
}

impl MemberWriter for Json {
    fn required(&mut self, name: &'static str, value: &impl Write) {
        value.write(self.key(name));
    }
}

/// Starts a line for each member.
struct OnNewLines<'a>(&'a mut Json);

impl MemberWriter for OnNewLines<'_> {
    fn required(&mut self, name: &'static str, value: &impl Write) {
        self.0.line().required(name, value);
    }
}

impl<T: Members> Write for T {
    fn write(&self, json: &mut Json) {
        /// The depth of the items of `sites` and of the other outermost lists.
        const ITEM_DEPTH: usize = 2;
        if json.depth() == ITEM_DEPTH {
            json.line();
        }
        json.object(|json| self.write_members(json));
    }
}

impl<T: Write> Write for Option<T> {
    fn write(&self, json: &mut Json) {
        match self {
            Some(value) => value.write(json),
            None => json.null(),
        }
    }
}

impl<T: Write> Write for Vec<T> {
    fn write(&self, json: &mut Json) {
        json.array(self, |json, item| item.write(json));
    }
}

impl<T: Write, const N: usize> Write for [T; N] {
    fn write(&self, json: &mut Json) {
        json.array(self, |json, item| item.write(json));
    }
}

/// Implements `Write` for each list of types, with the body that follows the list.
macro_rules! written {
    ($($($type:ty),+ => |$value:ident, $json:ident| $body:expr;)*) => {$($(
        impl Write for $type {
            fn write(&self, $json: &mut Json) {
                let $value = self;
                $body
            }
        }
    )+)*};
}

written! {
    u32, u64, usize, i32, i64, i128, f64, Number => |number, json| json.number(*number);
    // Only hashes are this wide.
    u128 => |hash, json| json.string(&format!("{hash:032x}"));
    bool => |flag, json| json.bool(*flag);
    String => |text, json| json.string(text);
    Kind, Naming, Unit, KeyType, Accuracy, Shape => |variant, json| json.string(variant.word());
    Series => |series, json| SavedSeries::from(series).write(json);
    KeyCounts => |counts, json| SavedKeys::from(counts).write(json);
    Distinct => |distinct, json| SavedDistinct::from(distinct).write(json);
    Pairs => |pairs, json| SavedPairs::from(pairs).write(json);
    Tree => |tree, json| json.array(tree.nodes(), |json, node| SavedNode::from(node).write(json));
    Buckets => |buckets, json| json.array(&buckets.0, |json, &(number, count)| {
        json.number(number);
        json.number(count);
    });
}
