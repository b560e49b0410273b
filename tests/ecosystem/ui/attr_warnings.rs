#![deny(warnings)]

macro_rules! functions {
    () => {
        pub fn generated() {}
    };
}

#[vprof::time]
mod generated {
    functions!();
}

fn main() {
    generated::generated();
    let _only_error: u8 = "trybuild shows warnings only beside an error";
}
