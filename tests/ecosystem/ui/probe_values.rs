enum Token {
    Word,
}

fn main() {
    let words = vec!["a"];
    vprof::vprof!(&words);
    vprof::nvprof!("first", words[0]);
    vprof::hprof!(Some(1), [1, 2]);
    vprof::vprof!((1, 2), |p| p.ivar[0] += 1);
    vprof::kprof!(1, "text");
    vprof::kprof!(0.5_f64);
    vprof::kprof!(Token::Word);
    vprof::nkprof!("pair", (1, 0.5_f32), 2);
}
