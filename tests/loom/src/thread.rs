//! Threads whose locals behave as std's do. Loom's own are all gone before the first is dropped.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr;
use std::rc::Rc;

use loom::thread::{JoinHandle, ThreadId, current};

/// A local's value, and whether it has a destructor.
type Local = (Rc<dyn Any>, bool);

std::thread_local! {
    static LOCALS: RefCell<HashMap<(ThreadId, usize), Local>> = RefCell::default();
}

macro_rules! modelled_thread_local {
    ($(static $name:ident: $type:ty = const $first:block;)+) => {$(
        static $name: $crate::thread::LocalKey<$type> = $crate::thread::LocalKey(|| $first);
    )+};
}
pub(crate) use modelled_thread_local;

pub struct LocalKey<T>(pub fn() -> T);

impl<T: 'static> LocalKey<T> {
    pub fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        let key = (current().id(), ptr::from_ref(self).addr());
        let first = || (Rc::new((self.0)()) as Rc<dyn Any>, std::mem::needs_drop::<T>());
        let value = LOCALS.with_borrow_mut(|all| all.entry(key).or_insert_with(first).0.clone());
        work(value.downcast_ref().expect("a key has one type"))
    }

    pub fn try_with<R>(&self, work: impl FnOnce(&T) -> R) -> Result<R, ()> {
        Ok(self.with(work))
    }
}

/// Runs `work` as the whole life of this thread, and then the destructors of its locals.
pub fn live<R>(work: impl FnOnce() -> R) -> R {
    let result = work();
    let take = |only_droppable: bool| {
        let is_taken = |key: &(ThreadId, usize), local: &mut Local| {
            key.0 == current().id() && (local.1 || !only_droppable)
        };
        LOCALS.with_borrow_mut(|all| Vec::from_iter(all.extract_if(is_taken)))
    };
    drop(take(true));
    drop(take(false));
    result
}

pub fn spawn<R: 'static>(work: impl FnOnce() -> R + 'static) -> JoinHandle<R> {
    loom::thread::spawn(|| live(work))
}
