//! Block counts in functions that other attributes rewrite.
//!
//! Every block below calls `mark()` on its first line, and nothing else calls it.

use crate::marks::{check, mark};

#[vprof::time(created)]
#[vprof::blocks]
#[vprof::calls]
async fn stacked(n: u32) -> u32 {
    mark();
    let later = async {
        mark();
        tokio::task::yield_now().await;
    };
    if n > 9 {
        mark();
        later.await;
    }
    mark()
}

#[vprof::calls]
#[vprof::time]
#[vprof::blocks]
fn stacked_plain(_: u32) -> u32 {
    mark()
}

#[async_trait::async_trait]
trait Service {
    async fn serve(n: u32) -> u32;
}

#[vprof::blocks]
#[async_trait::async_trait]
impl Service for u8 {
    async fn serve(n: u32) -> u32 {
        mark();
        if n > 9 {
            return mark();
        }
        mark()
    }
}

#[tokio::main(flavor = "current_thread")]
#[vprof::blocks]
async fn entry_point(n: u32) -> u32 {
    mark();
    if n > 9 {
        return mark();
    }
    mark()
}

#[test]
fn code_that_other_attributes_add_has_no_blocks() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    check("stacked", |n| runtime.block_on(stacked(n)));
    check("stacked_plain", stacked_plain);
    check("<u8 as Service>::serve", |n| runtime.block_on(u8::serve(n)));
    check("entry_point", entry_point);
}
