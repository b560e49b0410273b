//! The history of the heap, as the page's scripts are given it.

use serde_json::{Value, json};
use vprof::__cli::Model;
use vprof::__cli::figure::{Reading, counted};

use super::json::number;

/// The member `heap`. A point is the most bytes that were live during one step, and a sentence on that.
pub fn of(model: &Model) -> Value {
    let Some(heap) = &model.heap else { return Value::Null };
    let size = |bytes: u64| Reading::plain(bytes).size();
    let held = |bytes, blocks| format!("{} in {}", size(bytes), counted(blocks, "block"));
    let point = |(&live, at): (&u64, u64)| {
        let allocated = heap.step.saturating_mul(at + 1).min(heap.allocated);
        json!([number(live), format!("{} live, with {} allocated", size(live), size(allocated))])
    };
    let all = &heap.all;
    json!({
        "points": Vec::from_iter(heap.history.iter().zip(0..).map(point)),
        "peak_point": heap.peak_after.checked_div(heap.step).map(number),
        "peak": format!("Peak: {}", held(all.peak_bytes, all.peak_blocks)),
        "live": format!("Live: {}", held(all.live_bytes, all.live_blocks)),
        "allocated": format!("{} allocated", size(heap.allocated)),
    })
}
