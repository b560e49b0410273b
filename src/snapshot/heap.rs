//! From the ledger of the heap to the figures of lines, functions and paths.

use std::collections::{HashMap, HashSet};
use std::ptr;

use crate::profile::model::Model;
use crate::record::heap::{self, Ledger};
use crate::record::read::{self, SharedShelf};
use crate::record::site::Site;
use crate::record::thread;
use crate::record::tree::{OUTSIDE_BLOCKS, Path, Place};
use crate::stats::heap::{HeapUse, ProcessHeap};

/// The ledger of this thread during a capture, while that is open.
pub struct CaptureLedger(Option<u64>);

impl CaptureLedger {
    /// Opens one, if `Heap` is in use.
    pub fn open() -> CaptureLedger {
        let open =
            || thread::unmetered(|| thread::with_existing_tree(|tree| tree.books.open_capture()));
        CaptureLedger(heap::is_installed().then(open).flatten())
    }

    /// Closes it, and gives what it has.
    pub fn holdings(mut self) -> Option<Holdings> {
        Some(Holdings::of(&self.close()?, true))
    }

    fn close(&mut self) -> Option<Ledger> {
        let number = self.0.take()?;
        thread::with_existing_tree(|tree| tree.books.close_capture(number))?
    }
}

impl Drop for CaptureLedger {
    fn drop(&mut self) {
        self.close();
    }
}

/// A ledger, by its places.
pub struct Holdings {
    process: ProcessHeap,
    places: Vec<(&'static Place, HeapUse)>,
}

impl Holdings {
    /// Those of the process, if `Heap` is in use.
    pub fn of_process() -> Option<Holdings> {
        Some(Holdings::of(&heap::is_installed().then(|| heap::read(thread::batches()))??, false))
    }

    fn of(ledger: &Ledger, is_net: bool) -> Holdings {
        let (process, by_number) = ledger.figures(is_net);
        let with_blocks = |it: &'static Place| {
            (it, by_number.get(it.number as usize).copied().unwrap_or_default())
        };
        Holdings { process, places: Place::all().map(with_blocks).collect() }
    }

    /// The blocks of each path that has any.
    pub fn by_path(&self) -> HashMap<*const Path, HeapUse> {
        let mut paths: HashMap<_, HeapUse> = HashMap::new();
        for (place, blocks) in self.places.iter().filter(|(_, it)| *it != HeapUse::default()) {
            paths.entry(ptr::from_ref(place.path)).or_default().merge(blocks);
        }
        paths
    }

    /// Gives the lines and the functions of `model` their blocks, and gives those outside all functions.
    /// `index` finds a site in the model, whose lines already have what `shelves` hold.
    pub fn add_to(
        self,
        model: &mut Model,
        shelves: &[&SharedShelf],
        index: impl Fn(&Site) -> Option<usize>,
    ) -> HeapUse {
        let mut outside = read::recorded(&OUTSIDE_BLOCKS, shelves).own.heap;
        let mut lines_done = HashSet::new();
        for (place, blocks) in self.places {
            if ptr::eq(place.site, &OUTSIDE_BLOCKS) {
                outside.merge(&blocks);
            } else if let Some((line, function)) = index(place.site).zip(index(place.function.site))
            {
                let of_line = &mut model.sites[line].recorded.own.heap;
                let counted = if lines_done.insert(line) { *of_line } else { HeapUse::default() };
                of_line.merge(&blocks);
                let of_function = &mut model.sites[function].recorded.own.heap;
                of_function.merge(&counted);
                of_function.merge(&blocks);
            }
        }
        let run = &model.runs[0];
        model.heap =
            Some(ProcessHeap { pid: run.pid, started_micros: run.started_micros, ..self.process });
        outside
    }
}
