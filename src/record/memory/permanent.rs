//! Memory that is never freed, and cells that refer to it.
//!
//! # Invariants
//!
//! - Every allocation is zeroed, is handed out once, and lasts for the rest of the process. So a
//!   reference to it is `'static`.
//! - An [`AtomicRef`] holds null or a `&'static T`.
//! - A [`SliceCell`] holds a length of zero, or the start of a `&'static [T]` that is at least as long
//!   as any length that the cell has had.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use super::Critical;
use super::sync::Ordering::{AcqRel, Acquire, Relaxed, Release};
use super::sync::{AtomicPtr, AtomicU32, AtomicU64};

/// Bytes in a cache line.
pub const CACHE_LINE: usize = 64;

/// A type that can live in zeroed memory. Declare a struct of such types with [`zeroable`].
///
/// # Safety
///
/// All zero bytes must be a valid value, and so must a bitwise copy of any value. Writing through a
/// shared reference must leave every byte initialised.
pub unsafe trait Zeroable: 'static {}

// SAFETY: it has no bytes.
unsafe impl Zeroable for () {}
// SAFETY: any bits are an integer.
unsafe impl Zeroable for AtomicU32 {}
// SAFETY: any bits are an integer.
unsafe impl Zeroable for AtomicU64 {}
// SAFETY: any bits are an integer.
unsafe impl Zeroable for Cell<u64> {}
// SAFETY: any bits are an integer.
unsafe impl Zeroable for OrderedCell<u64> {}
// SAFETY: a raw pointer may be null, and may be copied.
unsafe impl<T: 'static> Zeroable for OrderedCell<*const T> {}
// SAFETY: zero is `None`, and a shared reference may be copied.
unsafe impl<T> Zeroable for Cell<Option<&'static T>> {}
// SAFETY: zero is the reference to nothing, and a shared reference may be copied.
unsafe impl<T> Zeroable for AtomicRef<T> {}
// SAFETY: zero is the empty slice, and a shared reference may be copied.
unsafe impl<T> Zeroable for SliceCell<T> {}
// SAFETY: an array is nothing but its items.
unsafe impl<T: Zeroable, const N: usize> Zeroable for [T; N] {}

/// Declares a struct whose fields keep their order, and makes it [`Zeroable`] if each field is.
macro_rules! zeroable {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident $(<$generic:ident: $bound:path>)? {
        $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)+
    }) => {
        $(#[$attribute])*
        #[repr(C)]
        $visibility struct $name $(<$generic: $bound>)? {
            $($(#[$field_attribute])* $field_visibility $field: $type,)+
        }

        #[allow(unsafe_code)]
        // SAFETY: the function below compiles only if every field is `Zeroable`. Padding between the
        // fields cannot be written through a shared reference.
        unsafe impl $(<$generic: $bound>)? $crate::record::memory::Zeroable for $name $(<$generic>)? {}

        const _: () = {
            fn _is_zeroable<T: $crate::record::memory::Zeroable>() {}
            fn _fields_are_zeroable $(<$generic: $bound>)? () {
                $(_is_zeroable::<$type>();)+
            }
        };
    };
}
pub(in crate::record) use zeroable;

/// Zeroed bytes with room for `layout` at some aligned place.
fn allocate(layout: Layout) -> &'static mut [MaybeUninit<u8>] {
    /// Each allocation starts with a pointer to the one before. That keeps them all reachable, so that
    /// a leak checker in the host program does not report them.
    static LATEST: std::sync::atomic::AtomicPtr<u8> =
        std::sync::atomic::AtomicPtr::new(ptr::null_mut());
    const HEADER: Layout = Layout::new::<*mut u8>();

    // Asking the system for a large alignment would make it write every page to zero it.
    let len = layout.size() + layout.align().saturating_sub(HEADER.align());
    let whole = Layout::from_size_align(HEADER.size() + len, HEADER.align());
    let whole = whole.expect("the size is that of data in memory");
    let _in_allocator = Critical::enter();
    // SAFETY: the layout is not empty, since it has the header.
    let start = unsafe { System.alloc_zeroed(whole) };
    if start.is_null() {
        handle_alloc_error(whole);
    }
    // SAFETY: the allocation has an aligned header and then `len` bytes, and nothing else refers to it.
    unsafe {
        start.cast::<*mut u8>().write(LATEST.swap(start, Relaxed));
        slice::from_raw_parts_mut(start.add(HEADER.size()).cast(), len)
    }
}

/// Cuts an aligned place for `layout` from the front of `free`, if there is room.
fn cut(free: &mut &'static mut [MaybeUninit<u8>], layout: Layout) -> Option<*mut u8> {
    let padding = free.as_ptr().addr().wrapping_neg() % layout.align();
    let place = free.split_off_mut(..padding + layout.size())?;
    Some(place[padding..].as_mut_ptr().cast())
}

fn allocate_aligned(layout: Layout) -> *mut u8 {
    cut(&mut allocate(layout), layout).expect("the allocation has room for the padding")
}

fn array_layout<T>(len: usize) -> Layout {
    Layout::array::<T>(len).expect("the size is that of data in memory")
}

/// Keeps `value` for the rest of the process.
pub fn leak<T>(value: T) -> &'static mut T {
    &mut leak_slice(std::iter::once(value))[0]
}

/// Keeps `items` for the rest of the process.
pub fn leak_slice<T>(items: impl ExactSizeIterator<Item = T>) -> &'static mut [T] {
    let room = items.len();
    if room == 0 {
        return &mut [];
    }
    let start = allocate_aligned(array_layout::<T>(room)).cast::<T>();
    let mut len = 0;
    for item in items.take(room) {
        // SAFETY: there is room for `room` items, and no more are taken.
        unsafe { start.add(len).write(item) };
        len += 1;
    }
    // SAFETY: that many items are written, and nothing else refers to them.
    unsafe { slice::from_raw_parts_mut(start, len) }
}

/// Keeps a copy of `text` for the rest of the process.
pub fn leak_text(text: &str) -> &'static str {
    str::from_utf8(leak_slice(text.bytes())).expect("a copy of a `str`")
}

/// Permanent memory for one writer. It packs small items together, on cache lines that no other
/// writer has.
#[derive(Default)]
pub struct Arena {
    /// What is left of the latest chunk.
    free: &'static mut [MaybeUninit<u8>],
    size: usize,
}

impl Arena {
    /// The bytes that the arena has taken from the system.
    pub fn size(&self) -> usize {
        self.size
    }

    /// `len` items that are all zero.
    pub fn zeroed<T: Zeroable>(&mut self, len: usize) -> &'static [T] {
        // SAFETY: the place is aligned, has room for the items and is zeroed, which makes them valid.
        unsafe { slice::from_raw_parts(self.place(array_layout::<T>(len)).cast(), len) }
    }

    /// Keeps `value` for the rest of the process.
    pub fn leak<T>(&mut self, value: T) -> &'static T {
        let place = self.place(Layout::new::<T>()).cast::<T>();
        // SAFETY: the place is aligned and has room for the value, and nothing else refers to it.
        unsafe {
            place.write(value);
            &*place
        }
    }

    /// An aligned place for `layout`, which is zeroed.
    pub(super) fn place(&mut self, layout: Layout) -> *mut u8 {
        if let Some(place) = cut(&mut self.free, layout) {
            return place;
        }
        // Chunks grow with the arena, so that the unused end of one is a small part of the whole.
        let chunk_size = (self.size / 8).clamp(1 << 10, 64 << 10);
        let is_large = layout.size() > chunk_size / 4;
        let size = if is_large { layout.size() } else { chunk_size };
        let lines = Layout::from_size_align(size, layout.align().max(CACHE_LINE));
        let lines = lines.expect("the size is that of data in memory").pad_to_align();
        self.size += lines.size();
        let start = allocate_aligned(lines);
        if is_large {
            return start;
        }
        // SAFETY: these bytes were just allocated, and nothing else refers to them.
        self.free = unsafe { slice::from_raw_parts_mut(start.cast(), lines.size()) };
        cut(&mut self.free, layout).expect("a chunk is larger than a small item")
    }
}

/// An atomic `Option<&'static T>`. Loads acquire, and stores release.
#[repr(transparent)]
pub struct AtomicRef<T: 'static>(AtomicPtr<T>, PhantomData<&'static T>);

impl<T> AtomicRef<T> {
    /// A reference to nothing.
    pub const fn new() -> AtomicRef<T> {
        AtomicRef(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    /// The target.
    #[inline(always)]
    pub fn load(&self) -> Option<&'static T> {
        // SAFETY: only null and `&'static T` are stored.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Sets the target.
    #[inline(always)]
    pub fn store(&self, target: Option<&'static T>) {
        self.0.store(Self::raw(target), Release);
    }

    /// Sets the target if it is still `expected`, and says whether it was.
    pub fn compare_and_set(&self, expected: Option<&'static T>, new: Option<&'static T>) -> bool {
        self.0.compare_exchange(Self::raw(expected), Self::raw(new), AcqRel, Acquire).is_ok()
    }

    /// Clears the target, and gives it to just one of the threads that ask.
    pub fn take(&self) -> Option<&'static T> {
        self.load().filter(|&target| self.compare_and_set(Some(target), None))
    }

    /// The target, which `make` gives if there is none. Of threads that race, the first one wins.
    pub fn get_or_init(&self, make: impl FnOnce() -> &'static T) -> &'static T {
        self.load().unwrap_or_else(|| {
            let made = make();
            self.compare_and_set(None, Some(made));
            self.load().unwrap_or(made)
        })
    }

    #[inline(always)]
    fn raw(target: Option<&'static T>) -> *mut T {
        target.map_or(ptr::null_mut(), |target| ptr::from_ref(target).cast_mut())
    }
}

impl<T> Default for AtomicRef<T> {
    fn default() -> AtomicRef<T> {
        AtomicRef::new()
    }
}

/// A `Cell` that is read and written in the order of the source, so that code can allow for a signal
/// handler between any two steps. Unlike a fence, it leaves the compiler free with all other memory.
#[repr(transparent)]
pub struct OrderedCell<T>(Cell<T>);

impl<T: Copy> OrderedCell<T> {
    /// The value.
    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: the cell belongs to one thread, and lends no reference to its value.
        unsafe { self.0.as_ptr().read_volatile() }
    }

    /// Replaces the value.
    #[inline(always)]
    pub fn set(&self, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.0.as_ptr().write_volatile(value) }
    }
}

/// A `Cell<&'static [T]>` that is empty when it is zeroed, and whose slice never gets shorter. So it
/// does no harm if a signal handler replaces the slice between the loads of its length and its start.
#[repr(C)]
pub struct SliceCell<T: 'static> {
    len: OrderedCell<usize>,
    start: OrderedCell<*const T>,
}

impl<T> SliceCell<T> {
    /// The number of items.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    /// The item at `index`, if there is one.
    #[inline(always)]
    pub fn get(&self, index: u64) -> Option<&'static T> {
        // SAFETY: the start is read after the length, and so is that of a slice which has this index.
        (index < self.len.get() as u64).then(|| unsafe { &*self.start.get().add(index as usize) })
    }

    /// All items.
    pub fn items(&self) -> &'static [T] {
        match self.len.get() {
            0 => &[],
            // SAFETY: the start is read after the length, and so is that of a slice this long.
            len => unsafe { slice::from_raw_parts(self.start.get(), len) },
        }
    }

    /// Refers to `items` from now on, which must be no fewer than the present ones.
    pub fn set(&self, items: &'static [T]) {
        assert!(items.len() >= self.len());
        self.start.set(items.as_ptr());
        self.len.set(items.len());
    }
}
