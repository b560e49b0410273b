//! The value of `--probe`, which is `FILE:LINE WHAT`, and the statement that it stands for.
//!
//! `WHAT` is only split into tokens here. Whether it is sound Rust is left to rustc, whose reasons
//! are better. This file uses nothing else of the command, so that a fuzz target can include it.

use proc_macro2::Delimiter::Parenthesis;
use proc_macro2::{TokenStream, TokenTree};

/// The macros that can be a whole `WHAT`.
const MACROS: [&str; 13] = [
    "census",
    "vprof",
    "nvprof",
    "hprof",
    "nhprof",
    "kprof",
    "nkprof",
    "xyprof",
    "nxyprof",
    "tprof",
    "timer",
    "ntprof_begin",
    "ntprof_end",
];
/// The functions of vprof that `WHAT` can call without a path.
const FUNCTIONS: [&str; 2] = ["variant", "thread"];
/// The bytes in the longest option.
const LENGTH_LIMIT: usize = 4096;

const FORM: &str =
    "expected FILE:LINE and what to record there, such as 'src/vm.rs:88 stack.len()'";

/// One `--probe`.
#[derive(Clone, Debug)]
pub struct ProbeOption {
    /// The option's name and its value on one line, for messages.
    pub typed: String,
    pub file: String,
    pub line: usize,
    what: What,
    /// `what` with a macro in the place of each `variant`, for a type without `Debug`.
    compiled: What,
    /// Those of [`FUNCTIONS`] that it calls.
    functions: Vec<&'static str>,
}

#[derive(Clone, Debug)]
enum What {
    Expression(String),
    /// The macro's name, and the text that follows the name.
    Macro(&'static str, String),
}

/// Reads the value of one `--probe`.
pub fn parse(typed: &str) -> Result<ProbeOption, String> {
    if typed.len() > LENGTH_LIMIT {
        return Err(format!("it is longer than {LENGTH_LIMIT} bytes"));
    }
    // The probe must fit on the line of its statement, so that no other line moves.
    let typed = typed.trim().replace(['\r', '\n'], " ");
    let (file, line, what) = split(&typed).ok_or(FORM)?;
    let line = line.parse().ok().filter(|&line| line > 0);
    let line = line.ok_or("there is no such line; the first line of a file is 1")?;
    let what = what.trim_end_matches(|letter: char| letter == ';' || letter.is_whitespace());
    if file.is_empty() || what.is_empty() {
        return Err(FORM.to_owned());
    }
    // The first try fails on a `//` comment, which would swallow the rest of the line.
    let tokens = format!("({what})").parse::<TokenStream>().and_then(|_| what.parse());
    let tokens = tokens.map_err(|_| {
        format!("`{what}` has an unmatched bracket or quote, a comment or a stray character")
    })?;
    let (mut what, mut compiled, mut functions) = (what.to_owned(), what.to_owned(), Vec::new());
    for (function, arguments) in calls(tokens).into_iter().rev() {
        functions.push(function);
        // `variant` takes a reference, and a probe has no reason to tell a value from one.
        if function == "variant" && !what[arguments..].trim_start().starts_with('&') {
            what.insert(arguments, '&');
            compiled.insert(arguments, '&');
        }
        if function == "variant" {
            compiled.insert(arguments - 1, '!');
        }
    }
    functions.sort_unstable();
    functions.dedup();
    let (file, what, compiled) = (file.to_owned(), classify(&what)?, classify(&compiled)?);
    Ok(ProbeOption { typed: format!("--probe '{typed}'"), file, line, what, compiled, functions })
}

/// Reads the value of one `--census`, whose `WHAT` is the argument of a `census!`.
pub fn parse_census(typed: &str) -> Result<ProbeOption, String> {
    const FORM: &str = "expected FILE:LINE and a value there, such as 'src/main.rs:40 document'";
    if split(typed.trim()).is_none_or(|(file, _, what)| file.is_empty() || what.is_empty()) {
        return Err(FORM.to_owned());
    }
    let mut option = parse(typed)?;
    option.typed = option.typed.replacen("--probe", "--census", 1);
    if let What::Expression(value) = &option.what {
        option.what = What::Macro("census", format!("!({value})"));
        option.compiled = option.what.clone();
    }
    if option.is_census() { Ok(option) } else { Err("a probe macro needs --probe".to_owned()) }
}

/// Splits at the first `:LINE` that ends a word. A column may follow, as in rustc's messages.
fn split(typed: &str) -> Option<(&str, &str, &str)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    typed.match_indices(':').find_map(|(colon, _)| {
        let after = typed[colon + 1..].trim_start();
        let (place, what) = after.split_once(char::is_whitespace).unwrap_or((after, ""));
        let place = place.trim_end_matches(':');
        let (line, column) = place.split_once(':').unwrap_or((place, "1"));
        (is_number(line) && is_number(column)).then(|| (typed[..colon].trim(), line, what.trim()))
    })
}

fn classify(what: &str) -> Result<What, String> {
    let call = what.strip_prefix("::").unwrap_or(what);
    let call = call.strip_prefix("vprof::").unwrap_or(call);
    let Some((name, arguments)) = call.split_once('!') else {
        return Ok(What::Expression(what.to_owned()));
    };
    match MACROS.into_iter().find(|&known| known == name.trim_end()) {
        Some(name) => Ok(What::Macro(name, format!("!{arguments}"))),
        None if name.trim_end() == "counter" => {
            Err("`counter!` needs further lines that add to it, so it must be written in the \
                 source; --values counts the iterations of loops"
                .to_owned())
        }
        None => Ok(What::Expression(what.to_owned())),
    }
}

/// Each call of one of [`FUNCTIONS`], in the order of the text, with the byte at which its arguments
/// start. Only these are imported, since an import would hide a local variable called `thread`.
fn calls(tokens: TokenStream) -> Vec<(&'static str, usize)> {
    let (mut calls, mut waiting) = (Vec::new(), vec![tokens]);
    while let Some(tokens) = waiting.pop() {
        let tokens = Vec::from_iter(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            waiting.push(group.stream());
            match &tokens[..at] {
                [.., TokenTree::Punct(before), _] if matches!(before.as_char(), '.' | ':') => {}
                [.., TokenTree::Ident(name)] if group.delimiter() == Parenthesis => {
                    let function = FUNCTIONS.into_iter().find(|function| name == function);
                    calls.extend(function.zip(Some(group.span_open().byte_range().end)));
                }
                _ => {}
            }
        }
    }
    calls.sort_unstable_by_key(|&(_, arguments)| arguments);
    calls
}

impl ProbeOption {
    pub fn is_census(&self) -> bool {
        matches!(self.what, What::Macro("census", _))
    }

    pub fn calls_variant(&self) -> bool {
        self.functions.contains(&"variant")
    }

    /// The probe as one statement on one line, for a crate that knows vprof as `__vprof`.
    pub fn statement(&self) -> String {
        let import = |&name: &&str| {
            if name == "variant" {
                ", __vprof_variant as variant".to_owned()
            } else {
                format!(", {name}")
            }
        };
        let functions: String = self.functions.iter().map(import).collect();
        let imports = format!("use ::__vprof::{{self as vprof{functions}}};");
        match (&self.what, &self.compiled) {
            (What::Expression(name) | What::Macro(_, name), What::Expression(text)) => format!(
                "let _ = {{ {imports} ::__vprof::__vprof_value!(Expression({name:?}), &({text}),); }};"
            ),
            // The text of the key is the probe's name.
            (What::Macro("kprof", typed), What::Macro(_, rest)) if typed != rest => {
                let [typed, rest] = [typed, rest].map(|call| call[1..].trim());
                format!(
                    "let _ = {{ {imports} ::__vprof::__vprof_key_as_typed! {{ {typed} {rest} }}; }};"
                )
            }
            // These two last until the end of the block in which they stand.
            (_, What::Macro("tprof", rest)) => format!("::__vprof::tprof{rest};"),
            (_, What::Macro("timer", rest)) => {
                format!("let __vprof_timer = {{ {imports} ::__vprof::timer{rest} }};")
            }
            (_, What::Macro(name, rest)) => {
                format!("let _ = {{ {imports} ::__vprof::{name}{rest}; }};")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_place_is_found_as_people_type_and_paste_it() {
        for (typed, file) in [
            ("src/vm.rs:88 a[..n]", "src/vm.rs"),
            ("  src/vm.rs:88:13: a[..n];\r\n", "src/vm.rs"),
            ("src/vm.rs : 88\ta[..n]", "src/vm.rs"),
            (r"C:\my code\vm.rs:88 a[..n]", r"C:\my code\vm.rs"),
        ] {
            let probe = parse(typed).unwrap();
            assert_eq!((&*probe.file, probe.line), (file, 88), "{typed}");
            assert!(probe.statement().contains(r#"(Expression("a[..n]"), &(a[..n]),)"#), "{typed}");
        }
    }

    #[test]
    fn only_a_function_that_is_called_without_a_path_is_imported() {
        for (what, functions) in [
            ("kprof!((variant(op), thread()), variant(b))", &["thread", "variant"][..]),
            ("vprof::kprof!(thread, op.variant())", &[]),
            ("thread[0] != other::thread()", &[]),
        ] {
            assert_eq!(parse(&format!("a.rs:1 {what}")).unwrap().functions, functions, "{what}");
        }
    }

    #[test]
    fn the_argument_of_variant_is_borrowed() {
        let probe = parse("a.rs:1 kprof!(('é', variant(é.op), variant( &b)))").unwrap();
        let both = "(('é', variant(&é.op), variant( &b))) (('é', variant!(&é.op), variant!( &b)))";
        assert!(probe.statement().contains(both));
    }

    #[test]
    fn each_mistake_is_named() {
        for (typed, cause) in [
            ("src/vm.rs len", "expected FILE:LINE"),
            ("src/vm.rs:88", "expected FILE:LINE"),
            (":88 len", "expected FILE:LINE"),
            ("src/vm.rs:0 len", "no such line"),
            ("src/vm.rs:99999999999999999999999 len", "no such line"),
            ("src/vm.rs:88 len(", "unmatched bracket"),
            ("src/vm.rs:88 a) + (b", "unmatched bracket"),
            ("src/vm.rs:88 len // bytes", "a comment"),
            ("src/vm.rs:88 counter!(\"n\")", "--values"),
            (&"(".repeat(5000), "longer than"),
        ] {
            assert!(parse(typed).unwrap_err().contains(cause), "{typed}");
        }
    }
}
