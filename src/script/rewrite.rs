//! Rewrites the operators whose results differ between machines or runs, and finds what a script requires.
//!
//! `#` depends on a table's history, `^` on the system's libm, `%` on whether the C++ compiler fused its arithmetic,
//! and a bare `for` over a table on its layout. Every edit stays on its line, so errors keep their line numbers.

use std::ops::Range;

use full_moon::ast::span::ContainedSpan;
use full_moon::ast::{self, BinOp, Call, CompoundOp, Expression, FunctionArgs, Index, Prefix, Suffix, UnOp, Var};
use full_moon::node::Node;
use full_moon::tokenizer::{Token, TokenReference, TokenType};
use full_moon::visitors::Visitor;

use super::files::module_path;
use crate::model::Problem;

/// The prefix of the globals that stand in for the operators.
const RESERVED: &str = "__gs_";
/// An operand up to this long is written out twice, which is quicker than a call.
const MAX_REPEATED_BYTES: usize = 120;

const NAMING_MODULES: &str = "write require(\"name\") for name.lua in the game's folder, or require(\"lib.name\")";

pub struct Rewritten {
    pub source: String,
    pub requires: Vec<String>,
}

pub fn rewrite(source: &str) -> Result<Rewritten, (u32, Problem)> {
    let tree = full_moon::parse_fallible(source, full_moon::LuaVersion::luau())
        .into_result()
        .map_err(|errors| (errors[0].range().0.line() as u32, Problem::new(errors[0].error_message().into_owned())))?;
    let mut rewriter = Rewriter { source, ..Rewriter::default() };
    rewriter.visit_ast(&tree);
    rewriter.finish()
}

#[derive(Default)]
struct Rewriter<'a> {
    source: &'a str,
    /// In the order in which they apply at one position: an outer node opens first and closes last.
    edits: Vec<Edit>,
    closers: Vec<Option<usize>>,
    requires: Vec<String>,
    ipairs: Shortcuts,
    pairs: Shortcuts,
    error: Option<(usize, Problem)>,
}

/// Loops over `pairs(…)` or `ipairs(…)` have a quick form, which is right only if the file never gives that name
/// another meaning: that is, if it mentions the name nowhere else.
#[derive(Default)]
struct Shortcuts {
    mentions: usize,
    /// For each loop, the edits of its quick form and of the general one.
    loops: Vec<[Vec<Edit>; 2]>,
}

impl Shortcuts {
    fn edits(self) -> impl Iterator<Item = Edit> {
        let quick = self.mentions == self.loops.len();
        self.loops.into_iter().flat_map(move |[shortcut, general]| if quick { shortcut } else { general })
    }
}

type Edit = (Range<usize>, String);

fn span(token: &Token) -> Range<usize> {
    token.start_position().bytes()..token.end_position().bytes()
}

fn is_name(token: &Token, name: &str) -> bool {
    matches!(token.token_type(), TokenType::Identifier { identifier } if identifier.as_str() == name)
}

fn start_of(expression: &Expression) -> usize {
    match expression {
        Expression::BinaryOperator { lhs, .. } => start_of(lhs),
        _ => expression.start_position().map_or(0, |position| position.bytes()),
    }
}

/// full_moon's own `end_position` leaves out a closing square bracket.
fn end_of(expression: &Expression) -> usize {
    match expression {
        Expression::BinaryOperator { rhs: last, .. } | Expression::UnaryOperator { expression: last, .. } => {
            end_of(last)
        }
        Expression::IfExpression(choice) => end_of(choice.else_expression()),
        Expression::Var(var) => end_of_var(var),
        Expression::TypeAssertion { type_assertion, .. } => {
            type_assertion.tokens().map(|token| span(token).end).max().unwrap_or(0)
        }
        _ => expression.end_position().map_or(0, |position| position.bytes()),
    }
}

fn end_of_var(var: &Var) -> usize {
    let last = if let Var::Expression(chain) = var { chain.suffixes().last() } else { None };
    match last {
        Some(Suffix::Index(Index::Brackets { brackets, .. })) => span(brackets.tokens().1).end,
        _ => var.end_position().map_or(0, |position| position.bytes()),
    }
}

/// Whether evaluating it twice is the same as once, and it needs no rewriting itself.
fn is_repeatable(expression: &Expression) -> bool {
    match expression {
        Expression::Number(_) | Expression::String(_) => true,
        Expression::Var(var) => is_repeatable_var(var),
        Expression::Parentheses { expression, .. } | Expression::UnaryOperator { unop: UnOp::Minus(_), expression } => {
            is_repeatable(expression)
        }
        Expression::BinaryOperator { lhs, binop, rhs } => {
            !matches!(binop, BinOp::Percent(_) | BinOp::Caret(_)) && is_repeatable(lhs) && is_repeatable(rhs)
        }
        _ => false,
    }
}

fn is_repeatable_var(var: &Var) -> bool {
    let Var::Expression(chain) = var else { return true };
    matches!(chain.prefix(), Prefix::Name(_))
        && chain.suffixes().all(|suffix| match suffix {
            Suffix::Index(Index::Brackets { expression, .. }) => is_repeatable(expression),
            suffix => matches!(suffix, Suffix::Index(_)),
        })
}

/// The name and the parentheses, if the loop is over `name(…)` alone.
fn sole_call(generic_for: &ast::GenericFor) -> Option<(&TokenReference, &ContainedSpan)> {
    let [Expression::FunctionCall(call)] = generic_for.expressions().iter().collect::<Vec<_>>()[..] else {
        return None;
    };
    let (Prefix::Name(name), [Suffix::Call(Call::AnonymousCall(arguments))]) =
        (call.prefix(), &call.suffixes().collect::<Vec<_>>()[..])
    else {
        return None;
    };
    if let FunctionArgs::Parentheses { parentheses, .. } = &**arguments { Some((name, parentheses)) } else { None }
}

fn literal_argument(suffix: &Suffix) -> Option<&str> {
    let Suffix::Call(Call::AnonymousCall(arguments)) = suffix else { return None };
    let token = match &**arguments {
        FunctionArgs::String(token) => token,
        FunctionArgs::Parentheses { arguments, .. } => match arguments.iter().next()? {
            Expression::String(token) => token,
            _ => return None,
        },
        _ => return None,
    };
    if let TokenType::StringLiteral { literal, .. } = token.token_type() { Some(literal) } else { None }
}

impl<'a> Rewriter<'a> {
    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.edits.push((at..at, text.into()));
    }

    fn fail(&mut self, at: usize, problem: Problem) {
        self.error.get_or_insert((at, problem));
    }

    fn short_text(&self, range: Range<usize>) -> Option<&'a str> {
        self.source.get(range).filter(|text| text.len() <= MAX_REPEATED_BYTES && !text.contains('\n'))
    }

    fn repeatable(&self, expression: &Expression) -> Option<&'a str> {
        self.short_text(start_of(expression)..end_of(expression)).filter(|_| is_repeatable(expression))
    }

    /// Edits the operator, and returns where a closing parenthesis is still owed.
    fn rewrite_binary(&mut self, lhs: &Expression, operator: &BinOp, rhs: &Expression) -> Option<usize> {
        let whole = start_of(lhs)..end_of(rhs);
        let operands = self.short_text(whole.clone()).and(self.repeatable(lhs).zip(self.repeatable(rhs)));
        let spelled_out = match (operator, operands) {
            (BinOp::Percent(_), Some((a, b))) => format!("(({a}) - ({a}) // ({b}) * ({b}))"),
            (BinOp::Caret(_), Some((a, "2"))) => format!("(({a}) * ({a}))"),
            _ => {
                let helper = if matches!(operator, BinOp::Percent(_)) { "mod" } else { "pow" };
                self.insert(whole.start, format!(" {RESERVED}{helper}("));
                self.edits.push((span(operator.token()), ",".into()));
                return Some(whole.end);
            }
        };
        self.edits.push((whole, spelled_out));
        None
    }

    /// A loop over `pairs(…)` as a numeric one over its keys, which does what the prelude's `pairs` does with no call
    /// for each item.
    fn counted_loop(&self, generic_for: &ast::GenericFor, parentheses: &ContainedSpan) -> Option<Vec<Edit>> {
        let head = span(generic_for.for_token()).start..span(parentheses.tokens().0).end;
        let neck = span(parentheses.tokens().1).start..span(generic_for.do_token()).end;
        self.short_text(head.clone()).and(self.short_text(neck.clone()))?;
        let names = self.short_text(span(generic_for.for_token()).end..span(generic_for.in_token()).start)?;
        let start_each = ") for @at = 1, @count do local @key = if @keys then @keys[@at] else @at \
            local @value = if @plain then @table[@key] else @rawget(@table, @key) if @value ~= nil then local NAMES = @key, @value;";
        Some(vec![
            (head, "do local @keys, @count, @table, @plain = @keys_of(".replace('@', RESERVED)),
            (neck, start_each.replace('@', RESERVED).replace("NAMES", names)),
            (span(generic_for.end_token()), "end end end".into()),
        ])
    }

    /// Looks at the head of a chain such as `require("name").field`.
    fn visit_chain(&mut self, prefix: &Prefix, first_suffix: Option<&Suffix>) {
        let Prefix::Name(name) = prefix else { return };
        if !is_name(name, "require") {
            return;
        }
        match first_suffix.and_then(literal_argument).map(|name| (name, module_path(name))) {
            Some((_, Some(path))) => self.requires.push(path),
            Some((module, None)) => {
                let problem = Problem::new(format!("`{module}` is not the name of a module"));
                self.fail(span(name).start, problem.help(NAMING_MODULES));
            }
            None => self.refuse_computed_require(name),
        }
    }

    fn refuse_computed_require(&mut self, name: &TokenReference) {
        let problem = Problem::new("`require` takes a name in quotes, so that a replay knows which files to carry");
        self.fail(span(name).start, problem.help(NAMING_MODULES));
    }

    fn finish(mut self) -> Result<Rewritten, (u32, Problem)> {
        if let Some((at, problem)) = self.error {
            return Err((self.source.bytes().take(at).filter(|byte| *byte == b'\n').count() as u32 + 1, problem));
        }
        self.edits.extend(self.ipairs.edits().chain(self.pairs.edits()));
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut source, mut copied) = (String::with_capacity(self.source.len() * 9 / 8), 0);
        for (range, text) in &self.edits {
            source += &self.source[copied..range.start];
            source += text;
            copied = range.end;
        }
        Ok(Rewritten { source: source + &self.source[copied..], requires: self.requires })
    }
}

impl Visitor for Rewriter<'_> {
    fn visit_expression(&mut self, expression: &Expression) {
        let closer = match expression {
            Expression::UnaryOperator { unop: UnOp::Hash(hash), expression } => {
                self.edits.push((span(hash), format!(" {RESERVED}len(")));
                Some(end_of(expression))
            }
            Expression::BinaryOperator { lhs, binop: binop @ (BinOp::Percent(_) | BinOp::Caret(_)), rhs } => {
                self.rewrite_binary(lhs, binop, rhs)
            }
            _ => None,
        };
        self.closers.push(closer);
    }

    fn visit_expression_end(&mut self, _: &Expression) {
        if let Some(at) = self.closers.pop().flatten() {
            self.insert(at, ")");
        }
    }

    fn visit_compound_assignment(&mut self, assignment: &ast::CompoundAssignment) {
        let (helper, operator) = match assignment.compound_operator() {
            CompoundOp::PercentEqual(operator) => ("mod", operator),
            CompoundOp::CaretEqual(operator) => ("pow", operator),
            _ => return,
        };
        let start = assignment.lhs().start_position().map_or(0, |position| position.bytes());
        match self.short_text(start..end_of_var(assignment.lhs())).filter(|_| is_repeatable_var(assignment.lhs())) {
            Some(target) => {
                self.edits.push((span(operator), format!("= {RESERVED}{helper}({target},")));
                self.insert(end_of(assignment.rhs()), ")");
            }
            None => {
                let problem = Problem::new(format!("`{}` needs a simple target", operator.token()));
                self.fail(start, problem.help("spell it out, as in `x = x % y`"));
            }
        }
    }

    fn visit_generic_for(&mut self, generic_for: &ast::GenericFor) {
        let (start, end) = (span(generic_for.in_token()).end, span(generic_for.do_token()).start);
        let general = vec![(start..start, format!(" {RESERVED}iter(")), (end..end, ") ".into())];
        match sole_call(generic_for) {
            Some((name, _)) if is_name(name, "ipairs") => self.ipairs.loops.push([Vec::new(), general]),
            Some((name, parentheses)) if is_name(name, "pairs") => {
                let counted = self.counted_loop(generic_for, parentheses).unwrap_or_else(|| general.clone());
                self.pairs.loops.push([counted, general]);
            }
            _ => self.edits.extend(general),
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.visit_chain(call.prefix(), call.suffixes().next());
    }

    fn visit_var_expression(&mut self, chain: &ast::VarExpression) {
        self.visit_chain(chain.prefix(), chain.suffixes().next());
    }

    fn visit_var(&mut self, var: &Var) {
        if let Var::Name(name) = var
            && is_name(name, "require")
        {
            self.refuse_computed_require(name);
        }
    }

    fn visit_identifier(&mut self, token: &Token) {
        self.ipairs.mentions += usize::from(is_name(token, "ipairs"));
        self.pairs.mentions += usize::from(is_name(token, "pairs"));
        if self.source[span(token)].starts_with(RESERVED) {
            self.fail(span(token).start, format!("names that start with `{RESERVED}` are the engine's").into());
        }
    }
}
