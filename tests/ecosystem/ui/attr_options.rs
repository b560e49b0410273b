#[vprof::calls(skipped)]
fn unknown() {}

#[vprof::time("name")]
fn named() {}

#[vprof::blocks(created)]
async fn not_for_blocks() {}

#[vprof::calls(created)]
fn not_async() {}

#[vprof::time(created)]
async fn never() -> ! {
    panic!()
}

#[vprof::calls(skip, created)]
async fn both() {}

#[vprof::calls(crate = "vprof")]
fn quoted() {}

fn main() {}
