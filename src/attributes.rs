//! The attributes, with their documentation. `docs/attributes.md` has the details and the limits.

/// Counts the calls of a function, or of each function in an `impl`, a trait or an inline module.
///
/// It reads no clock. A function that is never called is listed with a count of 0.
///
/// ```
/// #[vprof::calls]
/// mod lexer {
///     pub fn words(text: &str) -> usize {
///         text.split(is_gap).count()
///     }
///
///     fn is_gap(letter: char) -> bool {
///         letter == ' '
///     }
///
///     #[vprof::calls(skip)]
///     pub fn version() -> u32 {
///         1
///     }
/// }
///
/// assert_eq!(lexer::words("let x"), 2); // words: 1 call, is_gap: 5
/// ```
///
/// | Option | Effect |
/// |---|---|
/// | `skip` | Leaves this item out of its group's `calls`. |
/// | `created` | Also counts the futures of an `async fn` that were created, by making it a `fn` that returns `impl Future`. Without it the counts are of futures started and finished. |
/// | `crate = path` | Names vprof where it is not `::vprof`. |
///
/// A group passes over each `const fn`. On a `const fn` alone, the attribute is an error.
pub use vprof_macros::calls;

/// Times a function, or each function in an `impl`, a trait or an inline module.
///
/// The report gives calls, self and total time and the call tree, and each function's allocations
/// if `Alloc` is the global allocator. A call ends however it is left, by a panic too.
///
/// ```
/// struct Index(Vec<u32>);
///
/// #[vprof::time]
/// impl Index {
///     fn build(mut keys: Vec<u32>) -> Self {
///         keys.sort();
///         Self(keys)
///     }
///
///     async fn find(&self, key: u32) -> Option<usize> {
///         self.0.binary_search(&key).ok()
///     }
/// }
///
/// Index::build(vec![3, 1, 2]);
/// ```
///
/// The time of an `async fn` is that spent in `poll`, and the time between polls is shown apart.
///
/// It takes the options of [`calls`](macro@calls): `skip`, `created` and `crate = path`. With the
/// option `quantiles` it also puts a [`timer!`](crate::timer) under the function's name, which gives
/// p50, p90 and p99 of each call's wall time.
pub use vprof_macros::time;

/// Counts each block of a function, or of each function in an `impl`, a trait or an inline module.
///
/// ```
/// #[vprof::blocks]
/// fn steps(mut n: u64) -> u32 {
///     let mut steps = 0; // the entry
///     while n > 1 {
///         steps += 1; // a loop's body
///         n = match n % 2 {
///             0 => n / 2,     // an arm
///             _ => 3 * n + 1, // an arm
///         };
///     }
///     steps // what follows a loop or a branch
/// }
///
/// assert_eq!(steps(6), 8);
/// ```
///
/// The bodies of closures and `async` blocks are counted too. Code that the compiler evaluates,
/// nested items and the arguments of macros are left alone.
///
/// It takes two options of [`calls`](macro@calls): `skip` and `crate = path`.
pub use vprof_macros::blocks;

/// Records every argument, result, loop and condition of a function, or of each function in an
/// `impl`, a trait or an inline module.
///
/// ```
/// #[vprof::values]
/// fn find(items: &[u32], wanted: u32) -> Option<usize> {
///     for (at, &item) in items.iter().enumerate() {
///         if item == wanted {
///             return Some(at);
///         }
///     }
///     None
/// }
///
/// assert_eq!(find(&[4, 7, 9], 7), Some(1));
/// ```
///
/// | Row | Records |
/// |---|---|
/// | `find(items.len())` | The length of a slice, `str`, `String` or collection of `std` |
/// | `find(wanted)` | An argument that is a [`Value`](crate::Value), or whether one is `Some` or `Ok` |
/// | `find -> result` | The result, by the same rules |
/// | `find loop` | The iterations of each run of the loop |
/// | `find if item == wanted` | How often the condition holds |
///
/// Values of other types are passed over.
///
/// It takes two options of [`calls`](macro@calls): `skip` and `crate = path`.
pub use vprof_macros::values;

/// Lets [`census!`](crate::census) see into a struct or an enum.
///
/// A field whose type lacks [`Census`](trait@crate::Census) is no error: the report names the type as
/// opaque. So does it name a union and a packed struct. Type parameters get the trait as a bound.
/// Where an argument lacks it, a census still sees all but the values of the parameters.
///
/// ```
/// #[derive(vprof::Census)]
/// enum Token<T> {
///     Word(String),
///     Group { tokens: Vec<Token<T>>, extra: T },
///     Secret(#[census(skip)] String),
/// }
/// ```
///
/// | Option of `#[census(..)]` | Effect |
/// |---|---|
/// | `skip` | Leaves out a field, or all the fields of a variant. The variant is still counted. |
/// | `crate = path` | On the type: names vprof where it is not `::vprof`. |
pub use vprof_macros::Census;
