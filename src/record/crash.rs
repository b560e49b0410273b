//! Printing a thread's open functions when it crashes.
//!
//! All of it runs in a signal handler, so it allocates nothing and takes no lock.

use std::fmt::{self, Write};
use std::ptr;

use super::site::Site;
use super::tree::stack;
use crate::sys::crash::{self, Stderr};

/// The most functions in a cycle of recursion that is folded into one line.
const LONGEST_CYCLE: usize = 48;
/// The lines that are printed at each end of a long stack.
const LINES_AT_END: usize = 25;

/// Has the open functions printed at a crash, and says whether that now holds for every kind of crash.
pub fn catch() -> bool {
    crash::catch(|| {
        let Some(stack) = stack::of_this_thread() else { return };
        let depth = stack.depth_of(stack::top().unclocked()).unwrap_or(0);
        let _ = write_calls(&mut Stderr, depth, &|at| stack.site_at(at + 1));
    })
}

/// Gives the site of an open call, by its place from the outermost.
type Calls<'a> = &'a dyn Fn(usize) -> Option<&'static Site>;

fn write_calls(out: &mut impl Write, depth: usize, site: Calls<'_>) -> fmt::Result {
    let is_same = |a: usize, b: usize| site(a).map(ptr::from_ref) == site(b).map(ptr::from_ref);
    let lines = runs(depth, is_same).count();
    if lines > 0 {
        out.write_str("vprof: the open functions of this thread, from the outermost:\n")?;
    }
    let skipped = LINES_AT_END..lines.saturating_sub(LINES_AT_END);
    for (line, Run { start, cycle, repeats }) in runs(depth, is_same).enumerate() {
        if skipped.len() > 1 && skipped.contains(&line) {
            if line == skipped.start {
                writeln!(out, "  ({} lines left out)", Grouped(skipped.len()))?;
            }
            continue;
        }
        for at in start..start + cycle {
            out.write_str(if at == start { "  " } else { ", " })?;
            let name = site(at).map_or("?", Site::name);
            // The functions of a cycle mostly share their module, which is then said once.
            let first = site(start).map_or("", |first| first.declared.origin.module);
            let short = name.strip_prefix(first).and_then(|rest| rest.strip_prefix("::"));
            let name = short.filter(|_| at > start).unwrap_or(name);
            name.split(char::is_control).try_for_each(|part| out.write_str(part))?;
        }
        match site(start).map(|site| site.declared) {
            _ if repeats > 1 => writeln!(out, " x {}", Grouped(repeats))?,
            Some(declared) => writeln!(out, "   {}:{}", declared.origin.file, declared.line)?,
            None => writeln!(out)?,
        }
    }
    Ok(())
}

/// A `cycle` of so many calls, which is there `repeats` times in a row.
#[derive(Debug, PartialEq)]
struct Run {
    start: usize,
    cycle: usize,
    repeats: usize,
}

/// Divides `depth` calls into runs, of which each is as long as it can be.
fn runs(depth: usize, is_same: impl Fn(usize, usize) -> bool) -> impl Iterator<Item = Run> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let mut best = (start < depth).then_some(Run { start, cycle: 1, repeats: 1 })?;
        for cycle in 1..=LONGEST_CYCLE {
            // A multiple of a cycle would only find that one again.
            if best.repeats > 2 * LONGEST_CYCLE {
                break;
            }
            let again = (start + cycle..depth).take_while(|&at| is_same(at, at - cycle)).count();
            let repeats = 1 + again / cycle;
            if repeats > 1 && repeats * cycle > best.repeats * best.cycle {
                best = Run { start, cycle, repeats };
            }
        }
        start += best.cycle * best.repeats;
        Some(best)
    })
}

/// A number with commas between its thousands.
struct Grouped(usize);

impl fmt::Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 / 1000 {
            0 => write!(f, "{}", self.0),
            thousands => write!(f, "{},{:03}", Grouped(thousands), self.0 % 1000),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::site::Name;
    use crate::stats::kind::Kind;

    static SITES: [Site; 3] = [
        Site::unplaced(Kind::Time, Name::Expression("a")),
        Site::unplaced(Kind::Time, Name::Expression("b")),
        Site::unplaced(Kind::Time, Name::Expression("c\x1b")),
    ];

    fn lines(calls: &str) -> Vec<String> {
        let (mut text, site) = (String::new(), |at: usize| calls.as_bytes()[at] - b'a');
        write_calls(&mut text, calls.len(), &|at| SITES.get(usize::from(site(at)))).unwrap();
        text.lines().skip(1).map(|line| line.trim().replace("   (vprof):0", "")).collect()
    }

    #[test]
    fn recursion_is_folded_into_its_longest_cycle() {
        assert_eq!(lines(&format!("c{}a", "ab".repeat(31_204))), ["c", "a, b x 31,204", "a"]);
        assert_eq!(lines(&"aab".repeat(1_000_001 / 1000)), ["a, a, b x 1,000"]);
        assert_eq!(lines("abbbc"), ["a", "b x 3", "c"]);
        assert!(lines("").is_empty());
    }

    #[test]
    fn a_stack_without_a_pattern_is_cut_in_its_middle() {
        let mut random = fastrand::Rng::with_seed(1);
        let lines = lines(&String::from_iter((0..5000).map(|_| random.char('a'..='c'))));
        assert_eq!(lines.len(), 2 * LINES_AT_END + 1);
        assert!(lines[LINES_AT_END].ends_with("lines left out)"));
    }
}
