//! Running a test in a process of its own, and reading its report.

use std::env;
use std::path::Path;
use std::process::{Command, Output};

const CHILD: &str = "VPROF_TEST_CHILD";

/// Takes every variable that the profiler reads out of a child's environment.
pub fn scrub(command: &mut Command) -> &mut Command {
    for name in [
        "VPROF_FORMAT",
        "VPROF_OUT",
        "VPROF_FILTER",
        "VPROF_SIGNALS",
        "VPROF_SIGNALS_DELAY",
        "VPROF_EVERY",
        "NO_COLOR",
    ] {
        command.env_remove(name);
    }
    command
}

/// A scrubbed command for a program that was built for the target. Under an emulator,
/// `VPROF_TEST_RUNNER` names that emulator.
pub fn program(path: &Path) -> Command {
    let runner = env::var_os("VPROF_TEST_RUNNER");
    let mut command = Command::new(runner.as_deref().unwrap_or(path.as_os_str()));
    scrub(&mut command).args(runner.map(|_| path));
    command
}

/// Runs the calling test again in a child with these variables. The child runs `body` and gets
/// `None`. The parent gets the child's output, once it has passed.
pub fn in_child(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Output> {
    if env::var_os(CHILD).is_some() {
        body();
        return None;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = program(&env::current_exe().unwrap());
    command.args(["--exact", &test, "--nocapture"]).env(CHILD, "1");
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(
        output.status.success() && stdout.contains("1 passed"),
        "{}\n{stdout}\n{stderr}",
        output.status
    );
    Some(output)
}

/// Runs `body` alone in a child process, where no other test's hits or control functions can reach it.
pub fn isolated(body: impl FnOnce()) {
    in_child(&[("VPROF_FORMAT", "none")], body);
}

/// The csv's cell in `column` of the first row of the probe `name`.
pub fn cell(profile: &vprof::Profile, name: &str, column: &str) -> String {
    let text = profile.render(vprof::Format::Csv);
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let at = reader.headers().unwrap().iter().position(|head| head == column).unwrap();
    reader.records().flatten().find(|row| &row[1] == name).unwrap()[at].to_owned()
}

// The test binary's own report would bury the results. Its constructors run before those of vprof.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    #[allow(unsafe_code)]
    fn leave_out_own_report() {
        if env::var_os(CHILD).is_none() {
            // SAFETY: there is no other thread yet.
            unsafe { env::set_var("VPROF_FORMAT", "none") };
        }
    }
}

/// A thread that lives until the result is dropped. That has it do some work, and waits for it.
pub fn worker() -> impl Fn(Box<dyn FnOnce() + Send>) {
    let (jobs, inbox) = std::sync::mpsc::channel::<Box<dyn FnOnce() + Send>>();
    let (outbox, done) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for job in inbox {
            job();
            outbox.send(()).unwrap();
        }
    });
    move |job| {
        jobs.send(job).unwrap();
        done.recv().unwrap();
    }
}
