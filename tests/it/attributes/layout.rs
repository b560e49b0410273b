//! How much a future grows under the attributes.

const LARGE: usize = 4096;
type Large = [u8; LARGE];

/// The most that one attribute adds. docs/attributes.md states it.
const GROWTH: usize = 40;

macro_rules! subjects {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        mod $name {
            use super::Large;
            use std::future::ready;
            use std::hint::black_box;

            pub struct Wrapper(pub Large);

            pub async fn small() {}

            pub async fn local() {
                let buffer: Large = [0; super::LARGE];
                ready(()).await;
                black_box(&buffer);
            }

            pub async fn argument(buffer: Large, mut other: Large) {
                ready(()).await;
                black_box((&buffer, &mut other));
            }

            pub async fn pattern(Wrapper(buffer): Wrapper) {
                ready(()).await;
                black_box(&buffer);
            }

            impl Wrapper {
                pub async fn method(self) {
                    ready(()).await;
                    black_box(&self);
                }
            }

            pub async fn used_up(buffer: Large) {
                let first = buffer[0];
                ready(()).await;
                black_box(first);
            }

            /// The sizes of the futures that keep their data, and of the one that does not.
            pub fn sizes() -> ([usize; 5], usize) {
                let large = [0; super::LARGE];
                let keeping = [
                    size_of_val(&small()),
                    size_of_val(&local()),
                    size_of_val(&argument(large, large)),
                    size_of_val(&pattern(Wrapper(large))),
                    size_of_val(&Wrapper(large).method()),
                ];
                (keeping, size_of_val(&used_up(large)))
            }
        }
    };
}

subjects!(plain);
subjects!(
    #[vprof::time]
    timed
);
subjects!(
    #[vprof::calls]
    #[vprof::time]
    #[vprof::blocks]
    stacked
);
subjects!(
    #[vprof::time(created)]
    created
);

#[test]
fn a_future_grows_by_a_few_words_for_each_attribute() {
    let (plain, _) = plain::sizes();
    for ((sizes, _), wrappers) in [(timed::sizes(), 1), (stacked::sizes(), 2)] {
        for (size, plain) in sizes.into_iter().zip(plain) {
            assert!(size <= plain + wrappers * GROWTH, "{sizes:?}: {size} was {plain}");
        }
    }
}

#[test]
fn an_argument_used_up_before_the_first_wait_is_stored_once_more_unless_created() {
    let (_, plain) = plain::sizes();
    assert!(stacked::sizes().1 <= plain + LARGE + 2 * GROWTH);
    assert!(created::sizes().1 <= plain + GROWTH);
}
