//! From a pattern as it is written to its trees: one for each choice among its fragments' alternatives.

use base::{Result, Slice};
use ops::{CondCode, Extension, Op, Ordering, Vt};
use tablegen::{Argument, Dag, Kind, Record, Value};
use target::Shape as OperandShape;

use super::Patterns;
use super::tree::{MOST_VARIANTS, Shape, Tree, combinations};
use super::types::{NO_VALUE, TypeSet};
use crate::bounded;

const DEEPEST: usize = 64;
const ORDERINGS: [(&str, Ordering); 5] = [
    ("monotonic", Ordering::Monotonic),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcquireRelease),
    ("seq_cst", Ordering::SequentiallyConsistent),
];

/// The arguments of the fragment that is being written out.
#[derive(Default)]
pub struct Scope<'r> {
    arguments: Vec<(&'r str, Vec<Tree<'r>>)>,
    depth: usize,
}

/// Which operand of a pattern's node is not a value.
fn attribute_position(op: Op, count: usize) -> Option<usize> {
    match op {
        Op::Br => Some(0),
        Op::SignExtendInReg | Op::BrCond => Some(1),
        Op::SetCc | Op::SetCcE | Op::Shuffle => Some(2),
        Op::Gather | Op::Scatter => Some(4),
        Op::SegmentLoad | Op::SegmentStore => count.checked_sub(1),
        _ => None,
    }
}

impl<'r> Patterns<'_, 'r> {
    pub(super) fn parse(&mut self, value: Value<'r>) -> Result<Vec<Tree<'r>>> {
        self.argument(Argument { value, name: None }, &Scope::default())
    }

    fn argument(&mut self, Argument { value, name }: Argument<'r>, scope: &Scope<'r>) -> Result<Vec<Tree<'r>>> {
        let passed = scope.arguments.iter().find(|(formal, _)| Some(*formal) == name);
        let mut trees = match (value.kind(), passed) {
            (Kind::Def(class), Some((_, trees))) if class.name() != "node" => {
                let leaves = self.leaf(class, value, scope)?;
                let joint: Vec<_> =
                    trees.iter().flat_map(|tree| leaves.iter().filter_map(|leaf| both(tree, leaf))).collect();
                return match trees.first() {
                    Some(given) if joint.is_empty() => {
                        Err(given.written.mismatch(&format!("what `{}` matches", class.name())))
                    }
                    _ => Ok(joint),
                };
            }
            (_, Some((_, trees))) => return Ok(trees.clone()),
            (Kind::Unset, _) => vec![Tree::leaf(Shape::Any, value, self.universe.values())],
            (Kind::Def(record), _) => self.leaf(record, value, scope)?,
            (Kind::Dag(dag), _) => self.application(dag, scope)?,
            _ => vec![Tree::leaf(Shape::Number(value.int()?), value, self.universe.values())],
        };
        if scope.depth == 0 {
            let on_operator = value.as_dag().and_then(Dag::name);
            trees.iter_mut().for_each(|tree| tree.names.extend(name.into_iter().chain(on_operator)));
        }
        Ok(trees)
    }

    fn only(&self, vt: Vt) -> TypeSet {
        self.universe.all(|legal| legal == vt)
    }

    fn leaf(&mut self, record: Record<'r>, value: Value<'r>, scope: &Scope<'r>) -> Result<Vec<Tree<'r>>> {
        let (shape, types) = match record.name() {
            "node" => (Shape::Any, self.universe.values()),
            "bb" => (Shape::Block, NO_VALUE),
            "cond" => (Shape::Attribute { allowed: u64::MAX, table: Slice::default() }, NO_VALUE),
            _ if record.is_a("SDPatternOperator") => return self.apply(record, value, Vec::new(), scope),
            _ if record.is_a("ValueType") => (Shape::Any, self.only(self.compiler.vt(value)?)),
            _ if record.is_a("ComplexPattern") => self.complex(record, Vec::new())?,
            _ if record.is_a("LaneChoice") => (Shape::LaneChoice(record), NO_VALUE),
            _ if record.is_a("DAGOperand") => return self.operand(value).map(|tree| vec![tree]),
            _ => (self.attribute(record, value)?, NO_VALUE),
        };
        Ok(vec![Tree::leaf(shape, value, types)])
    }

    fn complex(&self, record: Record<'r>, results: Vec<&'r str>) -> Result<(Shape<'r>, TypeSet)> {
        Ok((Shape::Complex { record, results }, self.only(self.compiler.vt(record.field("Ty")?)?)))
    }

    fn operand(&self, value: Value<'r>) -> Result<Tree<'r>> {
        let (kind, target) = (self.compiler.operands.get(value)?, &self.compiler.target);
        match &target.operands[kind].shape {
            &OperandShape::Register { class, .. } => {
                Ok(Tree::leaf(Shape::Any, value, self.universe.all(|vt| target.registers[class].types.contains(&vt))))
            }
            OperandShape::Immediate(immediate) if immediate.vt == Vt::NONE => {
                Ok(Tree::leaf(Shape::Block, value, NO_VALUE))
            }
            OperandShape::Immediate(immediate) if immediate.is_float() => {
                let shape = Shape::Operation { op: Op::ConstantFp, data: None, commutes: false };
                Ok(Tree { fits: vec![kind], ..Tree::leaf(shape, value, self.only(immediate.vt)) })
            }
            OperandShape::Immediate(_) => {
                let shape = Shape::Operation { op: Op::Constant, data: None, commutes: false };
                Ok(Tree { fits: vec![kind], ..Tree::leaf(shape, value, self.universe.all(Vt::is_int)) })
            }
            OperandShape::Compound { .. } => {
                Err(value.error("an operand with several parts cannot be matched").note("use a `ComplexPattern` here"))
            }
        }
    }

    fn attribute(&mut self, record: Record<'r>, value: Value<'r>) -> Result<Shape<'r>> {
        let code = |value: Value<'r>| {
            let code = value.as_def().and_then(|code| CondCode::from_name(code.name()));
            code.map(|code| code as usize).ok_or_else(|| {
                value.mismatch("a register class, a type, an operand, a fragment, a `ComplexPattern` or a condition")
            })
        };
        let (mut allowed, mut table) = (0, Vec::new());
        if record.is_a("Conditions") {
            let (codes, numbers) = (record.field("Codes")?.list()?, record.field("Numbers")?.list()?);
            if codes.len() != numbers.len() {
                return Err(record.error("there must be one number for each condition"));
            }
            table.resize(CondCode::Ne as usize + 1, 0);
            for (condition, number) in codes.iter().zip(numbers.iter()) {
                allowed |= 1 << code(condition)?;
                table[code(condition)?] = number.int()?;
            }
        } else if record.is_a("Scales") {
            for scale in record.field("Choices")?.list()?.iter() {
                allowed |= 1 << bounded(scale, 1, 63)?;
            }
        } else {
            allowed = 1 << code(value)?;
        }
        Ok(Shape::Attribute { allowed, table: self.numbers(&table) })
    }

    fn application(&mut self, dag: Dag<'r>, scope: &Scope<'r>) -> Result<Vec<Tree<'r>>> {
        let (operator, written) = (dag.operator().def()?, dag.value());
        if operator.name() == "lanes" {
            let lanes = dag.args().map(|lane| lane.value.int()).collect::<Result<Vec<_>>>()?;
            let types =
                self.universe.all(|vt| vt.is_vector() && !vt.is_scalable() && vt.lanes() as usize == lanes.len());
            return Ok(vec![Tree::leaf(Shape::Lanes(lanes), written, types)]);
        }
        if operator.is_a("ComplexPattern") {
            let results = dag.args().map(|result| result.name).collect::<Option<Vec<_>>>();
            let count = operator.field("NumOperands")?.int()?;
            let results = results.filter(|results| results.len() as i64 == count);
            let results =
                results.ok_or_else(|| written.error(format!("write a name for each of its {count} operands")))?;
            let (shape, types) = self.complex(operator, results)?;
            return Ok(vec![Tree::leaf(shape, written, types)]);
        }
        let mut arguments = dag.args().map(|argument| self.argument(argument, scope)).collect::<Result<Vec<_>>>()?;
        if operator.is_a("SDPatternOperator") {
            return self.apply(operator, written, arguments, scope);
        }
        match (operator.name(), arguments.pop().filter(|_| arguments.is_empty())) {
            ("node", Some(trees)) => Ok(trees),
            (_, Some(trees)) if operator.is_a("ValueType") => {
                Ok(restricted(trees, self.only(self.compiler.vt(dag.operator())?)))
            }
            (_, Some(mut trees)) if operator.is_a("SDNodeXForm") => {
                let transform = self.transform(operator)?;
                for tree in &mut trees {
                    (tree.transform, tree.hooks) = (transform, Vec::new());
                }
                Ok(trees)
            }
            _ => Err(dag.operator().mismatch("an operation, a fragment, or a type with one argument")),
        }
    }

    fn apply(
        &mut self,
        operator: Record<'r>,
        written: Value<'r>,
        arguments: Vec<Vec<Tree<'r>>>,
        scope: &Scope<'r>,
    ) -> Result<Vec<Tree<'r>>> {
        let trees = match operator.is_a("PatFrags") {
            true => self.fragment(operator, written, arguments, scope.depth + 1)?,
            false => {
                let nodes = combinations(arguments).into_iter().map(|children| self.node(operator, written, children));
                nodes.collect::<Result<_>>()?
            }
        };
        if trees.len() > MOST_VARIANTS {
            return Err(written.error(format!("this pattern has more than {MOST_VARIANTS} alternatives")));
        }
        Ok(trees)
    }

    fn node(&mut self, operator: Record<'r>, written: Value<'r>, children: Vec<Tree<'r>>) -> Result<Tree<'r>> {
        let info = self.node_info(operator)?;
        if let Some(count) = info.operands.filter(|&count| count != children.len()) {
            return Err(written.error(format!("`{}` takes {count} operands, not {}", operator.name(), children.len())));
        }
        let types = if info.has_result { self.universe.values() } else { NO_VALUE };
        let mut tree = Tree { children, constraints: info.constraints, ..Tree::leaf(info.shape, written, types) };
        let attribute = tree.op().and_then(|op| attribute_position(op, tree.children.len()));
        let is_shuffle = tree.op() == Some(Op::Shuffle);
        for (position, child) in tree.children.iter_mut().enumerate() {
            if attribute == Some(position) {
                self.make_attribute(child, is_shuffle)?;
            } else if !child.is_operand() && !matches!(child.shape, Shape::Lanes(_)) {
                return Err(child.written.mismatch("a value"));
            }
        }
        Ok(tree)
    }

    fn make_attribute(&self, tree: &mut Tree<'r>, is_shuffle: bool) -> Result<()> {
        let named_type =
            tree.written.as_def().filter(|def| def.is_a("ValueType")).map(|_| self.compiler.vt(tree.written));
        let allowed = match (&tree.shape, named_type.transpose()?) {
            (Shape::Lanes(_) | Shape::LaneChoice(_), _) if is_shuffle => None,
            _ if is_shuffle => return Err(tree.written.mismatch("`(lanes ...)` or a `LaneChoice`")),
            (Shape::Attribute { .. } | Shape::Block, _) => None,
            (Shape::Any, Some(vt)) if vt.bits() < 64 => Some(1 << vt.bits()),
            (Shape::Any, None) => Some(u64::MAX),
            (&Shape::Number(number @ 0..64), _) => Some(1 << number),
            _ => return Err(tree.written.mismatch("a condition, a type, a scale or a label, as this operation needs")),
        };
        if let Some(allowed) = allowed {
            tree.shape = Shape::Attribute { allowed, table: Slice::default() };
        }
        tree.types = NO_VALUE;
        Ok(())
    }

    fn fragment(
        &mut self,
        fragment: Record<'r>,
        written: Value<'r>,
        arguments: Vec<Vec<Tree<'r>>>,
        depth: usize,
    ) -> Result<Vec<Tree<'r>>> {
        let formals = fragment.field("Operands")?.dag()?;
        if formals.len() != arguments.len() {
            let (name, count) = (fragment.name(), formals.len());
            return Err(written.error(format!("`{name}` takes {count} operands, not {}", arguments.len())));
        }
        if depth > DEEPEST {
            return Err(fragment.error(format!("fragments may be nested at most {DEEPEST} deep")));
        }
        let scope =
            Scope { arguments: formals.args().map(|formal| formal.name.unwrap_or("")).zip(arguments).collect(), depth };
        let mut trees = Vec::new();
        for value in fragment.field("Fragments")?.list()?.iter() {
            trees.append(&mut self.argument(Argument { value, name: None }, &scope)?);
        }
        let hook = self.node_hook(fragment.field("PredicateCode")?)?;
        let transform = self.transform(fragment.field("OperandTransform")?.def()?)?;
        for tree in &mut trees {
            tree.written = written;
            tree.hooks.extend(hook);
            tree.transform = transform.or(tree.transform);
            self.restrict_access(fragment, tree)?;
        }
        Ok(trees)
    }

    fn restrict_access(&self, fragment: Record<'r>, tree: &mut Tree<'r>) -> Result<()> {
        let test = &mut tree.memory;
        if let Some(memory) = fragment.field("MemoryVT")?.if_set() {
            test.memory = self.compiler.vt(memory)?;
        }
        let align = bounded(fragment.field("MinAlignment")?, 1u32, 1 << 16)?;
        test.min_align_log2 = test.min_align_log2.max(align.ilog2() as u8);
        let fields =
            [("IsAnyExtLoad", Extension::Any), ("IsZeroExtLoad", Extension::Zero), ("IsSignExtLoad", Extension::Sign)];
        for (field, extension) in fields {
            if fragment.field(field)?.int()? != 0 {
                test.extensions |= 1 << extension as u8 | 1 << Extension::Any as u8;
            }
        }
        test.space = test.space.max(bounded(fragment.field("InAddressSpace")?, 0, u16::MAX)?);
        let ordering = fragment.field("MaxOrdering")?;
        if let name @ [_, ..] = ordering.str()?.as_bytes() {
            let known = ORDERINGS.iter().find(|(known, _)| known.as_bytes() == name);
            test.max_ordering = Some(known.ok_or_else(|| ordering.mismatch("an ordering such as \"release\""))?.1);
        }
        Ok(())
    }
}

/// A fragment's argument that must also be what the fragment says of its parameter, as in `simm6:$offset`.
fn both<'r>(argument: &Tree<'r>, leaf: &Tree<'r>) -> Option<Tree<'r>> {
    let mut tree = match (&argument.shape, &leaf.shape) {
        _ if !leaf.is_operand() || !argument.is_operand() => argument.clone(),
        (_, Shape::Any) | (Shape::Number(_), Shape::Operation { op: Op::Constant | Op::ConstantFp, .. }) => {
            argument.clone()
        }
        (Shape::Any, _) => Tree { names: argument.names.clone(), ..leaf.clone() },
        (own, wanted) => (own == wanted && leaf.children.is_empty()).then(|| argument.clone())?,
    };
    tree.types = argument.types & leaf.types;
    tree.hooks = [&argument.hooks[..], &leaf.hooks].concat();
    tree.fits = [&argument.fits[..], &leaf.fits].concat();
    Some(tree)
}

fn restricted(mut trees: Vec<Tree<'_>>, types: TypeSet) -> Vec<Tree<'_>> {
    trees.iter_mut().for_each(|tree| tree.types &= types);
    trees
}
