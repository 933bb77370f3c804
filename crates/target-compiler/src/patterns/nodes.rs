//! `SDNode` records: which operation each is, and what its type profile says.

use base::Result;
use ops::{Op, Vt};
use tablegen::Record;
use target::selection::DeclaredNode;

use super::Patterns;
use super::tree::Shape;
use super::types::{Constraint, Relation};
use crate::{Compiler, bounded};

const GENERIC: &str = "ISD::";

#[derive(Clone)]
pub struct NodeInfo<'r> {
    pub shape: Shape<'r>,
    pub has_result: bool,
    /// `None` if a pattern may name any number.
    pub operands: Option<usize>,
    /// The result is number 0, whether or not there is one.
    pub constraints: Vec<Constraint>,
}

fn has_property(node: Record<'_>, names: &[&str]) -> Result<bool> {
    let properties = node.field("Properties")?.list()?;
    Ok(properties.iter().filter_map(|property| property.as_def()).any(|property| names.contains(&property.name())))
}

fn opcode(node: Record<'_>) -> Result<String> {
    let given = node.field("Opcode")?.str()?;
    Ok(match node.name().strip_prefix("int_") {
        Some(name) if given.is_empty() => format!("llvm.{}", name.replace('_', ".")),
        _ => given.to_owned(),
    })
}

/// A description's own return node is the generic one, whatever stands before its name.
fn generic_name(opcode: &str) -> Option<&str> {
    opcode.strip_prefix(GENERIC).or_else(|| opcode.ends_with("::RET_FLAG").then(|| Op::Return.name()))
}

/// Lists the nodes that are not generic.
pub fn declare(compiler: &mut Compiler<'_>) -> Result<()> {
    let mut declared = Vec::new();
    for node in compiler.records.derived_from("SDNode") {
        let name = opcode(node)?;
        if generic_name(&name).is_none() {
            let effects = ["SDNPHasChain", "SDNPSideEffect", "SDNPMayLoad", "SDNPMayStore"];
            let passes_bits = node.is_a("Intrinsic") && node.field("passesBits")?.bool()?;
            declared.push((name, has_property(node, &effects)?, passes_bits, node.is_a("OverloadedIntrinsic")));
        }
    }
    declared.sort();
    declared.dedup_by(|later, earlier| later.0 == earlier.0);
    let target = &mut compiler.target;
    target.selection.nodes = declared
        .into_iter()
        .map(|(name, has_effect, passes_bits, is_overloaded)| DeclaredNode {
            name: target.strings.add(&name),
            has_effect,
            passes_bits,
            is_overloaded,
        })
        .collect();
    Ok(())
}

impl<'r> Patterns<'_, 'r> {
    pub(super) fn node_info(&mut self, node: Record<'r>) -> Result<NodeInfo<'r>> {
        if let Some(known) = self.nodes.get(&node.id()) {
            return Ok(known.clone());
        }
        let profile = node.field("TypeProfile")?.def()?;
        let results = bounded(profile.field("NumResults")?, 0u8, 1)?;
        let operands = usize::try_from(bounded(profile.field("NumOperands")?, -1, 32)?).ok();
        let last = operands.unwrap_or(0) as i64 + i64::from(results) - 1;
        let constraints = profile.field("Constraints")?.list()?.iter();
        let constraints =
            constraints.map(|constraint| self.constraint(constraint.def()?, 1 - usize::from(results), last));
        let constraints = constraints.collect::<Result<_>>()?;
        let info = NodeInfo { shape: self.operation(node)?, has_result: results == 1, operands, constraints };
        self.nodes.insert(node.id(), info.clone());
        Ok(info)
    }

    fn operation(&self, node: Record<'r>) -> Result<Shape<'r>> {
        let name = opcode(node)?;
        let unknown = |name: &str| {
            node.error(format!("there is no generic operation `{name}`"))
                .suggest(name, Op::ALL.iter().map(|op| op.name()))
        };
        let (op, data) = match generic_name(&name) {
            Some(generic) => {
                let joins = Op::from_name(node.field("Joins")?.str()?).map(|op| op as u32);
                (Op::from_name(generic).ok_or_else(|| unknown(generic))?, joins)
            }
            None => {
                let (op, data) = self.compiler.target.node_named(&name).ok_or_else(|| unknown(&name))?;
                (op, Some(data))
            }
        };
        Ok(Shape::Operation { op, data, commutes: op.commutes() || has_property(node, &["SDNPCommutative"])? })
    }

    fn constraint(&self, record: Record<'r>, shift: usize, last: i64) -> Result<Constraint> {
        let position = |field| Ok(bounded(record.field(field)?, 0, last)? as usize + shift);
        let first = position("OperandNum")?;
        let within = |wanted: &dyn Fn(Vt) -> bool| Ok(Constraint::Within(first, self.universe.all(wanted)));
        let relation = match record.field("Kind")?.str()? {
            "is" => {
                let named = self.compiler.vt(record.field("VT")?)?;
                return within(&|vt| vt == named);
            }
            "int" => return within(&Vt::is_int),
            "float" => return within(&Vt::is_float),
            "vector" => return within(&Vt::is_vector),
            "scalar" => return within(&|vt| !vt.is_vector()),
            "same" => Relation::Same,
            "narrower" => Relation::Narrower,
            "lanes" => Relation::Lanes,
            "size" => Relation::Size,
            "element" => Relation::Element,
            "part" => Relation::Part,
            "truth" => Relation::Truth,
            _ => return Err(record.error("use one of the prelude's `SDTCis...` classes")),
        };
        Ok(Constraint::Related(relation, first, position("OtherOperandNum")?))
    }
}
