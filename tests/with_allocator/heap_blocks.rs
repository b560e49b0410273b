//! What `Heap` does to the blocks themselves.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;

use vprof::Heap;

use crate::support::isolated;

/// It refuses more than a megabyte, and notes each call with the size that it was given.
#[derive(Default)]
struct Noting(RefCell<[(&'static str, usize); 8]>, std::cell::Cell<usize>);

impl Noting {
    fn allows(&self, call: &'static str, size: usize) -> bool {
        self.0.borrow_mut()[self.1.replace(self.1.get() + 1)] = (call, size);
        size < 1 << 20
    }
}

unsafe impl GlobalAlloc for &Noting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.allows("alloc", layout.size()) {
            unsafe { System.alloc(layout) }
        } else {
            std::ptr::null_mut()
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.allows("zeroed", layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if self.allows("realloc", size) {
            unsafe { System.realloc(block, layout, size) }
        } else {
            std::ptr::null_mut()
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.allows("dealloc", layout.size());
        unsafe { System.dealloc(block, layout) }
    }
}

fn bytes(size: usize) -> Layout {
    Layout::from_size_align(size, 1).unwrap()
}

#[test]
fn each_call_reaches_the_inner_allocator_as_such_and_a_refused_one_changes_nothing() {
    let inner = Noting::default();
    let heap = Heap::new(&inner);
    let ((), profile) = vprof::capture(|| unsafe {
        let block = heap.alloc_zeroed(bytes(100));
        assert!(
            heap.alloc(bytes(2 << 20)).is_null()
                && heap.alloc(bytes(isize::MAX as usize)).is_null()
        );
        assert!(heap.realloc(block, bytes(100), 2 << 20).is_null());
        heap.dealloc(heap.realloc(block, bytes(100), 200), bytes(200));
    });
    let large = (2 << 20) + 16;
    let calls =
        [("zeroed", 116), ("alloc", large), ("realloc", large), ("realloc", 216), ("dealloc", 216)];
    assert_eq!(inner.0.borrow()[..inner.1.get()], calls);
    assert_eq!((profile.peak_bytes(), profile.live_bytes()), (Some(200), Some(0)));
    assert_eq!(crate::support::cell(&profile, "(outside timed functions)", "allocs"), "2");
}

#[test]
fn every_alignment_holds_and_the_contents_outlast_a_resize() {
    let heap = Heap::system();
    let ((), profile) = vprof::capture(|| {
        for (align, size) in (0..14).flat_map(|power| [1, 7, 4080, 4096].map(|it| (1 << power, it)))
        {
            let [small, large] =
                [size, 3 * size].map(|it| Layout::from_size_align(it, align).unwrap());
            unsafe {
                let block = heap.alloc(small);
                block.write_bytes(7, size);
                let resized = heap.realloc(block, small, large.size());
                assert!(block.addr() % align == 0 && resized.addr() % align == 0);
                assert!(std::slice::from_raw_parts(resized, size).iter().all(|&byte| byte == 7));
                heap.dealloc(resized, large);
            }
        }
    });
    assert_eq!((profile.peak_bytes(), profile.live_bytes()), (Some(3 * 4096), Some(0)));
}

#[test]
#[cfg(target_os = "linux")]
fn blocks_can_come_from_c_and_go_to_c() {
    let heap = Heap::system();
    let ((), profile) = vprof::capture(|| unsafe {
        libc::free(heap.alloc(bytes(5)).cast());
        for size in 6..2000 {
            // C's block is likely to be where ours just was, with what is left of our trailer after it.
            heap.dealloc(heap.alloc(bytes(size)), bytes(size));
            heap.dealloc(libc::malloc(size + 16).cast(), bytes(size));
            heap.dealloc(heap.realloc(libc::malloc(size).cast(), bytes(size), 9), bytes(9));
        }
    });
    assert_eq!((profile.peak_bytes(), profile.live_bytes()), (Some(1999 + 5), Some(5)));
}

#[test]
#[cfg(target_os = "linux")]
fn a_foreign_block_can_end_where_nothing_can_be_read() {
    struct Keeping;
    unsafe impl GlobalAlloc for Keeping {
        unsafe fn alloc(&self, _: Layout) -> *mut u8 {
            std::ptr::null_mut()
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            unsafe { block.write(layout.size() as u8) }
        }
    }
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
        let end = libc::mmap(std::ptr::null_mut(), 2 * page, access, flags, -1, 0).byte_add(page);
        assert_eq!(libc::mprotect(end, page, libc::PROT_NONE), 0);
        for spare in 0..20 {
            let block = end.cast::<u8>().sub(40 + spare);
            Heap::new(Keeping).dealloc(block, bytes(40));
            assert_eq!(block.read(), 40);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_forked_child_frees_its_parents_blocks_and_counts_its_own() {
    #[vprof::time(__sampled)]
    fn in_child(inherited: Vec<u8>) -> bool {
        drop(inherited);
        let own = std::hint::black_box(vec![1_u8; 50_000]);
        let start = std::time::Instant::now();
        while start.elapsed().as_millis() < 100 {}
        let profile = vprof::snapshot();
        let function = profile.iter().find(|it| it.name().ends_with("in_child")).unwrap();
        drop(own);
        let is_sampled = function.count() == 1 && function.self_time().unwrap().as_millis() > 30;
        is_sampled && function.live_bytes() == Some(50_000) && profile.peak_bytes() < Some(60_000)
    }
    isolated(|| unsafe {
        in_child(Vec::new());
        let (inherited, mut status) = (std::hint::black_box(vec![0_u8; 1_000_000]), -1);
        match libc::fork() {
            0 => libc::_exit(i32::from(!in_child(inherited))),
            child => libc::waitpid(child, &mut status, 0),
        };
        assert_eq!(status, 0);
    });
}
