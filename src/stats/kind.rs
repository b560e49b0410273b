//! The kinds of probe.

/// What a probe records. A profile lists the kinds in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Values with an automatic distribution: `vprof!`, `nvprof!` and `ntprof_begin!`.
    Value,
    /// Values counted between chosen bounds: `hprof!` and `nhprof!`.
    Histogram,
    /// Hits by key: `kprof!` and `nkprof!`.
    Key,
    /// Calls of a function: `#[vprof::calls]`.
    Calls,
    /// Calls and time of a function or scope: `#[vprof::time]` and `tprof!`.
    Time,
    /// Executions of a block: `#[vprof::blocks]`.
    Block,
    /// Pairs of values, for their correlation: `xyprof!` and `nxyprof!`.
    Pair,
    /// One type or one field, as [`census!`](crate::census) found it.
    Census,
    /// The blocks that one line of a timed function has allocated, under [`Heap`](crate::Heap). Its values
    /// are their sizes.
    Heap,
}

impl Kind {
    /// The word for this kind in csv and json.
    pub(crate) const fn word(self) -> &'static str {
        match self {
            Kind::Value => "value",
            Kind::Histogram => "histogram",
            Kind::Key => "key",
            Kind::Calls => "calls",
            Kind::Time => "time",
            Kind::Block => "block",
            Kind::Pair => "pair",
            Kind::Census => "census",
            Kind::Heap => "heap",
        }
    }
}
