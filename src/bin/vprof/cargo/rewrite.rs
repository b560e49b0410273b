//! The rewriter: it turns the options into a plan of edits for each crate that they touch.
//!
//! It only adds the attributes and macros that a user could have written, and always within a line.
//! A probed crate knows vprof as `__vprof`, a name that nothing of the user's will have.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::fs;

use super::crates::{self, Crate};
use super::outline::{Function, Inclusion, SourceFile, tokens};
use super::plan::{self, Allocator, Edit, EditedFile, PlacedProbe, Plan};
use super::probe_file::{self, Probe};
use super::selection::{self, Attribute, Selection};
use super::{census, path_readers, statements};
use crate::workspace::{Package, Target, Workspace};

/// rustc's own `recursion_limit`, and the factor by which it is raised. Each attribute on an
/// `async fn` nests its future about twice as deep.
const USUAL_LIMIT: usize = 128;
const LIMIT_FACTOR: usize = 8;

/// rustc inlines a small function across modules by itself, but not once it holds a probe.
const INLINE: &str = " #[cfg_attr(vprof_optimised, inline)] ";

const MARK_LINES: &str = " #[::__vprof_macros::__lines(__inherited, crate = ::__vprof)] ";

/// What the options ask for.
pub struct Request<'a> {
    pub selection: Selection,
    pub probes: Vec<Probe<'a>>,
    /// The ids of the packages whose types a census may come to.
    pub in_census: HashSet<&'a str>,
    pub allocator: Option<Allocator>,
}

impl Request<'_> {
    /// Reads the members of the workspace, and the dependencies that an option names.
    pub fn crates<'w>(&self, workspace: &'w Workspace) -> Vec<Crate<'w>> {
        read_crates(workspace, |package, target| {
            workspace.is_member(package)
                || self.selection.names(package, target)
                || self.probes.iter().any(|probe| probe.is_in(package))
                || self.in_census.contains(&*package.id)
                || (self.names_variants() && package.source.is_none())
        })
    }

    /// Whether a probe calls `variant`, perhaps on an enum without `Debug`.
    fn names_variants(&self) -> bool {
        self.probes.iter().any(|probe| probe.option.calls_variant())
    }

    /// The plan for each crate that must change, under the name of the crate's variable.
    pub fn plans(
        &self,
        workspace: &Workspace,
        crates: &[Crate],
    ) -> Result<Vec<(String, Plan)>, String> {
        let files = || crates.iter().flat_map(|krate| &krate.outline.files);
        if let Some(probe) = self.probes.iter().find(|p| !files().any(|file| p.is_at(&file.path))) {
            let problem = "that file is part of no crate that can be probed; build scripts and \
                           proc macros cannot";
            return Err(probe_file::refusal(probe.option, problem));
        }
        let has_allocator = |krate: &&Crate| {
            krate.is_member && krate.outline.files.iter().any(|file| !file.allocators.is_empty())
        };
        let allocators = crates.iter().filter(has_allocator).map(|krate| krate.target.crate_name());
        let allocators = self.allocator.map(|ours| (ours, Vec::from_iter(allocators)));

        // A future is as deep in the crate that awaits it, though that crate may have no probe.
        let probed_async = selection::functions(crates).filter(|&(krate, function)| {
            function.is_async && !self.attributes(krate, function).is_empty()
        });
        let deepened = probed_async.map(|(krate, _)| krate.package.id.as_str()).collect();
        let deepened = workspace.with_dependents(deepened);
        let known = HashSet::<&str>::from_iter(crates.iter().map(|krate| &*krate.package.id));
        let awaiting = read_crates(workspace, |package, _| {
            deepened.contains(&*package.id) && !known.contains(&*package.id)
        });

        let mut plans = stand_ins_for_vprof(workspace);
        for krate in crates.iter().chain(&awaiting) {
            let allocators = allocators.clone().filter(|_| krate.is_member);
            let plan = self.plan(krate, allocators, deepened.contains(&*krate.package.id))?;
            plans.extend(plan.map(|plan| (crates::variable(krate.target), plan)));
        }
        Ok(plans)
    }

    /// The attributes that `function` gets from us.
    fn attributes(&self, krate: &Crate, function: &Function) -> Vec<Attribute> {
        let mut attributes = self.selection.attributes(krate, function);
        attributes.retain(|attribute| !function.by_hand.iter().any(|own| own == attribute.name()));
        attributes
    }

    /// The plan for `krate`, unless it can stay as it is.
    fn plan(
        &self,
        krate: &Crate,
        allocators: Option<(Allocator, Vec<String>)>,
        is_deepened: bool,
    ) -> Result<Option<Plan>, String> {
        let files = &krate.outline.files;
        let mut plan = Plan { allocators, ..Plan::default() };
        let mut edits = match self.in_census.contains(&*krate.package.id) {
            true => census::derives(krate),
            false => vec![Vec::new(); files.len()],
        };
        plan.derives_census = edits.iter().any(|edits| !edits.is_empty());

        // A set, because a file can be more than one module.
        let (mut attributes, mut inlined, mut marked) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for function in &krate.outline.functions {
            let Ok(at) = function.attribute_at else { continue };
            let own = self.attributes(krate, function);
            inlined.extend(
                (function.is_small_method && !own.is_empty()).then_some((function.file, at)),
            );
            // `blocks` and `values` would take the marks for the user's code.
            let has = |names: &[&str]| {
                let mut all =
                    own.iter().map(|it| it.name()).chain(function.by_hand.iter().map(|it| &**it));
                all.any(|name| names.contains(&name))
            };
            let has_lines = self.allocator == Some(Allocator::Heap)
                && has(&["time"])
                && !has(&["blocks", "values"]);
            marked.extend(has_lines.then_some((function.file, at)));
            attributes.extend(own.into_iter().map(|attribute| (function.file, at, attribute)));
        }
        for (file, at) in inlined {
            edits[file].push(Edit::insert(at, INLINE));
        }
        for (file, at, attribute) in attributes {
            edits[file].push(Edit::insert(at, attribute_text(attribute)));
        }
        for (file, at) in marked {
            edits[file].push(Edit::insert(at, MARK_LINES));
        }
        for (file, edits) in files.iter().zip(&mut edits) {
            for Probe { option, .. } in self.probes.iter().filter(|probe| probe.is_at(&file.path)) {
                let (typed, statement) = (option.typed.clone(), option.statement());
                let placed = statements::insert_before(&file.text, option.line, &statement);
                edits.extend(placed.map_err(|problem| probe_file::refusal(option, &problem))?);
                plan.probes.push(PlacedProbe { typed, statement });
            }
            if self.names_variants() {
                let enums = BTreeSet::from_iter(&file.enums_without_debug).into_iter();
                edits.extend(
                    enums.map(|&at| Edit::insert(at, " #[derive(::__vprof_macros::__Variant)] ")),
                );
            }
            if let Some((ours, _)) = plan.allocators {
                let text = || format!("::__vprof_macros::__wrap_allocator({ours:?})");
                edits.extend(
                    file.allocators.iter().map(|at| Edit { bytes: at.clone(), text: text() }),
                );
            }
        }

        let is_touched = edits.iter().any(|edits| !edits.is_empty());
        if files.is_empty() || !(is_touched || is_deepened || plan.allocators.is_some()) {
            return Ok(None);
        }
        plan.is_only_for_programs = !is_touched && !is_deepened;
        plan.kept_folder = krate.path_reader.as_ref().map(|_| krate.package.folder().to_owned());
        for (file, edits) in files.iter().zip(&mut edits) {
            edits.extend(including_originals(krate, file));
        }
        // These come first, since an inner attribute must precede an outer one at the same place.
        edits[0].splice(0..0, raised_limit(&files[0]));
        // Edition 2015 looks for these names at the crate's root.
        let names = "\nextern crate __vprof; extern crate __vprof_macros; ::__vprof::__vprof_probed_crate! {}\n";
        edits[0].push(Edit::insert(files[0].text.len(), names));

        let folders = files.iter().filter_map(|file| Some(file.path.parent()?.to_owned()));
        plan.folders = BTreeSet::from_iter(folders).into_iter().collect();
        for (file, mut edits) in files.iter().zip(edits).filter(|(_, edits)| !edits.is_empty()) {
            edits.sort_by_key(|edit| edit.bytes.start);
            let (path, digest) = (file.path.clone(), plan::digest(&file.text));
            plan.files.push(EditedFile { path, digest, edits });
        }
        Ok(Some(plan))
    }
}

fn read_crates<'w>(
    workspace: &'w Workspace,
    is_wanted: impl Fn(&Package, &Target) -> bool,
) -> Vec<Crate<'w>> {
    let readers = LazyCell::new(|| path_readers::callers(workspace));
    workspace
        .targets()
        .filter(|(package, target)| crates::can_be_probed(workspace, package, target))
        .filter(|(package, target)| is_wanted(package, target))
        .map(|(package, target)| {
            Crate::read(workspace, package, target, readers.get(&*package.id).cloned())
        })
        .collect()
}

/// The edits that make `file` include the originals of the crate's files, and not their copies.
fn including_originals(krate: &Crate, file: &SourceFile) -> Vec<Edit> {
    let folder = format!("{:?}", file.path.with_file_name("").display().to_string());
    let may_be_source = |it: &&Inclusion| {
        it.path.as_ref().is_none_or(|path| krate.file_at(&file.path.with_file_name(path)).is_some())
    };
    // A file that is several modules has been read once for each.
    let arguments = file
        .data
        .inclusions
        .iter()
        .filter(may_be_source)
        .map(|it| (it.argument.start, it.argument.end));
    let edits = BTreeSet::from_iter(arguments).into_iter().flat_map(|(start, end)| {
        let call = format!("::__vprof::__private::concat!({folder}, ");
        [Edit::insert(start, call), Edit::insert(end, ")")]
    });
    edits.collect()
}

/// It is marked as a group's attribute is, so that one of the user's own takes its place.
fn attribute_text(attribute: Attribute) -> String {
    let sampled = if attribute == Attribute::Time { "__sampled, " } else { "" };
    format!(" #[::__vprof::{}(__inherited, {sampled}crate = ::__vprof)] ", attribute.name())
}

fn raised_limit(root: &SourceFile) -> Vec<Edit> {
    let raised =
        |limit: usize| format!("\"{}\"", limit.max(USUAL_LIMIT).saturating_mul(LIMIT_FACTOR));
    let own = root.recursion_limits.iter();
    let own = own.map(|(bytes, limit)| Edit { bytes: bytes.clone(), text: raised(*limit) });
    let edits = Vec::from_iter(own);
    if !edits.is_empty() {
        return edits;
    }
    let attribute = format!("#![recursion_limit = {}] ", raised(USUAL_LIMIT));
    vec![Edit::insert(tokens::preamble(&root.text), attribute)]
}

/// Turns each vprof that the build has of its own into another name for ours. So the probes in the
/// source record into the same profile, whether or not their vprof has the feature `enabled`.
fn stand_ins_for_vprof(workspace: &Workspace) -> Vec<(String, Plan)> {
    let stand_in = |(_, target): (_, &Target)| {
        let original = fs::read_to_string(&target.root).ok()?;
        let text = "#![no_std]\npub use __vprof::*;\n__vprof_probed_crate! {}\n".to_owned();
        let edits = vec![Edit { bytes: 0..original.len(), text }];
        let file = EditedFile { path: target.root.clone(), digest: plan::digest(&original), edits };
        let folders = vec![target.root.parent()?.to_owned()];
        Some((crates::variable(target), Plan { files: vec![file], folders, ..Plan::default() }))
    };
    let copies = workspace.targets().filter(|(package, target)| crates::is_vprof(package, target));
    copies.filter_map(stand_in).collect()
}
