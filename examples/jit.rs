//! Probes in generated code. The "compiler" here emits steps that hold raw addresses, as a JIT
//! would put them into its machine code.
//!
//! `cargo run --example jit`

#![allow(unsafe_code)]

use std::ffi::c_void;

use vprof::Probe;

/// What generated code knows of the entry: C's `void (*)(const void *, int64_t)`.
type Entry = unsafe extern "C" fn(*const c_void, i64);

enum Step {
    Add(i64),
    Multiply(i64),
    Remainder(i64),
    /// Calls the entry with this pointer and the accumulator.
    Call(Entry, *const c_void),
}

/// Follows each step of `source` with a call of a probe that is named after it.
fn compile(source: [(char, i64); 3]) -> Vec<Step> {
    let entry: extern "C" fn(Probe, i64) = Probe::record_i64;
    // SAFETY: a `Probe` is passed as the pointer that `as_ptr` gives.
    let entry: Entry = unsafe { std::mem::transmute(entry) };
    let mut code = Vec::new();
    for (operator, operand) in source {
        let probe = Probe::new(&format!("after {operator} {operand}"));
        code.push(match operator {
            '+' => Step::Add(operand),
            '*' => Step::Multiply(operand),
            _ => Step::Remainder(operand),
        });
        code.push(Step::Call(entry, probe.as_ptr()));
    }
    code
}

fn run(code: &[Step], mut accumulator: i64) -> i64 {
    for step in code {
        match *step {
            Step::Add(operand) => accumulator += operand,
            Step::Multiply(operand) => accumulator *= operand,
            Step::Remainder(operand) => accumulator %= operand,
            // SAFETY: the pointer came from `Probe::as_ptr`.
            Step::Call(entry, probe) => unsafe { entry(probe, accumulator) },
        }
    }
    accumulator
}

fn main() {
    let code = compile([('*', 75), ('+', 74), ('%', 65_537)]);
    println!("{}", (0..10_000).fold(1, |state, _| run(&code, state)));
}
