//! Hot loops with every kind of probe. Under `--cfg plain` each probe is only its argument.

#![no_std]

#[cfg(not(plain))]
use vprof::*;

#[cfg(plain)]
#[macro_use]
mod plain {
    macro_rules! vprof {
        ($value:expr $(, $rest:expr)*) => {
            $value
        };
    }
    macro_rules! nvprof {
        ($name:expr, $value:expr) => {
            $value
        };
    }
    macro_rules! hprof {
        ($value:expr $(, $bounds:expr)*) => {
            $value
        };
    }
    macro_rules! nhprof {
        ($name:expr, $value:expr $(, $bounds:expr)*) => {
            $value
        };
    }
    macro_rules! kprof { ($key:expr $(, $value:expr)?) => { ($($value)?) }; }
    macro_rules! nkprof {
        ($name:expr, $key:expr) => {};
    }
    macro_rules! xyprof {
        ($x:expr, $y:expr) => {
            ($x, $y)
        };
    }
    macro_rules! tprof {
        ($name:expr) => {};
    }
    macro_rules! ntprof_begin {
        ($name:expr) => {};
    }
    macro_rules! ntprof_end {
        ($name:expr) => {};
    }
}

#[unsafe(no_mangle)]
pub fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    tprof!("prefix");
    let mut len = 0;
    for (a, b) in left.iter().zip(right) {
        if vprof!(a != b) {
            break;
        }
        kprof!(a);
        xyprof!(len, b);
        len += 1;
    }
    nhprof!("length", len, 2, 16, 256)
}

#[unsafe(no_mangle)]
pub fn checksum(words: &[u32], visit: fn(u32) -> u32) -> u32 {
    tprof!("checksum");
    #[cfg(not(plain))]
    let (_timer, mut steps) = (timer!("by thread", thread()), counter!("steps"));
    ntprof_begin!("loop");
    let mut sum = 0_u32;
    for &word in words {
        #[cfg(not(plain))]
        {
            steps += 1;
        }
        nkprof!("parity", (word & 1, "odd"));
        let visited = vprof!(visit(word), |p| p.ivar[0] += 1);
        sum = hprof!(sum.rotate_left(5), [16, 256]) ^ kprof!(word >> 24, visited);
    }
    ntprof_end!("loop");
    sum
}

#[unsafe(no_mangle)]
pub fn norm(values: &[f64]) -> f64 {
    #[cfg(not(plain))]
    let probe = Probe::new("norm");
    let squares = values.iter().map(|x| nvprof!("square", x * x)).sum();
    #[cfg(not(plain))]
    (probe.record(squares), pause("*"));
    squares
}
