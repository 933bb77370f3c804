//! Names, calls and methods.

use std::mem::replace;
use std::ops::Range;

use base::nearest;
use ops::{CondCode, Op, Vt};
use target::hooks::{Expr, NULL};
use target::{Feature, Features};

use super::Type;
use super::cursor::{Cursor, Mistake, Parsed};
use super::lexer::{Kind, Token};
use super::library::{self, Macro, Primitive};
use super::parser::{Parser, Typed};

impl<'a> Parser<'a> {
    /// An expression that starts with a name.
    pub fn named(&mut self) -> Parsed<Typed> {
        let is_call = matches!(self.second(), "(" | "<");
        let name = self.advance();
        if let Some(arguments) = &self.macro_arguments {
            if let Some(index) = name.text.strip_prefix('$').and_then(|digit| digit.parse::<usize>().ok()) {
                return Ok(arguments[index]);
            }
            if let Some(primitive) = library::primitive(name.text) {
                return self.primitive(primitive);
            }
        } else if let Some(local) = self.locals.iter().rposition(|&(known, _)| known == name.text) {
            return Ok(Typed { ty: self.locals[local].1, id: self.add(Expr::Local(local as u8)) });
        }
        match (name.text, Type::named(name.text)) {
            ("CurDAG", _) => Ok(self.constant(0, Type::Context)),
            ("nullptr", _) => Ok(self.constant(NULL, Type::Node)),
            ("Subtarget", _) => self.feature_test(),
            ("cast" | "dyn_cast" | "isa" | "static_cast", _) => self.cast(name.text),
            (_, Some(ty)) => self.construct(ty),
            _ => match (named_constant(name.text), library::CONSTANTS.iter().find(|(known, _)| *known == name.text)) {
                (Some((value, ty)), _) => Ok(self.constant(value, ty)),
                (_, Some(&(_, body))) => self.expand(body, Vec::new(), &name),
                _ if is_call => self.call(&name, "function", library::FUNCTIONS, Vec::new()),
                _ => Err(self.unknown_name(&name)),
            },
        }
    }

    fn unknown_name(&self, name: &Token<'_>) -> Mistake {
        let variables: Vec<&str> = self.locals.iter().map(|&(name, _)| name).collect();
        let mut mistake = unknown(name, "variable", variables);
        mistake
            .notes
            .push("the constants are `MVT::*`, `ISD::*`, `AtomicOrdering::*` and limits like `INT32_MAX`".into());
        mistake
    }

    pub fn method(&mut self, receiver: Typed) -> Parsed<Typed> {
        let name = self.name()?;
        let (noun, methods) = match receiver.ty {
            Type::Node => ("method of a node", library::NODE_METHODS),
            Type::Evt if name.text == "SimpleTy" => return Ok(receiver),
            Type::Evt => ("method of a value type", library::TYPE_METHODS),
            Type::Context => ("method of `CurDAG`", library::DAG_METHODS),
            _ => ("method of a number", &[("value", 1, "$0")][..]),
        };
        self.call(&name, noun, methods, vec![receiver])
    }

    /// Reads the template arguments and the arguments of a macro, which follow those that are `given`.
    fn call(&mut self, name: &Token<'a>, noun: &str, macros: &[Macro], mut given: Vec<Typed>) -> Parsed<Typed> {
        let mut overloads =
            macros.iter().filter(|(names, ..)| names.split('|').any(|known| known == name.text)).peekable();
        let Some(&&(_, wanted, _)) = overloads.peek() else {
            return Err(unknown(name, noun, macros.iter().flat_map(|(names, ..)| names.split('|')).collect()));
        };
        let implicit = given.len();
        if self.eat("<") {
            given.extend(self.list(">", Self::template_argument)?);
        }
        given.extend(self.arguments()?);
        let Some(&(.., body)) = overloads.find(|&&(_, count, _)| count == given.len()) else {
            let message = format!("`{}` takes {} arguments, those in `< >` included", name.text, wanted - implicit);
            return Err(Mistake { at: name.at.clone(), message, notes: Vec::new() });
        };
        self.expand(body, given, name)
    }

    fn arguments(&mut self) -> Parsed<Vec<Typed>> {
        self.expect("(")?;
        self.list(")", Self::expression)
    }

    fn list(&mut self, end: &str, item: fn(&mut Self) -> Parsed<Typed>) -> Parsed<Vec<Typed>> {
        let mut items = Vec::new();
        while self.has_item(end, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads the body of a macro in place of its call, which gets the blame for any mistake.
    fn expand(&mut self, body: &'static str, arguments: Vec<Typed>, call: &Token<'_>) -> Parsed<Typed> {
        let outer = replace(&mut self.cursor, Cursor::new(body));
        let outer_arguments = self.macro_arguments.replace(arguments);
        let value = self.expression();
        (self.cursor, self.macro_arguments) = (outer, outer_arguments);
        value.map_err(|mistake| Mistake { at: call.at.clone(), ..mistake })
    }

    fn primitive(&mut self, primitive: Primitive) -> Parsed<Typed> {
        let arguments = self.arguments()?;
        let second = arguments.get(1).copied().unwrap_or_else(|| self.constant(0, Type::I64));
        let second = self.convert(second, Type::I64)?.id;
        let (expr, ty) = match primitive {
            Primitive::Operator(operator, ty) => {
                (Expr::Binary(operator, self.convert(arguments[0], Type::I64)?.id, second), ty)
            }
            Primitive::Query(query, ty) => (Expr::Query(query, self.convert(arguments[0], Type::Node)?.id, second), ty),
            Primitive::Retype(from, ty) => return Ok(Typed { ty, ..self.convert(arguments[0], from)? }),
        };
        Ok(Typed { id: self.add(expr), ty })
    }

    /// `TYPE(value)`.
    fn construct(&mut self, ty: Type) -> Parsed<Typed> {
        match (&self.arguments()?[..], ty) {
            (_, Type::Context) => Ok(self.constant(0, ty)),
            (&[value], _) | (&[value, _], Type::Node) => self.convert(value, ty),
            _ => Err(self.mistake("a conversion takes one argument")),
        }
    }

    /// `cast<CLASS>(node)` and its like.
    fn cast(&mut self, how: &str) -> Parsed<Typed> {
        self.expect("<")?;
        let class = self.peek().clone();
        let ty = self.type_name().flatten().ok_or_else(|| self.unexpected("a type"))?;
        self.expect(">")?;
        let value = self.construct(ty)?;
        if how.ends_with("cast") && how != "dyn_cast" {
            return Ok(value);
        }
        let Some(&(_, test)) = library::NODE_CLASSES.iter().find(|(known, _)| *known == class.text) else {
            return Err(unknown(
                &class,
                "class of node",
                library::NODE_CLASSES.iter().map(|&(name, _)| name).collect(),
            ));
        };
        let is_one = self.expand(test, vec![value], &class)?;
        if how == "isa" { Ok(is_one) } else { self.expand("$0 ? $1 : nullptr", vec![is_one, value], &class) }
    }

    /// `Subtarget->hasNAME()`.
    fn feature_test(&mut self) -> Parsed<Typed> {
        if !self.eat(".") {
            self.expect("->")?;
        }
        let method = self.name()?;
        let feature = feature_named(self.features, method.text, method.at)?;
        self.expect("(").and_then(|()| self.expect(")"))?;
        Ok(Typed { id: self.add(Expr::HasFeature(feature)), ty: Type::BOOL })
    }
}

/// The feature that `hasNAME` asks for. The name is that of a feature without its punctuation, in any case.
pub fn feature_named(features: &Features, method: &str, at: Range<usize>) -> Parsed<Feature> {
    let plain = |name: &str| name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "").to_ascii_uppercase();
    let wanted = plain(method.strip_prefix("has").or(method.strip_prefix("is")).unwrap_or(method));
    features.list.entries().find(|(_, info)| plain(&info.name) == wanted).map(|(feature, _)| feature).ok_or_else(|| {
        let known: Vec<_> = features.list.iter().map(|info| format!("has{}", plain(&info.name))).collect();
        let name = Token { kind: Kind::Name, text: method, at };
        unknown(&name, "method of `Subtarget`", known.iter().map(String::as_str).collect())
    })
}

fn unknown(name: &Token<'_>, noun: &str, known: Vec<&str>) -> Mistake {
    let mut notes: Vec<_> =
        nearest(name.text, known.iter().copied()).map(|near| format!("did you mean `{near}`?")).into_iter().collect();
    notes.push(format!("a hook can use these: {}", known.join(", ")));
    Mistake { at: name.at.clone(), message: format!("`{}` is no {noun} that hooks know", name.text), notes }
}

/// `MVT::v4i32`, `ISD::ADD` or `ISD::SETEQ`.
pub fn named_constant(name: &str) -> Option<(i64, Type)> {
    if let Some(name) = name.strip_prefix("MVT::") {
        return value_type(name).map(|vt| (vt.0.into(), Type::Evt));
    }
    let name = name.strip_prefix("ISD::")?;
    let number = Op::from_name(name).map(|op| op as i64).or(CondCode::from_name(name).map(|code| code as i64));
    Some((number?, Type::INT))
}

fn value_type(name: &str) -> Option<Vt> {
    if let Some(fixed) = name.strip_prefix("nx") {
        return value_type(fixed)
            .filter(|vt| vt.is_vector() && !vt.is_scalable() && vt.lanes() < Vt::MAX_LANES)
            .map(|vt| vt.scalable(vt.lanes()));
    }
    if let Some(vector) = name.strip_prefix('v') {
        let (lanes, element) = vector.split_at(vector.find(char::is_alphabetic)?);
        return Some(value_type(element)?.with_lanes(lanes.parse().ok().filter(|&lanes| lanes <= Vt::MAX_LANES)?));
    }
    let bits = || name[1..].parse().ok().filter(|&bits| bits <= Vt::MAX_BITS);
    match name {
        "Other" => Some(Vt::NONE),
        "bf16" => Some(Vt::BF16),
        _ if name.starts_with('i') => bits().map(Vt::int),
        _ if name.starts_with('f') => bits().map(Vt::float),
        _ => None,
    }
}
