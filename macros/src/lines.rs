//! The attribute with which `cargo vprof --heap` has a function say which of its lines is running.
//!
//! Each statement that could allocate marks its line. So does each call that stands on another line than the
//! code around it, and each block, and those two put back the line before them when they end.

use crate::blocks::runs;
use crate::body::{self, verbatim};
use crate::header::{is_punct, refill};
use crate::options::Options;
use crate::{edition, written};
use proc_macro2::{Group, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, ExprGroup, ExprMethodCall, ExprParen, ExprReference, ExprUnary};
use syn::{Ident, Result, Stmt, UnOp, token};

/// The macros of `std` that allocate, and are known to give a value.
const ALLOCATING: [&str; 8] =
    ["vec", "format", "write", "writeln", "print", "println", "eprint", "eprintln"];

pub fn instrument(body: &Group, options: &Options) -> Result<Group> {
    let (inner_attributes, statements) = body::split(body);
    let mut block = Block {
        brace_token: token::Brace { span: body.delim_span() },
        stmts: edition::parse(Block::parse_within, statements)?,
    };
    let mut marks = Marks { options, lines: Vec::new(), present: None, is_deferred: false };
    written::with_users_body(&mut block, &mut |block| marks.visit_block_mut(block));
    if marks.lines.is_empty() {
        return Ok(body.clone());
    }
    let (len, statements) = (marks.lines.len(), &block.stmts);
    let numbers = marks.lines.iter().map(|&line| Literal::usize_unsuffixed(line));
    let lines = options.invoke("lines", quote!(#len #(#numbers)*), Span::call_site());
    Ok(refill(body, quote!(#inner_attributes #lines; #(#statements)*)))
}

struct Marks<'a> {
    options: &'a Options,
    /// The numbers of the lines that are marked, each once.
    lines: Vec<usize>,
    /// The line that is marked where the code being visited starts, if that is known.
    present: Option<usize>,
    /// Whether that code is in a closure or an `async` block.
    is_deferred: bool,
}

impl Marks<'_> {
    /// The call of `function` with `line`.
    fn call(&mut self, function: TokenStream, line: usize) -> TokenStream {
        let at = self.lines.iter().position(|&known| known == line).unwrap_or_else(|| {
            self.lines.push(line);
            self.lines.len() - 1
        });
        let (at, is_deferred) = (Literal::usize_unsuffixed(at), self.is_deferred);
        self.options.invoke("with_line", quote!(#function #is_deferred #at), Span::call_site())
    }

    fn deferred(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.present.take(), std::mem::replace(&mut self.is_deferred, true));
        visit(self);
        (self.present, self.is_deferred) = outer;
    }

    /// Has `expression` mark its line, if it is a call on another line than the present one.
    fn visit_whole(&mut self, expression: &mut Expr) {
        let Some(line) = line_of_call(expression).filter(|&line| self.present != Some(line)) else {
            return self.visit_parts(expression);
        };
        let (outer, entered) = (self.present.replace(line), self.call(quote!(enter_line), line));
        self.visit_parts(expression);
        self.present = outer;
        let on_line = self.options.private("on_line", Span::call_site());
        *expression = Expr::Verbatim(quote!(#on_line(#entered, #expression)));
    }

    /// A call that is an [`operand`] gets no mark of its own. The type that rustc expects there is only a
    /// hint, as in `&boxed()` for a `&T`, and a call around it would make that a demand.
    fn visit_parts(&mut self, expression: &mut Expr) {
        let is_call = line_of_call(expression).is_some();
        match expression {
            Expr::Reference(ExprReference { expr, .. })
            | Expr::Unary(ExprUnary { expr, .. })
            | Expr::Paren(ExprParen { expr, .. })
            | Expr::Group(ExprGroup { expr, .. })
                if is_call =>
            {
                self.visit_parts(expr)
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }

    fn visit_argument(&mut self, argument: &mut Expr, is_of_function: bool) {
        if is_of_function && is_borrow(argument) {
            self.visit_whole(argument);
        } else {
            self.visit_expr_mut(argument);
        }
    }
}

impl VisitMut for Marks<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let (outer, mut is_entered) = (self.present, false);
        for mut statement in std::mem::take(&mut block.stmts) {
            if let Some(line) = line_of(&statement).filter(|&line| self.present != Some(line)) {
                block.stmts.push(verbatim(match std::mem::replace(&mut is_entered, true) {
                    true => {
                        self.call(quote!(mark_line), line).into_iter().chain(quote!(;)).collect()
                    }
                    false => {
                        let entered = self.call(quote!(enter_line), line);
                        quote_spanned!(Span::mixed_site()=> let __vprof_line = #entered;)
                    }
                }));
                self.present = Some(line);
            }
            if runs(&statement) {
                self.visit_stmt_mut(&mut statement);
            }
            block.stmts.push(statement);
        }
        self.present = outer;
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Closure(closure) => {
                return self.deferred(|it| it.visit_expr_mut(&mut closure.body));
            }
            Expr::Async(future) => {
                return self.deferred(|it| it.visit_block_mut(&mut future.block));
            }
            // The compiler evaluates `const` blocks and the lengths of arrays.
            Expr::Const(_) => return,
            Expr::Repeat(array) => return self.visit_expr_mut(&mut array.expr),
            // What is assigned to can look like a call, as in `(a, Pair(b, c)) = ..`.
            Expr::Assign(assignment) => return self.visit_expr_mut(&mut assignment.right),
            _ => {}
        }
        // Elsewhere than in an argument, a borrow can keep its temporary alive, which a call around it would end.
        if is_borrow(expression) {
            self.visit_parts(expression)
        } else {
            self.visit_whole(expression)
        }
    }

    fn visit_expr_call_mut(&mut self, call: &mut ExprCall) {
        self.visit_expr_mut(&mut call.func);
        let is_function = function_name(call).is_some_and(|name| !is_constructor(name));
        call.args.iter_mut().for_each(|argument| self.visit_argument(argument, is_function));
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut ExprMethodCall) {
        self.visit_expr_mut(&mut call.receiver);
        call.args.iter_mut().for_each(|argument| self.visit_argument(argument, true));
    }

    crate::body::skip_constants!();
}

fn line(span: Span) -> usize {
    span.unwrap().line()
}

/// The line to mark before `statement`, if it could allocate.
///
/// One with an attribute gets no mark. `cfg` may remove it, and so make the one before it the block's value.
fn line_of(statement: &Stmt) -> Option<usize> {
    let first = statement.to_token_stream().into_iter().next().filter(|it| !is_punct(it, '#'))?;
    let outermost = match statement {
        Stmt::Local(local) => Some(&*local.init.as_ref()?.expr),
        Stmt::Expr(expression, _) => Some(expression),
        _ => None,
    };
    let is_idle = outermost.is_some_and(is_idle) || !runs(statement);
    (!is_idle).then(|| outermost.and_then(line_of_call).unwrap_or_else(|| line(first.span())))
}

/// Whether `expression` only reads or copies.
fn is_idle(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) | Expr::Path(_) | Expr::Continue(_) => true,
        Expr::Field(field) => is_idle(&field.base),
        Expr::Reference(reference) => is_idle(&reference.expr),
        Expr::Cast(cast) => is_idle(&cast.expr),
        Expr::Break(exit) => exit.expr.as_deref().is_none_or(is_idle),
        Expr::Return(exit) => exit.expr.as_deref().is_none_or(is_idle),
        _ => false,
    }
}

/// What `expression` borrows, negates or encloses.
fn operand(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Unary(ExprUnary { op: UnOp::Deref(_), .. }) => None,
        Expr::Reference(ExprReference { expr, .. })
        | Expr::Unary(ExprUnary { expr, .. })
        | Expr::Paren(ExprParen { expr, .. })
        | Expr::Group(ExprGroup { expr, .. }) => Some(expr),
        _ => None,
    }
}

fn is_borrow(expression: &Expr) -> bool {
    matches!(expression, Expr::Reference(_)) || operand(expression).is_some_and(is_borrow)
}

fn function_name(call: &ExprCall) -> Option<&Ident> {
    let Expr::Path(function) = &*call.func else { return None };
    Some(&function.path.segments.last()?.ident)
}

/// A constructor allocates nothing, and can be promoted to a constant or keep a temporary alive.
fn is_constructor(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// The line of the name that `expression` or its [`operand`] calls, if the call can become another's argument.
fn line_of_call(expression: &Expr) -> Option<usize> {
    let (name, attributes) = match expression {
        Expr::MethodCall(call) => (&call.method, &call.attrs),
        Expr::Call(call) => (function_name(call)?, &call.attrs),
        Expr::Macro(call) => {
            let name =
                call.mac.path.get_ident().filter(|name| ALLOCATING.iter().any(|it| name == it))?;
            (name, &call.attrs)
        }
        _ => {
            let line = line_of_call(operand(expression)?)?;
            let first = expression.to_token_stream().into_iter().next()?;
            return (!is_punct(&first, '#')).then_some(line);
        }
    };
    (!is_constructor(name) && attributes.is_empty()).then(|| line(name.span()))
}
