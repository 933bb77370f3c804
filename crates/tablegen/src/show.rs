//! Values, types and records as they would be written.

use base::Slice;

use crate::operator::{ListOp, Op};
use crate::store::{RecordId, Store};
use crate::term::{Node, Term};
use crate::types::{Shape, Type};

impl Store {
    pub fn show(&self, term: Term) -> String {
        match self.node(term) {
            Node::Unset => "?".into(),
            Node::Bit(bit) => u8::from(bit).to_string(),
            Node::Int(number) => number.to_string(),
            Node::Str { text, is_code: true, .. } => format!("[{{{}}}]", self.text(text)),
            Node::Str { text, .. } => format!("\"{}\"", self.text(text)),
            Node::Bits(bits) => format!("{{ {} }}", self.show_all(self.items(bits).iter().rev())),
            Node::List(items) => format!("[{}]", self.show_all(self.items(items))),
            Node::Dag(parts) => self.show_dag(self.items(parts), Self::show),
            Node::Def(id) => self.name(id).into(),
            Node::Var(name) => self.text(name).into(),
            Node::Local(local) => self.text(self.local_names[local]).into(),
            Node::BitOf(whole, index) => format!("{}{{{index}}}", self.show(whole)),
            Node::Op(op, operands) => self.show_op(op, self.items(operands), self.type_of(term)),
        }
    }

    /// On one line, and without the made-up names that mean nothing to the author.
    pub fn show_as_written(&self, term: Term) -> String {
        match self.node(term) {
            Node::Def(id) => self.name_as_written(id),
            Node::Dag(parts) => self.show_dag(self.items(parts), Self::show_as_written),
            Node::List(items) => format!("[{}]", self.show_all_as_written(items)),
            Node::Str { is_code: true, .. } => self.show(term).split_whitespace().collect::<Vec<_>>().join(" "),
            _ => self.show(term),
        }
    }

    pub fn name_as_written(&self, id: RecordId) -> String {
        let body = &self.records[id];
        match (body.instance_of, body.superclasses.last()) {
            (Some((class, arguments)), _) => format!("{}<{}>", self.name(class), self.show_all_as_written(arguments)),
            (None, Some(&class)) if body.is_anonymous => format!("{}<...>", self.name(class)),
            (None, _) => self.name(id).into(),
        }
    }

    fn show_all_as_written(&self, terms: Slice) -> String {
        let given = self.items(terms).iter().filter(|&&term| term != Term::OMITTED);
        given.map(|&term| self.show_as_written(term)).collect::<Vec<_>>().join(", ")
    }

    /// For messages.
    pub fn show_briefly(&self, term: Term) -> String {
        const LONGEST: usize = 120;
        let text = self.show(term);
        text.char_indices().nth(LONGEST).map_or(text.clone(), |(end, _)| format!("{}...", &text[..end]))
    }

    fn show_all<'a>(&self, terms: impl IntoIterator<Item = &'a Term>) -> String {
        terms.into_iter().map(|&term| self.show(term)).collect::<Vec<_>>().join(", ")
    }

    fn show_dag(&self, parts: &[Term], show: fn(&Self, Term) -> String) -> String {
        let mut text = String::from("(");
        for (index, pair) in parts.chunks_exact(2).enumerate() {
            text += ["", " ", ", "][index.min(2)];
            text += &show(self, pair[0]);
            if let Some(name) = self.as_str(pair[1]) {
                text.extend([":$", name]);
            }
        }
        text + ")"
    }

    fn show_op(&self, op: Op, operands: &[Term], ty: Type) -> String {
        let (name, operand) = (op.spelling(), |index: usize| self.show(operands[index]));
        let local = |local| self.text(self.local_names[local]);
        match op {
            Op::Field(field) => format!("{}.{}", operand(0), self.text(field)),
            Op::Instance(class) => {
                format!("{}<{}>", self.name(class), self.show_all(operands.iter().filter(|&&it| it != Term::OMITTED)))
            }
            Op::List(ListOp::Item | ListOp::Slice) => format!("{}[{}]", operand(0), operand(1)),
            Op::List(ListOp::Through) => format!("{}...{}", operand(0), operand(1)),
            Op::Foreach(item) | Op::Filter(item) => format!("!{name}({}, {})", local(item), self.show_all(operands)),
            Op::Foldl(sum, item) => {
                format!("!foldl({}, {}, {}, {}, {})", operand(0), operand(1), local(sum), local(item), operand(2))
            }
            Op::Cond => {
                let cases = (0..operands.len()).step_by(2).map(|at| format!("{}: {}", operand(at), operand(at + 1)));
                format!("!cond({})", cases.collect::<Vec<_>>().join(", "))
            }
            Op::Isa(ty) | Op::Exists(ty) => format!("!{name}<{}>({})", self.show_type(ty), operand(0)),
            Op::Cast | Op::Convert => format!("!cast<{}>({})", self.show_type(ty), operand(0)),
            _ => format!("!{name}({})", self.show_all(operands)),
        }
    }

    pub fn show_type(&self, ty: Type) -> String {
        match self.types.shape(ty) {
            Shape::Any => "?".into(),
            Shape::Bit => "bit".into(),
            Shape::Int => "int".into(),
            Shape::String => "string".into(),
            Shape::Dag => "dag".into(),
            Shape::Bits(width) => format!("bits<{width}>"),
            Shape::List(item) => format!("list<{}>", self.show_type(*item)),
            Shape::Record(classes) if classes.len() == 1 => self.name(classes[0]).into(),
            Shape::Record(classes) => {
                format!("{{{}}}", classes.iter().map(|&class| self.name(class)).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What `!repr` gives for a def.
    pub fn show_record(&self, id: RecordId) -> String {
        let body = &self.records[id];
        let mut text = format!("{} {{", self.name(id));
        if !body.superclasses.is_empty() {
            text += "\t//";
            text.extend(body.superclasses.iter().flat_map(|&class| [" ", self.name(class)]));
        }
        text += "\n";
        for (prefix, is_lenient) in [("field ", true), ("", false)] {
            for field in body.fields.iter().filter(|field| field.is_lenient == is_lenient) {
                let ty = if self.is_code(field.value) { "code".into() } else { self.show_type(field.ty) };
                text += &format!("  {prefix}{ty} {} = {};\n", self.text(field.name), self.show(field.value));
            }
        }
        text + "}\n"
    }
}
