fn label() -> &'static str {
    "label"
}

fn main() {
    let (name, n) = ("length", 5);
    vprof::nvprof!(name, n);
    vprof::nhprof!(label(), n, [16]);
    vprof::nkprof!(format!("length {n}"), n);
    vprof::tprof!(7);
    vprof::nvprof!(n);
    vprof::vprof!("length", n);
    vprof::vprof!(n, [16, 256]);
    vprof::kprof!(n, n, n);
}

fn misplaced(n: u32) {
    vprof::hprof!("size", n, [4, 8]);
    vprof::tprof!();
    vprof::ntprof_begin!("io", n);
}

fn formatted(n: u32) {
    vprof::nvprof!(&format!("d={n}"), n);
    vprof::nhprof!(format!("d={}", n).as_str(), n, [4]);
    let _timer = vprof::timer!(&format!("d={n}"));
}
