//! Makes the generic nodes of an `Expand`.

use ops::Op;
use target::selection::Make;

use super::{Item, Program, mistake};
use crate::attempt::Step;
use crate::machine::Operand;
use crate::source::{Filling, Node, NodeId, constant_op};

impl Program<'_> {
    /// A node that an `Expand` makes.
    pub(super) fn generic(&mut self, make: Make) -> Step<NodeId> {
        let (t, numbers) = (self.t, &self.t.target.selection.numbers);
        let lanes_at = |start: u32, vt: ops::Vt| &numbers[start as usize..][..vt.lanes() as usize];
        let node = match (make, self.stack.last()) {
            (Make::Vector(vt, start), _) => Node::new(
                t,
                Some(Op::ConstantVector),
                vt,
                lanes_at(start, vt).iter().map(|&it| t.number(vt.bits(), it)),
            ),
            (Make::Constant(vt), Some(&Item::Ready(Operand::Number(number)))) => {
                self.pop();
                Node::splat(t, constant_op(vt), vt, t.sext(number, vt.bits()))
            }
            (Make::Generic { op: Op::Undef, vt, .. }, _) => Node::undefined(t, vt),
            (Make::Generic { op, vt, count, data }, _) => {
                let operand = |item| if let Item::Node(id) = item { Ok(id) } else { mistake("gives a node no value") };
                let operands = self.stack.split_off(self.stack.len() - usize::from(count));
                let mut node = Node::new(t, Some(op), vt, []);
                (node.operands, node.attribute) = (operands.into_iter().map(operand).collect::<Step<_>>()?, data);
                node.order = if op == Op::Shuffle { lanes_at(data, vt).to_vec() } else { Vec::new() };
                self.source.filling = Filling::Unknown;
                return self.source.evaluate(node);
            }
            _ => return mistake("makes a constant of what is no number"),
        };
        Ok(self.source.add(node))
    }
}
