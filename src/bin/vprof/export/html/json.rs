//! Building the page's data. Members that do not apply are left out.

use serde_json::Value;
use vprof::Number;

/// The integers up to this magnitude are those that JavaScript's numbers hold exactly.
pub const SAFE: u128 = (1 << 53) - 1;

/// The members of an object, of which some may be null.
pub type Members = Vec<(&'static str, Value)>;

/// An object without the members that are null.
pub fn object(members: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// A list, or null for an empty one.
pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    let items: Vec<Value> = items.into_iter().map(Into::into).collect();
    if items.is_empty() { Value::Null } else { items.into() }
}

/// A number where JavaScript can hold it exactly, and else its text.
pub fn number(number: impl Into<Number>) -> Value {
    let number = number.into();
    match number.as_i128() {
        Some(int) if int.unsigned_abs() <= SAFE => (int as i64).into(),
        None if number.as_f64().is_finite() => number.as_f64().into(),
        _ => number.to_string().into(),
    }
}

/// True, or null.
pub fn flag(is_set: bool) -> Value {
    is_set.then_some(true).into()
}
