//! Setting up hotpath and `metrics`, and reading back what they and vprof recorded.

use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use hotpath::{Format, HotpathGuard, HotpathGuardBuilder};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde_json::Value;
use tempfile::NamedTempFile;

static PROMETHEUS: LazyLock<PrometheusHandle> =
    LazyLock::new(|| PrometheusBuilder::new().install_recorder().expect("the first recorder"));
static HOTPATH: Mutex<Option<(HotpathGuard, NamedTempFile)>> = Mutex::new(None);

/// Starts both recorders. No other thread may be running.
pub fn install() {
    // SAFETY: there is one thread. hotpath would otherwise listen on a port.
    unsafe { std::env::set_var("HOTPATH_METRICS_SERVER_OFF", "1") };
    LazyLock::force(&PROMETHEUS);
    let report = NamedTempFile::new().expect("a temporary file");
    let guard = HotpathGuardBuilder::new("main").format(Format::Json).limit(0).output_path(&report);
    *HOTPATH.lock().expect("no panic") = Some((guard.build(), report));
}

/// Folds the values that `metrics` has buffered into their summaries.
pub fn settle_metrics() {
    PROMETHEUS.run_upkeep();
}

/// The sum of the series in `metrics` whose names start and end so.
pub fn in_metrics(start: &str, end: &str) -> u64 {
    let text = PROMETHEUS.render();
    let series = text.lines().filter_map(|line| line.split_once(' '));
    let chosen = series.filter(|(name, _)| name.starts_with(start) && name.ends_with(end));
    chosen.map(|(_, count)| count.parse::<u64>().expect("a count")).sum()
}

/// Lets hotpath's own threads, which add up its hits, finish before the next peer starts.
pub fn settle_hotpath() {
    std::thread::sleep(Duration::from_millis(10));
}

/// The rows of one section of hotpath's report. The first call ends its profiling.
pub fn in_hotpath(section: &str) -> &'static [Value] {
    static REPORT: LazyLock<Value> = LazyLock::new(|| {
        let (guard, report) = HOTPATH.lock().expect("no panic").take().expect("installed");
        drop(guard);
        serde_json::from_reader(report).expect("hotpath's report")
    });
    REPORT.pointer(section).and_then(Value::as_array).expect("a section of hotpath's report")
}

/// The hits of vprof's probes that match `pattern`.
pub fn in_vprof(pattern: &str) -> u64 {
    vprof::snapshot().filter(pattern).iter().map(vprof::Entry::count).sum()
}
