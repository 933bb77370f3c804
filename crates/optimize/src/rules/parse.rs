//! Reads the rules, and works out which terms have the same width. The text is part of the program, so a mistake in it
//! is a panic.

use ops::{CondCode, Flags, Op};

use super::{Head, MOST_NAMES, MOST_WIDTHS, Query, Rule, Shape, Term};

pub fn parse(text: &str) -> Vec<Rule> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(|line| (0..).map_while(move |choice| choose(line, choice))).map(rule).collect()
}

/// The line with the same choice made in each `[a|b]`.
fn choose(line: &str, choice: usize) -> Option<String> {
    if !line.contains('[') {
        return (choice == 0).then(|| line.to_owned());
    }
    let parts = line.split(['[', ']']).enumerate();
    parts.map(|(position, part)| if position % 2 == 0 { Some(part) } else { part.split('|').nth(choice) }).collect()
}

fn rule(text: String) -> Rule {
    let mut parser = Parser { rest: &text, names: Vec::new(), classes: vec![0] };
    let mut pattern = parser.term();
    assert!(parser.eat("=>"), "`{text}` has no result");
    let mut result = parser.term();
    parser.unite(pattern.width, result.width);
    let mut conditions = Vec::new();
    while parser.eat("if") || parser.eat(",") {
        conditions.push(parser.term());
        parser.unite(0, conditions[conditions.len() - 1].width);
    }
    assert!(parser.rest.is_empty() && parser.names.len() <= MOST_NAMES, "`{text}` cannot be read");
    let mut widths = vec![parser.class(0)];
    parser.number_widths(&mut pattern, &mut widths);
    let bound = widths.len();
    conditions.iter_mut().chain([&mut result]).for_each(|term| parser.number_widths(term, &mut widths));
    assert!(widths.len() == bound && bound <= MOST_WIDTHS, "the pattern of `{text}` leaves a width open");
    Rule { text, pattern, result, conditions }
}

struct Parser<'t> {
    rest: &'t str,
    /// With the width of each.
    names: Vec<(&'t str, u8)>,
    /// A forest of the widths that are equal.
    classes: Vec<u8>,
}

impl<'t> Parser<'t> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'t str {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) =
            rest.split_at(rest.find(|it: char| !it.is_alphanumeric() && it != '-').unwrap_or(rest.len()));
        word
    }

    fn class(&self, mut width: u8) -> u8 {
        while self.classes[usize::from(width)] != width {
            width = self.classes[usize::from(width)];
        }
        width
    }

    fn unite(&mut self, one: u8, other: u8) {
        let class = self.class(one);
        self.classes[usize::from(class)] = self.class(other);
    }

    fn number_widths(&self, term: &mut Term, widths: &mut Vec<u8>) {
        let class = self.class(term.width);
        widths.extend((!widths.contains(&class)).then_some(class));
        term.width = widths.iter().position(|&it| it == class).unwrap_or(0) as u8;
        term.operands.iter_mut().for_each(|operand| self.number_widths(operand, widths));
    }

    fn term(&mut self) -> Term {
        let (word, width) = (self.word(), self.classes.len() as u8);
        self.classes.push(width);
        if self.eat(":") {
            let term = self.term();
            self.leaf(word, term.width);
            return term;
        }
        let mut flags = Flags::NONE;
        while self.eat(".") {
            flags = flags | flag(self.word());
        }
        let is_private = self.eat("!");
        if !self.eat("(") {
            let shape = self.leaf(word, width);
            return Term { shape, width, is_constant: !matches!(shape, Shape::Variable(_)), operands: Vec::new() };
        }
        let mut operands = vec![self.term()];
        while self.eat(",") {
            operands.push(self.term());
        }
        assert!(self.eat(")"), "`{word}` lacks its `)`");
        let shape = query(word).map_or_else(|| Shape::Operation { head: head(word), flags, is_private }, Shape::Query);
        for (position, operand) in operands.iter().enumerate() {
            match shape {
                Shape::Operation { head: Head::Apply(Op::ZeroExtend | Op::SignExtend | Op::Truncate), .. } => {}
                Shape::Operation { head: Head::Select, .. } if position == 0 => self.unite(operand.width, 0),
                Shape::Operation { head, .. }
                    if matches!(head, Head::Compare(_)) || matches!(head, Head::Apply(op) if op.is_test()) =>
                {
                    self.unite(operand.width, operands[0].width);
                    self.unite(width, 0);
                }
                _ => self.unite(operand.width, width),
            }
        }
        let is_constant = matches!(shape, Shape::Query(_)) || operands.iter().all(|operand| operand.is_constant);
        Term { shape, width, is_constant, operands }
    }

    fn leaf(&mut self, word: &'t str, width: u8) -> Shape {
        if let Some(shape) = word.parse().ok().map(Shape::Number).or((word == "min").then_some(Shape::Least)) {
            return shape;
        }
        let number = self.names.iter().position(|name| name.0 == word).unwrap_or_else(|| {
            self.names.push((word, width));
            self.names.len() - 1
        });
        self.unite(width, self.names[number].1);
        if word.starts_with(char::is_uppercase) { Shape::Constant(number as u8) } else { Shape::Variable(number as u8) }
    }
}

fn flag(word: &str) -> Flags {
    match word {
        "nsw" => Flags::NO_SIGNED_WRAP,
        "nuw" => Flags::NO_UNSIGNED_WRAP,
        "exact" => Flags::EXACT,
        "nneg" => Flags::NON_NEGATIVE,
        _ => panic!("`{word}` is no flag"),
    }
}

fn query(word: &str) -> Option<Query> {
    [("bits", Query::Bits), ("ones", Query::Ones), ("possible", Query::Possible)]
        .into_iter()
        .find(|it| it.0 == word)
        .map(|it| it.1)
}

fn head(word: &str) -> Head {
    use CondCode::{Eq, Ge, Gt, Le, Lt, Ne, Uge, Ugt, Ule, Ult};
    const CODES: [(&str, CondCode); 10] = [
        ("eq", Eq),
        ("ne", Ne),
        ("slt", Lt),
        ("sle", Le),
        ("sgt", Gt),
        ("sge", Ge),
        ("ult", Ult),
        ("ule", Ule),
        ("ugt", Ugt),
        ("uge", Uge),
    ];
    match word {
        "select" => Head::Select,
        "lshr" => Head::Apply(Op::Srl),
        "ashr" => Head::Apply(Op::Sra),
        "zext" => Head::Apply(Op::ZeroExtend),
        "sext" => Head::Apply(Op::SignExtend),
        "trunc" => Head::Apply(Op::Truncate),
        _ if let Some(&(_, code)) = CODES.iter().find(|it| it.0 == word) => Head::Compare(code),
        _ => {
            let op = Op::ALL.iter().find(|op| op.name().eq_ignore_ascii_case(word));
            Head::Apply(*op.unwrap_or_else(|| panic!("`{word}` is no operation")))
        }
    }
}
