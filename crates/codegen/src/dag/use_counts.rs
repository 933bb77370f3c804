//! Who uses each node. Dead nodes count as no users.

use base::{Idx, IdxVec};
use ops::{Extension, Flags, Op};

use super::{Dag, Value};
use crate::function::Block;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub count: u32,
    /// How many of the uses are as the address of an access, or as a term of one.
    pub as_address: u32,
    /// Equal for two nodes of one block if nothing with an effect runs from the first up to the second.
    pub epoch: u32,
    /// How users want it extended, as bits.
    wishes: u8,
    /// How the first user that extends it to the width of an address does so, if one does.
    pub widening: Extension,
}

const SIGNED: u8 = 1;
const UNSIGNED: u8 = 2;
/// Only its sign is asked for, which is a little easier to test once it is extended.
const SIGN_TESTED: u8 = 4;

impl Usage {
    /// Whether its users are best served if it is extended with its sign.
    pub fn prefers_sign(self) -> bool {
        self.wishes & SIGNED != 0 || self.wishes == SIGN_TESTED
    }
}

#[derive(Default)]
pub struct UseCounts(IdxVec<Value, Usage>);

impl UseCounts {
    /// `order` lists the blocks that can be reached, each after its dominators.
    pub fn count(&mut self, dag: &Dag, order: &[u32]) {
        self.0.reset(dag.nodes.len(), Usage::default());
        let mut epoch = 0;
        for block in order.iter().rev().map(|&block| Block(block)) {
            for edge in dag.edges(block) {
                dag.arguments(edge).iter().for_each(|&argument| self.0[argument].count += 1);
            }
            for &value in dag.listed(block).iter().rev() {
                let effects = u32::from(dag.has_effect(value));
                if effects | self.0[value].count == 0 {
                    continue;
                }
                epoch += effects;
                self.0[value].epoch = epoch;
                self.count_operands(dag, value);
            }
        }
    }

    #[inline]
    fn count_operands(&mut self, dag: &Dag, user: Value) {
        let node = &dag[user];
        let usage = self.0[user];
        let addresses = match node.op {
            Op::Load => 0b01,
            Op::Store => 0b10,
            Op::BuildPair if usage.as_address > 0 => return self.count_whole(dag, user),
            Op::SignExtend | Op::ZeroExtend if node.vt == dag.pointer => {
                self.note_widening(dag, user);
                0
            }
            Op::Add | Op::Shl if usage.count == usage.as_address => 0b11,
            _ => 0,
        };
        let wishes = match node.op {
            Op::SignExtend | Op::Sra | Op::SDiv | Op::SRem | Op::SintToFp | Op::SMin | Op::SMax => SIGNED,
            Op::ZeroExtend => UNSIGNED,
            Op::SetCc if node.condition().is_signed() => {
                if dag.comparison(user).is_some_and(|it| dag.sign_test(it).is_some()) { SIGN_TESTED } else { SIGNED }
            }
            _ => 0,
        };
        for (position, &operand) in dag.operands(user).iter().enumerate() {
            let usage = &mut self.0[operand];
            usage.count += 1;
            usage.as_address += addresses >> position.min(2) & 1;
            usage.wishes |= wishes;
        }
    }

    /// Extending with zeros may make the narrow value dearer, so that counts only where it is sure to be needed.
    fn note_widening(&mut self, dag: &Dag, user: Value) {
        let (node, narrow) = (&dag[user], dag.operand(user, 0));
        if node.op == Op::SignExtend {
            self.0[narrow].widening = Extension::Sign;
        } else if node.block == dag[narrow].block && !node.flags.has(Flags::NON_NEGATIVE) {
            self.0[narrow].widening = Extension::Zero;
        }
    }

    /// An address may take in the operation that a pair stands for, and then needs that one's operands.
    #[cold]
    fn count_whole(&mut self, dag: &Dag, pair: Value) {
        dag.operands(pair).iter().for_each(|&half| self.0[half].count += 1);
        for &operand in dag.wholes.get(&pair).map_or(&[][..], |&whole| dag.operands(whole)) {
            self.0[operand].count += 1;
            self.0[operand].as_address += 1;
        }
    }

    /// Nothing is known of a node that was made later.
    #[inline]
    pub fn of(&self, value: Value) -> Usage {
        self.0.as_slice().get(value.index()).copied().unwrap_or_default()
    }
}
