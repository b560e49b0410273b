//! `blocks` on a function: puts a counter at the start of each block.
//!
//! The sites are one static array at the top of the body, with one constructor to register them
//! all. That is much quicker to compile than a static and a constructor for each block.

mod condition;

use crate::body::verbatim;
use crate::edition;
use crate::header::{inside, is_word, refill, split_attributes};
use crate::options::Options;
use crate::{body, fragments, written};
use condition::Condition;
use proc_macro2::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Arm, Block, Expr, ExprBlock, Result, Stmt, token};

/// So many of a function's counters are inlined. Each later one is a call.
///
/// PERF: an inlined counter adds a branch and a cold call. The time that LLVM takes to allocate
/// registers grows faster than their number, and reaches seconds for a large `match` in a loop.
const INLINED_COUNTERS: usize = 256;

pub fn instrument(body: &Group, options: &Options) -> Result<Group> {
    let (inner_attributes, statements) = body::split(body);
    let conditional = has_cfg(statements.clone());
    let mut block = Block {
        brace_token: token::Brace { span: body.delim_span() },
        stmts: edition::parse(Block::parse_within, statements)?,
    };
    let mut counters = Counters { options, sites: Vec::new(), conditional, branched: false };
    written::with_users_body(&mut block, &mut |block| counters.count(block));

    let (statements, sites) = (&block.stmts, &counters.sites);
    let (len, registered) = (sites.len(), if conditional { 0 } else { sites.len() });
    let sites = quote!(#len #registered [#(#sites),*]);
    let sites = options.invoke("block_sites", sites, Span::call_site());
    Ok(refill(body, quote!(#inner_attributes #sites; #(#statements)*)))
}

/// Whether there is a `cfg` or `cfg_attr` attribute among `tokens`, at any depth.
fn has_cfg(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| {
        let TokenTree::Group(group) = token else { return false };
        let is_cfg = |name| is_word(&name, "cfg") || is_word(&name, "cfg_attr");
        let name = || fragments::flatten(group.stream()).into_iter().next();
        group.delimiter() == Delimiter::Bracket && name().is_some_and(is_cfg)
            || has_cfg(group.stream())
    })
}

struct Counters<'a> {
    options: &'a Options,
    /// The site of each block so far, in the order of the source.
    sites: Vec<TokenStream>,
    /// Whether `cfg` may remove some blocks. Each counter then registers its own site, so that a
    /// block that is not compiled is not reported.
    conditional: bool,
    /// Whether the statement being visited has branched or looped so far.
    branched: bool,
}

impl Counters<'_> {
    fn counter(&mut self, span: Span) -> TokenStream {
        let is_inlined = self.sites.len() < INLINED_COUNTERS;
        let count = if is_inlined { quote!(count) } else { quote!(count_out_of_line) };
        let number = Literal::usize_unsuffixed(self.sites.len());
        self.sites.push(self.options.invoke("block_site", quote!(#number), span));
        let register = self.conditional.then(|| quote!(register));
        let counter = self.options.invoke("count_block", quote!(#count #number #register), span);
        quote!(#counter;)
    }

    /// Counts the entry to `block`, and the blocks in it.
    fn count(&mut self, block: &mut Block) {
        let first = block.stmts.iter().position(runs);
        let span = match first {
            Some(first) => Start::of(&block.stmts[first]).span,
            None => block.brace_token.span.open(),
        };
        let counter = self.counter(span);
        self.visit_block_mut(block);
        block.stmts.insert(first.unwrap_or(block.stmts.len()), verbatim(counter));
    }

    /// Counts the body of a match arm or a closure, which need not have braces.
    fn count_expression(&mut self, body: &mut Expr) {
        match body {
            Expr::Block(ExprBlock { label: None, block, .. }) => return self.count(block),
            Expr::Group(fragment) if matches!(*fragment.expr, Expr::Block(_)) => {
                return self.count_expression(&mut fragment.expr);
            }
            _ => {}
        }
        // A closure's edition, and with it what the closure captures, comes from a span that ends
        // at these braces. So they take the span of the user's last token.
        let end = match body.to_token_stream().into_iter().last() {
            Some(TokenTree::Group(group)) => group.span_close(),
            Some(token) => token.span(),
            None => Span::call_site(),
        };
        let unit = matches!(body, Expr::Tuple(tuple) if tuple.elems.is_empty());
        let value = std::mem::replace(body, Expr::PLACEHOLDER);
        let mut block =
            Block { brace_token: token::Brace(end), stmts: vec![Stmt::Expr(value, None)] };
        self.count(&mut block);
        if unit {
            // `{ ..; () }` would trip `clippy::unused_unit`.
            block.stmts.pop();
        }
        *body = Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block });
    }

    /// Counts a body that runs apart from the statement in which it is written.
    fn deferred(&mut self, count: impl FnOnce(&mut Self)) {
        let branched = self.branched;
        count(self);
        self.branched = branched;
    }
}

impl VisitMut for Counters<'_> {
    /// Counts each statement that follows a branch or a loop.
    fn visit_block_mut(&mut self, block: &mut Block) {
        let mut branched = self.branched;
        let mut after_branch = Condition::Never;
        for mut statement in std::mem::take(&mut block.stmts) {
            if runs(&statement) {
                let start = Start::of(&statement);
                if let Some(cfg) = after_branch.and(&start.compiled).attribute() {
                    let counter = self.counter(start.span);
                    // Only the first unreachable statement is reported, and that is now the
                    // counter. A macro call takes no lint attributes, but a block does.
                    let allowed = &start.allowed;
                    block.stmts.push(verbatim(if allowed.is_empty() {
                        quote!(#cfg #counter)
                    } else {
                        quote!(#cfg #allowed { #counter };)
                    }));
                }
                self.branched = false;
                self.visit_stmt_mut(&mut statement);
                branched |= self.branched;
                after_branch = if self.branched {
                    after_branch.or(&start.compiled)
                } else {
                    after_branch.and(&start.compiled.not())
                };
            }
            block.stmts.push(statement);
        }
        self.branched = branched;
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::If(branch) => {
                self.visit_expr_mut(&mut branch.cond);
                self.count(&mut branch.then_branch);
                match branch.else_branch.as_mut().map(|(_, otherwise)| &mut **otherwise) {
                    Some(chained @ Expr::If(_)) => self.visit_expr_mut(chained),
                    Some(otherwise) => self.count_expression(otherwise),
                    None => {}
                }
            }
            Expr::Match(branch) => visit_mut::visit_expr_match_mut(self, branch),
            Expr::While(repeat) => {
                self.visit_expr_mut(&mut repeat.cond);
                self.count(&mut repeat.body);
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr_mut(&mut repeat.expr);
                self.count(&mut repeat.body);
            }
            Expr::Loop(repeat) => self.count(&mut repeat.body),
            Expr::Closure(closure) => {
                return self.deferred(|this| this.count_expression(&mut closure.body));
            }
            Expr::Async(future) => return self.deferred(|this| this.count(&mut future.block)),
            // The compiler evaluates `const` blocks and the lengths of arrays.
            Expr::Const(_) => return,
            Expr::Repeat(array) => return self.visit_expr_mut(&mut array.expr),
            _ => return visit_mut::visit_expr_mut(self, expression),
        }
        self.branched = true;
    }

    fn visit_arm_mut(&mut self, arm: &mut Arm) {
        self.visit_pat_mut(&mut arm.pat);
        self.count_expression(&mut arm.body);
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        self.visit_expr_mut(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            self.count_expression(otherwise);
            self.branched = true;
        }
    }

    crate::body::skip_constants!();
}

/// Whether the statement is the user's code: not an item, a stray `;` or another attribute's probe.
pub fn runs(statement: &Stmt) -> bool {
    match statement {
        Stmt::Item(_) => false,
        Stmt::Expr(Expr::Verbatim(tokens), _) => !tokens.is_empty(),
        Stmt::Macro(call) => {
            let mut path = call.mac.path.segments.iter().rev().map(|segment| &segment.ident);
            let probe = path.next().is_some_and(|name| name == "count_call" || name == "time_call");
            !(probe && path.next().is_some_and(|module| module == "__private"))
        }
        _ => true,
    }
}

/// What a counter takes over from the statement that it precedes.
struct Start {
    /// The first token after the attributes.
    span: Span,
    compiled: Condition,
    /// The statement's `allow` attributes.
    allowed: TokenStream,
}

impl Start {
    fn of(statement: &Stmt) -> Self {
        let tokens: Vec<_> = statement.to_token_stream().into_iter().collect();
        let (attributes, rest) = split_attributes(&tokens);
        let span = match rest.first() {
            Some(TokenTree::Group(group)) => group.span_open(),
            // `line!()` gives a literal with this span, whose text clippy then reads: at a `0` it
            // would report a zero-prefixed literal. The empty span before it has the same place.
            Some(TokenTree::Literal(literal)) => literal.span().unwrap().start().into(),
            Some(token) => token.span(),
            None => Span::call_site(),
        };
        let mut start = Self { span, compiled: Condition::Always, allowed: TokenStream::new() };
        for attribute in attributes.chunks(2) {
            match &inside(&attribute[1])[..] {
                [name, TokenTree::Group(predicate)] if is_word(name, "cfg") => {
                    start.compiled = start.compiled.and(&Condition::of(predicate));
                }
                [name, _] if is_word(name, "allow") => start.allowed.extend(attribute.to_vec()),
                _ => {}
            }
        }
        start
    }
}
