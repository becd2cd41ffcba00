//! An expression's tokens, as a tree. From the loosest: `||`, `&&`, comparisons, `!`.

use serde_json::Value;

use super::Filter;
use super::expr::{Comparison, Expr, Root};
use super::function::Function;
use super::lexer::{Token, mistake, tokens};
use crate::Invalid;
use crate::text::{fits, shorten};

type Parsed<T = Expr> = Result<T, Invalid>;

pub fn parse(text: &str) -> Parsed {
    if !fits(text, Filter::MAX_EXPR_CHARS) {
        let limit = Filter::MAX_EXPR_CHARS;
        return Err(Invalid::new(format!("filter.expr must be at most {limit} characters")));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
    let expr = parser.any()?;
    match parser.peek() {
        Token::End => Ok(expr),
        _ => Err(parser.wrong("expected &&, || or the end")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(usize, Token<'a>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn any(&mut self) -> Parsed {
        Ok(joined(self.separated("||", Self::all)?, Expr::Any))
    }

    fn all(&mut self) -> Parsed {
        Ok(joined(self.separated("&&", Self::comparison)?, Expr::All))
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.operand()?;
        let comparison = match self.peek() {
            Token::Sign("==") => Comparison::Equal,
            Token::Sign("!=") => Comparison::Unequal,
            Token::Sign("<") => Comparison::Less,
            Token::Sign("<=") => Comparison::AtMost,
            Token::Sign(">") => Comparison::Greater,
            Token::Sign(">=") => Comparison::AtLeast,
            Token::Word("in") => Comparison::In,
            _ => return Ok(left),
        };
        self.next += 1;
        Ok(Expr::Compare(comparison, Box::new([left, self.operand()?])))
    }

    fn operand(&mut self) -> Parsed {
        let start = self.next;
        let token = self.peek().clone();
        self.next += 1;
        match token {
            Token::Literal(value) => Ok(Expr::Literal(value)),
            Token::Word("true") => Ok(Expr::Literal(true.into())),
            Token::Word("false") => Ok(Expr::Literal(false.into())),
            Token::Word("null") => Ok(Expr::Literal(Value::Null)),
            Token::Word(name) if self.take("(") => self.call(name, start),
            Token::Word(name) => self.path(name, start),
            Token::Sign("!") => Ok(Expr::Not(Box::new(self.nested(Self::operand)?))),
            Token::Sign("[") => self.items("]").map(Expr::list),
            Token::Sign("(") => {
                let inner = self.nested(Self::any)?;
                self.close(")").map(|()| inner)
            }
            Token::Sign(_) | Token::End => Err(self.wrong_at(start, "expected a value")),
        }
    }

    fn call(&mut self, name: &str, start: usize) -> Parsed {
        let arguments = self.items(")")?;
        let function =
            Function::new(name, &arguments).map_err(|problem| self.wrong_at(start, &problem))?;
        Ok(Expr::Call(function, arguments))
    }

    fn path(&mut self, name: &str, start: usize) -> Parsed {
        let root = Root::named(name).ok_or_else(|| {
            let problem = format!("{} is unknown; use {}", shorten(name, 60), Root::NAMES);
            self.wrong_at(start, &problem)
        })?;
        let mut steps = Vec::new();
        loop {
            if self.take(".") {
                let Token::Word(name) = *self.peek() else {
                    return Err(self.wrong("expected a name"));
                };
                steps.push(name.to_owned());
                self.next += 1;
            } else if self.take("[") {
                steps.push(match self.peek() {
                    Token::Literal(Value::String(name)) => name.clone(),
                    Token::Literal(position) if position.is_u64() => position.to_string(),
                    _ => return Err(self.wrong("expected a quoted name or a position")),
                });
                self.next += 1;
                self.close("]")?;
            } else {
                return Ok(Expr::Path(root, steps));
            }
        }
    }

    fn items(&mut self, closer: &'static str) -> Parsed<Vec<Expr>> {
        if self.take(closer) {
            return Ok(Vec::new());
        }
        let items = self.separated(",", |parser| parser.nested(Self::any))?;
        self.close(closer).map(|()| items)
    }

    fn separated(
        &mut self,
        sign: &'static str,
        item: fn(&mut Self) -> Parsed,
    ) -> Parsed<Vec<Expr>> {
        let mut items = vec![item(self)?];
        while self.take(sign) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// All recursion passes through here, which bounds the stack for evaluating too.
    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == Filter::MAX_DEPTH {
            return Err(self.wrong(&format!("this is over {} levels deep", Filter::MAX_DEPTH)));
        }
        self.depth += 1;
        let expr = inner(self);
        self.depth -= 1;
        expr
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].1
    }

    fn take(&mut self, sign: &'static str) -> bool {
        let is_next = *self.peek() == Token::Sign(sign);
        self.next += usize::from(is_next);
        is_next
    }

    fn close(&mut self, sign: &'static str) -> Parsed<()> {
        if self.take(sign) { Ok(()) } else { Err(self.wrong(&format!("expected {sign}"))) }
    }

    fn wrong(&self, problem: &str) -> Invalid {
        self.wrong_at(self.next, problem)
    }

    fn wrong_at(&self, token: usize, problem: &str) -> Invalid {
        mistake(self.text, self.tokens[token].0, problem)
    }
}

fn joined(operands: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    <[Expr; 1]>::try_from(operands).map_or_else(join, |[only]| only)
}
