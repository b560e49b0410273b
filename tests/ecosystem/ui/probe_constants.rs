const fn double(n: u32) -> u32 {
    vprof::vprof!(n) * 2
}

fn main() {
    double(1);
}
