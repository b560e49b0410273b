//! Call counts by module, as Erlang's `cprof:analyse` gives them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Profile;
use super::entry::Entry;
use super::model::Naming;
use crate::stats::kind::Kind;
use crate::stats::sorting::SharedSort;

/// The calls of a profile by module. See [`Profile::analyse`].
#[derive(Clone, Debug)]
pub struct Analysis<'a> {
    total: u64,
    modules: Vec<ModuleCalls<'a>>,
}

/// The calls of one module's functions.
#[derive(Clone, Debug)]
pub struct ModuleCalls<'a> {
    name: &'a str,
    count: u64,
    functions: Vec<&'a Entry>,
}

impl Profile {
    /// The calls of counted and timed functions, by module.
    ///
    /// Functions with fewer than `limit` calls leave the lists and stay in the totals, so a limit
    /// of 0 also lists those never called. A module with fewer than `limit` calls is left out too.
    ///
    /// ```
    /// # let profile = vprof::snapshot();
    /// let analysis = profile.analyse(1);
    /// println!("{} calls", analysis.total());
    /// for module in analysis.modules() {
    ///     println!("{} {}", module.name(), module.count());
    ///     for function in module.functions() {
    ///         println!("  {} {}", function.name(), function.count());
    ///     }
    /// }
    /// ```
    pub fn analyse(&self, limit: u64) -> Analysis<'_> {
        let functions = self.iter().filter(|entry| entry.0.naming == Naming::Code);
        let mut by_module: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
        for function in functions.filter(|entry| matches!(entry.kind(), Kind::Calls | Kind::Time)) {
            by_module.entry(&function.0.first_site().module).or_default().push(function);
        }
        let mut total: u64 = 0;
        let mut modules: Vec<ModuleCalls<'_>> = Vec::new();
        for (name, mut functions) in by_module {
            // A function with both attributes has two probes, and its calls count once.
            functions.shared_sort_by_key(|function| (function.name(), function.0.position()));
            functions.dedup_by(|a, b| a.0.is_twin(&b.0));
            let count =
                functions.iter().map(|function| function.count()).fold(0, u64::saturating_add);
            total = total.saturating_add(count);
            functions.retain(|function| function.count() >= limit);
            functions.shared_sort_by_key(|function| Reverse(function.count()));
            if count >= limit {
                modules.push(ModuleCalls { name, count, functions });
            }
        }
        modules.shared_sort_by_key(|module| Reverse(module.count));
        Analysis { total, modules }
    }
}

impl<'a> Analysis<'a> {
    /// The calls of all functions, listed or not.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The modules, by falling count.
    pub fn modules(&self) -> &[ModuleCalls<'a>] {
        &self.modules
    }
}

impl<'a> ModuleCalls<'a> {
    /// The module's path.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The calls of all the module's functions, listed or not.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The functions that reach the limit, by falling count.
    pub fn functions(&self) -> &[&'a Entry] {
        &self.functions
    }
}
