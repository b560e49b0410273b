//! Walks the tokens of a crate from its root, and into each file that they name.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, Group, Ident, TokenTree};

use super::modules::Folders;
use super::tokens::{self, Prefix, delimited, end_of_header, inside, is_punct, is_word};
use super::{Function, Obstacle, Outline, SourceFile, impl_name};

/// The words that can stand before `!(..)` without making it a macro call.
const BEFORE_NEGATION: [&str; 6] = ["if", "while", "match", "return", "break", "in"];

/// A body of fewer tokens than this is small.
const SMALL_BODY: usize = 60;

/// The part of a macro that some tokens are in.
#[derive(Clone, Copy, PartialEq)]
enum InMacro {
    Arguments,
    Definition,
    /// The definition again, read at a call of the macro. A `mod` item is relative to that call, and
    /// all else has been noted at the definition.
    Expansion,
}

/// Where some tokens are.
#[derive(Clone)]
struct Scope {
    file: usize,
    module: String,
    /// The path of the innermost module, `impl`, trait or function.
    path: String,
    folders: Folders,
    /// Whether there are braces between here and the innermost module.
    may_be_in_block: bool,
    in_macro: Option<InMacro>,
    by_hand: Vec<String>,
}

#[derive(Default)]
struct Scanner {
    outline: Outline,
    /// The files that are being read, which a circular `mod` would read without end.
    open: Vec<usize>,
    /// What the rules expand to, for each `macro_rules!` so far that declares a module.
    macros: HashMap<String, Vec<TokenTree>>,
}

pub fn whole_crate(crate_name: &str, root: &Path) -> Outline {
    let (module, path) = (crate_name.to_owned(), crate_name.to_owned());
    let folders = Folders::beside(root);
    let scope = Scope {
        file: 0,
        module,
        path,
        folders,
        may_be_in_block: false,
        in_macro: None,
        by_hand: Vec::new(),
    };
    let mut scanner = Scanner::default();
    scanner.file(root, scope);
    scanner.outline
}

impl Scope {
    /// The scope inside an item of this name.
    fn within(&self, name: &str, prefix: &Prefix) -> Scope {
        let mut scope = Scope { path: format!("{}::{name}", self.path), ..self.clone() };
        scope.by_hand.extend(prefix.attributes.iter().filter_map(|attribute| {
            let mut words = attribute.iter().filter(|token| !is_punct(token, ':'));
            is_word(words.next()?, "vprof").then_some(words.next()?.to_string())
        }));
        scope
    }
}

impl Scanner {
    fn file(&mut self, path: &Path, scope: Scope) {
        let (Ok(canonical), Ok(text)) = (path.canonicalize(), fs::read_to_string(path)) else {
            return;
        };
        let lexed = tokens::lex(&text);
        let file = self.outline.files.iter().position(|known| known.canonical == canonical);
        let file = file.unwrap_or_else(|| {
            self.outline.files.push(SourceFile {
                path: path.to_owned(),
                canonical,
                text,
                ..SourceFile::default()
            });
            self.outline.files.len() - 1
        });
        if self.open.contains(&file) {
            return;
        }
        // A macro that declares a module does not see into its file, and nor does an attribute.
        let scope = Scope { file, in_macro: None, by_hand: Vec::new(), ..scope };
        self.open.push(file);
        match lexed {
            Ok(tokens) => self.tokens(&Vec::from_iter(tokens), None, &scope),
            Err(error) => {
                self.add(&scope, error.span().start().line, Err(Obstacle::Unreadable));
            }
        }
        self.open.pop();
    }

    fn group(&mut self, group: &Group, scope: &Scope) {
        self.tokens(&inside(group), Some(group), scope);
    }

    /// Reads `tokens`, which are the contents of `parent` or of a whole file.
    fn tokens(&mut self, tokens: &[TokenTree], parent: Option<&Group>, scope: &Scope) {
        let mut at = 0;
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            let read = match rest {
                [pound, ..] if is_punct(pound, '#') => self.attribute(rest, scope),
                [word, ..] if is_word(word, "fn") => self.function(before, rest, parent, scope),
                [word, ..] if is_word(word, "mod") => self.module(before, rest, scope),
                [word, ..] if is_word(word, "enum") || is_word(word, "struct") => {
                    self.struct_or_enum(before, rest, parent, scope)
                }
                [word, ..] if is_word(word, "impl") || is_word(word, "trait") => {
                    self.impl_or_trait(before, rest, scope)
                }
                [TokenTree::Ident(name), bang, rest @ ..] if is_punct(bang, '!') => {
                    self.macro_use(name, rest, scope).map(|read| 2 + read)
                }
                [TokenTree::Group(group), ..] => {
                    if group.delimiter() == Delimiter::Brace && !scope.may_be_in_block {
                        self.group(group, &Scope { may_be_in_block: true, ..scope.clone() });
                    } else {
                        self.group(group, scope);
                    }
                    None
                }
                _ => None,
            };
            at += read.unwrap_or(1);
        }
    }

    // Each of the next six returns how many tokens it has read, or `None` if they are not what
    // their start suggested.

    fn attribute(&mut self, rest: &[TokenTree], scope: &Scope) -> Option<usize> {
        let brackets = if is_punct(rest.get(1)?, '!') { 2 } else { 1 };
        let contents = inside(delimited(rest.get(brackets)?, Delimiter::Bracket)?);
        if scope.in_macro == Some(InMacro::Expansion) {
            return Some(brackets + 1);
        }
        let file = &mut self.outline.files[scope.file];
        for attribute in tokens::without_cfg_attr(&contents) {
            match &attribute[..] {
                [name] if is_word(name, "global_allocator") => {
                    file.allocators.push(name.span().byte_range());
                }
                [name, _, value] if is_word(name, "recursion_limit") => {
                    let limit = tokens::string(value).and_then(|limit| limit.parse().ok());
                    file.recursion_limits.extend(Some(value.span().byte_range()).zip(limit));
                }
                _ => {}
            }
        }
        Some(brackets + 1)
    }

    fn function(
        &mut self,
        before: &[TokenTree],
        rest: &[TokenTree],
        parent: Option<&Group>,
        scope: &Scope,
    ) -> Option<usize> {
        let (name, line) = match &rest[1..] {
            [TokenTree::Ident(name), ..] => (unraw(name), name.span().start().line),
            [dollar, name, ..] if is_punct(dollar, '$') => {
                (format!("${name}"), name.span().start().line)
            }
            _ => return None,
        };
        // In a macro, the body may be a variable and leave no braces to find.
        let end = end_of_header(rest).or(scope.in_macro.map(|_| rest.len() - 1))?;
        if is_punct(&rest[end], ';') {
            return Some(end + 1);
        }
        let prefix = Prefix::new(before);
        let is_naked = |attribute: &Vec<TokenTree>| match &attribute[..] {
            [_, TokenTree::Group(name)] => matches!(&inside(name)[..], [w] if is_word(w, "naked")),
            _ => false,
        };
        let mut attributes = prefix.attributes.iter().flat_map(|a| tokens::without_cfg_attr(a));
        let attribute_at = if scope.in_macro.is_some() {
            Err(Obstacle::InMacro)
        } else if prefix.has("const") {
            Err(Obstacle::Const)
        } else if attributes.any(|attribute| is_naked(&attribute)) {
            Err(Obstacle::Naked)
        } else if declares_file(&rest[end..=end]) {
            Err(Obstacle::DeclaresFile)
        } else {
            Ok(last_attribute_at(&self.outline.files[scope.file].text, before, &rest[0], parent))
        };
        let scope = scope.within(&name, &prefix);
        if let Some(function) = self.add(&scope, line, attribute_at) {
            function.is_async = prefix.has("async");
            let is_harmless = |attribute: &Vec<TokenTree>| {
                let harmless = ["doc", "allow", "expect", "must_use", "cfg", "track_caller"];
                attribute.first().is_some_and(|name| harmless.iter().any(|it| is_word(name, it)))
            };
            function.is_small_method = rest[..end].iter().any(|it| tokens::has_word(it, "self"))
                && tokens::count(&rest[end]) < SMALL_BODY
                && !function.is_async
                && prefix.attributes.iter().all(is_harmless);
        }
        // An attribute does not reach the functions inside a function.
        self.tokens(&rest[end..=end], None, &Scope { by_hand: Vec::new(), ..scope });
        Some(end + 1)
    }

    fn struct_or_enum(
        &mut self,
        before: &[TokenTree],
        rest: &[TokenTree],
        parent: Option<&Group>,
        scope: &Scope,
    ) -> Option<usize> {
        let attributes = Prefix::new(before).attributes;
        let derives = |attribute: &[TokenTree], name: &str| match attribute {
            [word, list] => is_word(word, "derive") && tokens::has_word(list, name),
            _ => false,
        };
        let (None, Some(TokenTree::Ident(name))) = (scope.in_macro, rest.get(1)) else {
            return None;
        };
        let file = &mut self.outline.files[scope.file];
        let at = last_attribute_at(&file.text, before, &rest[0], parent);
        if is_word(&rest[0], "enum") && !attributes.iter().any(|it| derives(it, "Debug")) {
            file.enums_without_debug.push(at);
        }
        if !attributes
            .iter()
            .flat_map(|it| tokens::without_cfg_attr(it))
            .any(|it| derives(&it, "Census"))
        {
            file.types.push((at, name.to_string()));
        }
        Some(1)
    }

    fn impl_or_trait(
        &mut self,
        before: &[TokenTree],
        rest: &[TokenTree],
        scope: &Scope,
    ) -> Option<usize> {
        let end = end_of_header(rest)?;
        let body = delimited(&rest[end], Delimiter::Brace)?;
        let is_impl = is_word(&rest[0], "impl");
        let name = if is_impl { impl_name::of(&rest[1..end]) } else { rest[1].to_string() };
        self.group(body, &scope.within(&name, &Prefix::new(before)));
        Some(end + 1)
    }

    fn module(&mut self, before: &[TokenTree], rest: &[TokenTree], outer: &Scope) -> Option<usize> {
        let [_, TokenTree::Ident(ident), end, ..] = rest else { return None };
        let (name, prefix) = (unraw(ident), Prefix::new(before));
        let mut scope = outer.within(&name, &prefix);
        scope.module = format!("{}::{name}", outer.module);
        scope.may_be_in_block = false;
        if let Some(body) = delimited(end, Delimiter::Brace) {
            let attributes = [prefix.attributes, tokens::inner_attributes(body)].concat();
            let folders = outer.folders.inline(&name, &attributes, outer.may_be_in_block);
            self.group(body, &Scope { folders, ..scope });
        } else if outer.in_macro != Some(InMacro::Definition) {
            for (file, folders) in outer.folders.files(&name, &prefix.attributes) {
                self.file(&file, Scope { folders, ..scope.clone() });
            }
        }
        Some(3)
    }

    /// Reads the call or definition of a macro. `rest` follows its `!`.
    fn macro_use(&mut self, name: &Ident, rest: &[TokenTree], scope: &Scope) -> Option<usize> {
        // What is nested in a definition or an expansion is still a part of that.
        let outer = scope.in_macro.filter(|&part| part != InMacro::Arguments);
        let within = |part| Scope { in_macro: outer.or(Some(part)), ..scope.clone() };
        match rest {
            [defined, TokenTree::Group(rules), ..] if name == "macro_rules" => {
                let rules = inside(rules);
                let outputs = rules.windows(2).filter(|pair| is_punct(&pair[0], '>'));
                let outputs = Vec::from_iter(outputs.map(|pair| pair[1].clone()));
                self.tokens(&outputs, None, &within(InMacro::Definition));
                if outputs.iter().any(|output| tokens::has_word(output, "mod")) {
                    self.macros.insert(defined.to_string(), outputs);
                }
                return Some(2);
            }
            [TokenTree::Group(path), ..] if name == "include" => self.include(path, scope),
            // This one is known to pass its items on as they are.
            [TokenTree::Group(items), ..] if name == "cfg_if" => self.group(items, scope),
            [TokenTree::Group(arguments), ..] if !BEFORE_NEGATION.iter().any(|w| name == w) => {
                if outer != Some(InMacro::Expansion) {
                    let data = &mut self.outline.files[scope.file].data;
                    data.note(&name.to_string(), arguments, outer.is_some());
                }
                self.group(arguments, &within(InMacro::Arguments));
                // It is taken out meanwhile, since it may call itself.
                if outer != Some(InMacro::Definition)
                    && let Some((name, outputs)) = self.macros.remove_entry(&name.to_string())
                {
                    self.tokens(&outputs, None, &within(InMacro::Expansion));
                    self.macros.insert(name, outputs);
                }
            }
            _ => return None,
        }
        Some(1)
    }

    fn include(&mut self, argument: &Group, scope: &Scope) {
        let path = inside(argument).first().and_then(tokens::string);
        if let Some(path) = path.filter(|path| !Path::new(path).has_root()) {
            let file = self.outline.files[scope.file].path.with_file_name(path);
            self.file(&file, Scope { folders: Folders::beside(&file), ..scope.clone() });
        }
    }

    fn add(
        &mut self,
        scope: &Scope,
        line: usize,
        attribute_at: Result<usize, Obstacle>,
    ) -> Option<&mut Function> {
        if scope.in_macro == Some(InMacro::Expansion) {
            return None;
        }
        let Scope { file, module, path: name, by_hand, .. } = scope.clone();
        let function = Function {
            name,
            module,
            file,
            line,
            is_async: false,
            is_small_method: false,
            by_hand,
            attribute_at,
        };
        self.outline.functions.push(function);
        self.outline.functions.last_mut()
    }
}

fn unraw(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

/// Whether `tokens` have a `mod name;` at any depth.
fn declares_file(tokens: &[TokenTree]) -> bool {
    let is_inside =
        |token: &TokenTree| matches!(token, TokenTree::Group(it) if declares_file(&inside(it)));
    tokens.windows(3).any(|item| is_word(&item[0], "mod") && is_punct(&item[2], ';'))
        || tokens.iter().any(is_inside)
}

/// The byte at which to give an item one more attribute, after those that it has. `before` is what
/// stands before its `keyword`.
///
/// The place is directly after the previous token. That is nearly always the end of an earlier
/// line, so that not even a column of the item moves.
fn last_attribute_at(
    text: &str,
    before: &[TokenTree],
    keyword: &TokenTree,
    parent: Option<&Group>,
) -> usize {
    let (mut before, qualifiers) =
        before.split_at(before.len() - Prefix::new(before).qualifiers.len());
    let mut first = qualifiers.first().unwrap_or(keyword);
    // A doc comment is lexed as an attribute, but nothing can follow it on its line.
    let is_doc = |token: &TokenTree| {
        matches!(token, TokenTree::Group(_)) && text[token.span().byte_range()].starts_with('/')
    };
    while let [earlier @ .., pound, doc] = before
        && is_punct(pound, '#')
        && is_doc(doc)
    {
        (before, first) = (earlier, pound);
    }
    match (before.last(), parent) {
        (Some(previous), _) if !is_doc(previous) => previous.span().byte_range().end,
        (None, Some(parent)) => parent.span_open().byte_range().end,
        _ => first.span().byte_range().start,
    }
}
