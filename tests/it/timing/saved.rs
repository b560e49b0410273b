//! A profile read back from its JSON, which has every figure.

use serde_json::Value;
use vprof::{Format, Profile};

const MILLISECOND: u64 = 1_000_000;

/// The probes of one module, named without it, and all events.
pub struct Saved {
    pub json: Value,
    module: &'static str,
}

/// One node of the call tree.
#[derive(Debug)]
pub struct Path {
    /// From the root. A recursive call ends in `'`, and `(other)` is the paths that had no room.
    pub names: Vec<String>,
    pub calls: u64,
    pub self_ms: u64,
    pub allocs: u64,
}

fn whole_milliseconds(nanos: u64) -> u64 {
    assert_eq!(nanos % MILLISECOND, 0, "{nanos} ns did not come from the manual clock");
    nanos / MILLISECOND
}

fn number(value: &Value) -> u64 {
    value.as_str().map_or(value.as_u64().unwrap_or(0), |digits| digits.parse().unwrap())
}

impl Saved {
    pub fn parse(json: &str, module: &'static str) -> Saved {
        Saved { json: serde_json::from_str(json).unwrap(), module }
    }

    pub fn of(profile: &Profile, module: &'static str) -> Saved {
        Saved::parse(&profile.render(Format::Json), module)
    }

    pub fn now(module: &'static str) -> Saved {
        Saved::of(&vprof::snapshot(), module)
    }

    fn name<'a>(&self, name: &'a Value) -> &'a str {
        let name = name.as_str().unwrap();
        name.strip_prefix(self.module).and_then(|name| name.strip_prefix("::")).unwrap_or(name)
    }

    fn sites(&self, kind: &str, name: &str) -> Vec<&Value> {
        let sites = self.json["sites"].as_array().unwrap().iter();
        sites.filter(|site| site["kind"] == kind && self.name(&site["name"]) == name).collect()
    }

    /// Whether the profile has a probe of this kind and name.
    pub fn has(&self, kind: &str, name: &str) -> bool {
        !self.sites(kind, name).is_empty()
    }

    /// These members, added up over the sites of a probe.
    pub fn figures<const N: usize>(&self, kind: &str, name: &str, members: [&str; N]) -> [u64; N] {
        assert!(self.has(kind, name), "no {kind} probe is named {name}");
        let sites = self.sites(kind, name);
        members.map(|member| sites.iter().map(|site| number(&site[member])).sum())
    }

    /// These times of a timed probe, in milliseconds.
    pub fn milliseconds<const N: usize>(&self, name: &str, members: [&str; N]) -> [u64; N] {
        self.figures("time", name, members).map(whole_milliseconds)
    }

    /// Calls, self time and total time.
    pub fn flat(&self, name: &str) -> [u64; 3] {
        let [own, total] = self.milliseconds(name, ["self_ns", "total_ns"]);
        [self.figures("time", name, ["count"])[0], own, total]
    }

    /// The nodes of the call tree, each after its parent.
    pub fn paths(&self) -> Vec<Path> {
        let mut paths: Vec<Path> = Vec::new();
        let name = |site: u64| self.name(&self.json["sites"][site as usize]["name"]);
        for node in self.json["tree"].as_array().unwrap() {
            let parent = node["parent"].as_u64().map(|parent| &paths[parent as usize]);
            let mut names = parent.map(|parent| parent.names.clone()).unwrap_or_default();
            names.push(match (node["site"].as_u64(), node["recursion"].as_u64()) {
                (Some(site), _) => name(site).to_owned(),
                (_, Some(site)) => format!("{}'", name(site)),
                _ => "(other)".to_owned(),
            });
            let [calls, nanos, allocs] = ["calls", "self_ns", "allocs"].map(|of| number(&node[of]));
            paths.push(Path { names, calls, self_ms: whole_milliseconds(nanos), allocs });
        }
        paths
    }

    /// Each path with its calls and self time, sorted: `a > b: 2, 10 ms`.
    pub fn tree(&self) -> Vec<String> {
        let mut paths = self.paths();
        paths.sort_by(|a, b| a.names.cmp(&b.names));
        let line = |path: &Path| {
            format!("{}: {}, {} ms", path.names.join(" > "), path.calls, path.self_ms)
        };
        paths.iter().map(line).collect()
    }

    /// The timed frames of the last panic.
    pub fn panic_frames(&self) -> Vec<&str> {
        let frames = self.json["runs"][0]["panic_frames"].as_array();
        frames.into_iter().flatten().map(|frame| self.name(frame)).collect()
    }
}
