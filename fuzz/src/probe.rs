//! Reads any text as the value of `cargo vprof --probe`, and checks the statement that it becomes.

#![no_main]
#![allow(dead_code, reason = "the command's module has more than is used here")]

#[path = "../../src/bin/vprof/cargo/probe_option.rs"]
mod probe_option;

use proc_macro2::{TokenStream, TokenTree};

libfuzzer_sys::fuzz_target!(|typed: &str| {
    if let Ok(probe) = probe_option::parse(typed) {
        let statement = probe.statement();
        assert!(probe.line > 0 && !probe.file.is_empty());
        let shown = probe.typed.strip_prefix("--probe '").and_then(|rest| rest.strip_suffix('\''));
        assert_eq!(probe_option::parse(shown.unwrap()).unwrap().statement(), statement);

        // The statement goes in front of the user's own, which it must neither move nor swallow.
        assert!(!statement.contains(['\r', '\n']));
        let line: TokenStream = format!("{statement} users_own").parse().unwrap();
        let last = line.into_iter().last();
        assert!(matches!(last, Some(TokenTree::Ident(name)) if name == "users_own"));
    }
    // proc-macro2 would otherwise keep the text of every input.
    proc_macro2::extra::invalidate_current_thread_spans();
});
