const FALLING: [u32; 3] = [1, 3, 2];

fn main() {
    let n = 5;
    vprof::hprof!(n, [16, 256, 64, 1024]);
    vprof::hprof!(n, [1, 1.0]);
    vprof::hprof!(n, [0.5, f64::INFINITY]);
    vprof::nhprof!("size", n, 2, 256, 16);
    vprof::hprof!(n, FALLING);
    vprof::hprof!(n, ["16"]);
    vprof::hprof!(n, [1, n]);
    vprof::hprof!(n, []);
    vprof::hprof!(n);

    vprof::hprof!(n, 3, 16, 256);
    vprof::nhprof!("size", n, 16, 256);
}
