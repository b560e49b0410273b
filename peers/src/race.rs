//! Running every peer on every kind of work in turn, so that all meet the same state of the machine.

use std::hint::{black_box, spin_loop};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

const ROUNDS: usize = 41;

/// One way to record.
pub struct Peer {
    pub name: &'static str,
    /// Each makes a hit for every value, at sites of its own.
    pub entries: Vec<fn(&[u64])>,
    /// Hits that one thread makes in a round. Slow peers make fewer.
    pub hits: usize,
    /// The work that the peer leaves for later. It runs on each thread after a round, untimed.
    pub settle: fn(),
    /// All the hits that the peer has recorded.
    pub recorded: fn() -> u64,
}

/// One column of the table.
pub struct Work {
    pub name: &'static str,
    /// An index into [`Peer::entries`].
    pub entry: usize,
    pub threads: usize,
    pub values: Vec<u64>,
    /// Added to every value after a round.
    pub step: u64,
}

/// The times of a race: by peer, then by work, then by round.
pub struct Results {
    peers: Vec<Peer>,
    works: Vec<Work>,
    nanos: Vec<Vec<Vec<f64>>>,
}

/// Races `peers`, of which the first is vprof.
pub fn run(peers: Vec<Peer>, mut works: Vec<Work>) -> Results {
    let mut nanos = vec![vec![Vec::new(); works.len()]; peers.len()];
    for _ in 0..ROUNDS {
        for (column, work) in works.iter_mut().enumerate() {
            for (row, peer) in peers.iter().enumerate() {
                nanos[row][column].push(round(peer, work));
            }
            work.values.iter_mut().for_each(|value| *value += work.step);
        }
    }
    Results { peers, works, nanos }
}

/// The mean time that a thread takes for a hit.
fn round(peer: &Peer, work: &Work) -> f64 {
    let absent = AtomicUsize::new(work.threads);
    let on_one_thread = || {
        // Spinning starts the threads within nanoseconds of each other, which a barrier does not.
        absent.fetch_sub(1, Relaxed);
        while absent.load(Relaxed) > 0 {
            spin_loop();
        }
        let start = Instant::now();
        peer.entries[work.entry](black_box(&work.values[..peer.hits]));
        let nanos = start.elapsed().as_nanos() as f64;
        (peer.settle)();
        nanos
    };
    let nanos: f64 = thread::scope(|scope| {
        let others: Vec<_> = (1..work.threads).map(|_| scope.spawn(on_one_thread)).collect();
        on_one_thread()
            + others.into_iter().map(|other| other.join().expect("no panic")).sum::<f64>()
    });
    nanos / (work.threads * peer.hits) as f64
}

impl Results {
    /// Prints a row for each peer, with the share of its hits that it lost.
    pub fn print(&self, title: &str) {
        print!("\n{title:<26}");
        self.works.iter().for_each(|work| print!("{:>16}", work.name));
        println!("  hits lost");
        let threads: usize = self.works.iter().map(|work| work.threads).sum();
        for (peer, row) in self.peers.iter().zip(&self.nanos) {
            print!("{:<26}", peer.name);
            for (theirs, ours) in row.iter().zip(&self.nanos[0]) {
                let ratio = median(theirs.iter().zip(ours).map(|(theirs, ours)| theirs / ours));
                print!("{:>16}", format!("{:.1} ({ratio:.1})", median(theirs.iter().copied())));
            }
            let (made, recorded) = ((ROUNDS * threads * peer.hits) as u64, (peer.recorded)());
            assert!((1..=made).contains(&recorded), "{} recorded {recorded} of {made}", peer.name);
            match made - recorded {
                0 => println!("{:>11}", "none"),
                lost => println!("{:>10.1}%", 100.0 * lost as f64 / made as f64),
            }
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
