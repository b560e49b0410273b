//! Prints what an attribute could disturb. It is built in each edition, with each set of attributes
//! in place of the marker, and must print and warn exactly as it does with none.

use std::cell::{Cell, RefCell};
use std::fmt::{Debug, Display};
use std::future::Future;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

pub struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        print!("{} ", self.0);
    }
}

pub struct Pair {
    left: Noisy,
    right: Noisy,
}

fn pair(left: &'static str, right: &'static str) -> Pair {
    Pair { left: Noisy(left), right: Noisy(right) }
}

/// Pending once.
struct Pause(bool);

impl Future for Pause {
    type Output = ();
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

fn poll<F: Future>(future: F, times: usize) -> Option<F::Output> {
    let mut future = pin!(future);
    for _ in 0..times {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            print!("ready ");
            return Some(output);
        }
    }
    None
}

fn run<F: Future>(future: F) -> F::Output {
    poll(future, 9).unwrap()
}

/// Shows the drops of a future that finishes, and of one that is dropped half-way.
fn drops<F: Future>(make: impl Fn() -> F) {
    poll(make(), 2);
    print!("| ");
    poll(make(), 1);
    println!();
}

fn is_send<T: Send>(value: T) -> T {
    value
}

// ATTRIBUTES
mod drop_order {
    use super::*;

    pub fn temporaries(a: Noisy, _: Noisy) -> usize {
        let _local = Noisy("local");
        Noisy("tail").0.len() + a.0.len()
    }

    pub fn arms(n: u8) -> usize {
        let extended = match n {
            0 => &Noisy("extended"),
            _ => &Noisy("other"),
        };
        let length = match Noisy("scrutinee").0.len() {
            0 => 0,
            _ => Noisy("arm").0.len(),
        } + Noisy("operand").0.len();
        if let 0 = Noisy("if-let").0.len() {
            print!("then ");
        } else {
            print!("else ");
        }
        length + extended.0.len()
    }

    pub fn captures() {
        let both = pair("left", "right");
        {
            let closure = || drop(both.left);
            print!("made ");
            closure();
        }
        print!("end ");
    }

    pub async fn plain(a: Noisy, _: Noisy, _c: Noisy, d: Noisy) -> usize {
        let _local = Noisy("local");
        let length = d.0.len() + a.0.len();
        Pause(false).await;
        Noisy("tail").0.len() + length
    }

    pub async fn whole(a: Noisy, (b, c): (Noisy, Noisy), Pair { right, left }: Pair, z: Noisy) {
        Pause(false).await;
        print!("{} ", [left.0, a.0, z.0, c.0, right.0, b.0].len());
    }

    pub async fn partial(a: Noisy, (b, _): (Noisy, Noisy), Pair { left, .. }: Pair, ref y: Noisy, z: Noisy) {
        Pause(false).await;
        print!("{} ", [a.0, z.0, left.0, y.0, b.0].len());
    }

    pub async fn removed(#[cfg_attr(all(), cfg(any()))] _handle: u8, #[cfg_attr(any(), cfg(any()))] kept: Noisy) {
        print!("{} ", kept.0.len());
    }

    pub async fn moved(mut a: Pair, b: Noisy, #[cfg(any())] gone: Noisy, #[cfg(all())] _: Noisy, #[cfg_attr(all(), allow(unused), cfg(any()))] _gone: u8) {
        a.right = Noisy("new");
        drop(a.left);
        Pause(false).await;
        let _b = b;
    }

    pub async fn borrowed_tail((cell, _): (RefCell<u8>, u8), other: RefCell<u8>) -> u8 {
        *cell.borrow() + *other.borrow()
    }

    impl Pair {
        pub async fn by_value(self, _: Noisy) {
            Pause(false).await
        }

        pub async fn boxed(mut self: Box<Self>, a: Noisy) {
            self.left = a;
            Pause(false).await
        }
    }
}

// ATTRIBUTES
mod signatures {
    #![allow(non_snake_case)]
    use super::*;

    #[track_caller]
    pub fn caller() -> u32 {
        std::panic::Location::caller().line()
    }

    pub fn position() -> (u32, u32) { (line!(), column!()) }

    pub unsafe fn read(pointer: *const u8) -> u8 {
        unsafe { *pointer }
    }

    pub extern "C" fn foreign(n: u8) -> u8 { n }

    pub fn opaque(n: u8) -> impl Fn(&str) -> &str {
        move |text| if n > 0 { &text[1..] } else { text }
    }

    pub fn never() -> ! {
        std::process::exit(0)
    }

    pub const fn constant(n: usize) -> usize {
        if n > 1 { n } else { 1 }
    }

    pub fn Inner() -> u8 {
        #![allow(unused_variables)]
        //! Inner attributes stay first.
        use std::convert::identity;
        let unused = 0;
        identity(1)
    }

    pub fn generic<const N: usize, T>() -> Sum<{ 1 + 1 }> where T: Default {
        const LOCAL: usize = if true { 1 } else { 2 };
        let array: [u8; if LOCAL > 0 { 2 } else { 3 }] = [0; match LOCAL { 1 => 2, _ => 3 }];
        let inline = const { if N > 0 { 1 } else { 2 } };
        let promoted: &'static fn() -> usize = &((|| 1) as fn() -> usize);
        Sum::<{ if true { 2 } else { 3 } }>(array.len() + inline + promoted())
    }

    #[derive(Debug)]
    pub struct Sum<const N: usize>(pub usize);

    pub fn configured(n: u8) -> u8 {
        #[cfg(all())]
        {
            if n > 0 { 1 } else { 2 }
        }
        #[cfg(any())]
        {
            3
        }
    }

    pub fn allowed(n: u8) -> u8 {
        match n {
            0 => return 1,
            _ => return 2,
        }
        #[allow(unreachable_code)]
        return 3;
    }

    pub fn statement_like(n: u8) -> u8 {
        match n {
            0 => (),
            _ => println! { "braces" },
        }
        let add = |n| match n { 0 => 1, _ => 2 } + 1;
        add(n)
    }

    pub async fn one() -> u8 { 1 }

    pub async fn empty() {}

    pub async fn question(text: &str) -> Result<Box<dyn Debug>, Box<dyn std::error::Error>> {
        #![allow(unused_variables)]
        let unused = 0;
        let n: u8 = text.parse()?;
        if n == 0 {
            return Ok(Box::new("zero"));
        }
        Ok(Box::new(n))
    }

    pub async fn arms_coerce(n: u8) -> Box<dyn Debug> {
        match n {
            0 => Box::new("zero"),
            _ => Box::new(n),
        }
    }

    pub async fn unsized_borrow<'a>(array: &'a [u8; 2], _: &str) -> &'a [u8] {
        array
    }

    pub async fn nested_opaque(n: impl Display) -> Result<impl Display, Box<dyn std::error::Error>> {
        Ok(format!("{n}").parse::<u8>()?)
    }

    pub async fn async_never() -> ! {
        panic!()
    }

    pub async fn uninhabited() -> std::convert::Infallible {
        panic!()
    }

    pub async fn unfinished() -> u8 {
        todo!()
    }

    pub async unsafe fn async_read(pointer: *const u8) -> u8 {
        unsafe { *pointer }
    }

    pub async fn send_but_not_sync(cell: Cell<u8>, value: u8, site: u8) -> u8 {
        Pause(false).await;
        cell.get() + value + site
    }

    pub trait Source {
        fn required(&self) -> u8;
        async fn fetch(&mut self, by: &u8) -> u8 {
            self.required() + by
        }
    }

    impl Source for u8 {
        fn required(&self) -> u8 { *self }
        async fn fetch(&mut self, by: &u8) -> u8 {
            *self += by;
            *self
        }
    }

    impl Source for () {
        fn required(&self) -> u8 { 7 }
    }
}

macro_rules! bail {
    ($result:expr) => { return $result };
}

// ATTRIBUTES
mod exits {
    use super::*;

    pub fn in_sight(a: Noisy, b: Noisy, early: bool) -> usize {
        let _local = Noisy("local");
        for _ in 0..Noisy("header").0.len() {
            if early && !Noisy("condition").0.is_empty() {
                drop(a);
                return Noisy("returned").0.len();
            }
        }
        Noisy("tail").0.len() + b.0.len()
    }

    pub fn hidden(a: Noisy, _: Noisy, (c, _): (Noisy, Noisy), d: Pair, way: u8) -> Option<usize> {
        let _local = Noisy("local");
        way.checked_sub(1)?;
        if way == 1 {
            drop((a, d.right));
            bail!(Some(Noisy("bailed").0.len()));
        }
        Some(Noisy("tail").0.len() + c.0.len())
    }

    impl Pair {
        pub fn consumed(self, _: Noisy) -> Option<usize> {
            self.left.0.len().checked_sub(1)?.into()
        }

        pub fn borrowed(&mut self, mut text: &str) -> Result<&mut Noisy, Box<dyn std::error::Error>> {
            text = text.trim();
            Ok(if text.parse()? { &mut self.left } else { &mut self.right })
        }
    }

    #[track_caller]
    pub fn caller(n: Option<u32>) -> Option<u32> {
        Some(n? + std::panic::Location::caller().line())
    }

    pub fn coerced(n: u8) -> Box<dyn Debug> {
        if n == 0 {
            return Box::new("zero");
        }
        match n { 1 => Box::new(1), _ => Box::new([n]) }
    }

    pub fn shadowed() -> Option<u8> {
        struct Option;
        let _ = Option;
        None
    }

    pub fn diverges(n: u8) -> u8 {
        loop { if n > 0 { return loop { break n } } else { panic!() } }
    }

    pub fn unfinished() -> u8 { todo!() }

    pub fn uninhabited() -> std::convert::Infallible { bail!(uninhabited_too()) }

    fn uninhabited_too() -> std::convert::Infallible { panic!() }

    pub fn assigned<const N: usize>(array: [u8; N], on: bool) -> u8 {
        let first;
        if on && { first = 1; true } { first } else if N > 3 { array[3] } else { 0 }
    }

    pub fn loops(cell: RefCell<Vec<u8>>) -> u8 {
        let local = cell;
        let found = 'outer: loop {
            #[cfg(any())]
            loop {}
            for &n in local.borrow().iter() {
                while let 1 = n { continue 'outer }
                break 'outer n;
            }
        };
        let pointer: fn(u8) -> u8 = |n| if n > 1 { n } else { 0 };
        let each = || for _ in local.borrow().iter() {};
        each();
        pointer(found)
    }
}

// ATTRIBUTES
mod spelling {
    macro_rules! bytes {
        ($($token:tt)*) => { [u8; stringify!($($token)*).len()] };
    }

    pub fn everywhere(v: &[u8]) -> Vec<&'static str> {
        macro_rules! local {
            ($e:expr) => { stringify!(&v[..$e].len()) };
        }
        const ITEM: &str = stringify!(a::b(&c));
        fn nested() -> &'static str { stringify!(|b| **b>1) }
        let closure = || core::stringify![x.y( -1 ), {z}];
        let arm = match v { [] => "", _ => stringify! { Vec<&'a T> } };
        if !(v.is_empty()) { vec![ITEM, nested(), closure(), arm, local!(1+1)] } else { vec![] }
    }

    pub fn assertion(v: &[u8]) {
        assert!(v.iter().any(|b| *b>9));
    }

    impl super::Pair {
        pub async fn spelled(_: bytes!(&a::b)) -> (&'static str, bytes!(&a::b)) {
            (stringify!(v.iter().map(|b| -*b)), Default::default())
        }
    }
}

macro_rules! from_fragments {
    ($vis:vis $name:ident, $ty:ty, $sum:expr, $negative:expr, $body:block, $item:item) => {
        // ATTRIBUTES
        mod fragments {
            pub const DOUBLE: $ty = $sum * 2;
            $vis fn $name() -> $ty { $sum * 2 }
            pub fn after_item() -> $ty { use std::convert::identity; identity(1) + $sum * 2 }
            pub fn nested(n: $ty) -> Vec<$ty> {
                if n > 0 { vec![$sum * 2, $negative.pow(2), -$sum] } else { Vec::new() }
            }
            pub fn block() -> $ty $body
            pub fn arm(n: $ty) -> $ty { if n > 0 $body else { match n { 0 => $body, _ => $sum } } }
            pub async fn later() -> $ty { $sum * 2 }
            pub async fn sized() -> [u8; $sum * 2] { Default::default() }
            pub fn spelled() -> &'static str { stringify!($sum*2) }
            $item
        }
    };
}

from_fragments!(pub double, i32, 1 + 2, -3i32, { 5 }, pub fn item() -> i32 { 6 });

// ATTRIBUTES
mod warnings {
    fn never_called() {}

    pub fn careless(unused: u8, mut needless: u8) -> u8 {
        let idle = (needless + 1);
        if needless > 0 {
            "1".parse::<u8>();
        }
        return 1;
        2
    }

    pub fn careless_exit(unused: String, mut needless: u8, #[expect(unused)] quiet: u8) -> Option<u8> {
        needless.checked_sub(1)?.into()
    }

    pub async fn careless_later(unused: String, mut needless: String, #[expect(unused)] quiet: u8) {
        let idle = needless.len();
    }
}

fn main() {
    use signatures::*;
    let n = Noisy;

    println!("{}", drop_order::temporaries(n("a"), n("b")));
    println!("{}", drop_order::arms(0));
    drop_order::captures();
    drops(|| drop_order::plain(n("a"), n("b"), n("c"), n("d")));
    drops(|| drop_order::whole(n("a"), (n("b"), n("c")), pair("l", "r"), n("z")));
    drops(|| drop_order::partial(n("a"), (n("b"), n("c")), pair("l", "r"), n("y"), n("z")));
    drops(|| drop_order::removed(n("a")));
    drops(|| drop_order::moved(pair("l", "r"), n("b"), n("c")));
    drops(|| pair("l", "r").by_value(n("a")));
    drops(|| Box::new(pair("l", "r")).boxed(n("a")));
    println!("{}", run(drop_order::borrowed_tail((RefCell::new(1), 0), RefCell::new(2))));

    println!("{:?}", (caller(), position(), unsafe { read(&1) }, foreign(2), opaque(1)("ab")));
    println!("{:?}", ([0; constant(2)], Inner(), generic::<1, u8>().0, configured(1), allowed(0)));
    println!("{:?}", (statement_like(1), run(one()), run(empty()), run(arms_coerce(0))));
    println!("{:?}", (run(question("0")), run(question("x")), run(unsized_borrow(&[1, 2], ""))));
    println!("{}", run(nested_opaque(4)).unwrap());
    drop((async_never(), uninhabited(), unfinished()));
    println!("{}", run(unsafe { async_read(&3) }));
    println!("{}", run(is_send(send_but_not_sync(Cell::new(1), 2, 3))));
    println!("{:?}", (run(is_send(1u8.fetch(&2))), run(().fetch(&2))));

    for way in 0..3 {
        println!("{}", exits::in_sight(n("a"), n("b"), way == 0));
        println!("{:?}", exits::hidden(n("a"), n("b"), (n("c"), n("e")), pair("l", "r"), way));
    }
    println!("{:?}", pair("l", "r").consumed(n("a")));
    println!("{:?}", pair("l", "r").borrowed("true ").map(|side| side.0));
    println!("{:?}", (exits::caller(Some(0)), exits::coerced(0), exits::shadowed(), exits::diverges(1)));
    println!("{:?}", (exits::assigned([1], false), exits::loops(RefCell::new(vec![2]))));
    let _ = (exits::unfinished, exits::uninhabited);

    use fragments::*;
    println!("{:?}", (DOUBLE, double(), after_item(), nested(1), block(), arm(0), run(later()), item()));

    println!("{:?}", (run(sized()), spelled()));

    println!("{:?}", (spelling::everywhere(&[1]), run(Pair::spelled(Default::default()))));
    let failure = std::panic::catch_unwind(|| spelling::assertion(&[1])).unwrap_err();
    println!("{}", failure.downcast_ref::<&str>().unwrap());

    warnings::careless(0, 0);
    warnings::careless_exit(String::new(), 0, 0);
    run(warnings::careless_later(String::new(), String::new(), 0));
    never()
}
