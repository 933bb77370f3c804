//! The DAG as hooks see it.

use ops::{Access, Flags, Op, Vt};
use target::{FeatureSet, Nodes};

use crate::dag::{Dag, UseCounts, Value};
use crate::function::Address;

pub struct View<'a> {
    pub dag: &'a Dag,
    pub features: FeatureSet,
    /// Until selection, uses are not known.
    pub uses: Option<&'a UseCounts>,
}

impl View<'_> {
    fn address(&self, node: u32) -> Option<&Address> {
        let node = &self.dag[Value(node)];
        (node.op == Op::GlobalAddress).then(|| &self.dag.info.addresses[node.address()])
    }

    /// The arguments `N` and `Imm` of a hook on one node.
    #[inline]
    pub fn arguments(&self, value: Value) -> [i64; 2] {
        [value.0.into(), self.value(value.0).unwrap_or(0)]
    }
}

impl Nodes for View<'_> {
    fn features(&self) -> FeatureSet {
        self.features
    }

    fn op(&self, node: u32) -> Op {
        self.dag[Value(node)].op
    }

    fn vt(&self, node: u32) -> Vt {
        self.dag.vt(Value(node))
    }

    #[inline]
    fn value(&self, node: u32) -> Option<i64> {
        let node = &self.dag[Value(node)];
        match node.op {
            Op::Constant | Op::ConstantSplat | Op::ConstantFp | Op::GlobalAddress => Some(node.number()),
            Op::FrameIndex => Some(node.frame_object().0.into()),
            Op::SetCc | Op::SetCcE => Some(node.condition() as i64),
            _ => None,
        }
    }

    fn operand(&self, node: u32, index: usize) -> Option<u32> {
        self.dag.operands(Value(node)).get(index).map(|operand| operand.0)
    }

    fn lane(&self, node: u32, index: usize) -> Option<i64> {
        match self.op(node) {
            Op::Shuffle => self.dag.words(Value(node)).get(index).copied(),
            _ => self.dag.constant_lane(Value(node), index),
        }
    }

    fn has_one_use(&self, node: u32) -> bool {
        self.uses.is_some_and(|uses| uses.of(Value(node)).count == 1)
    }

    fn is_unused(&self, node: u32) -> bool {
        self.uses.is_some_and(|uses| uses.of(Value(node)).count == 0)
    }

    fn flags(&self, node: u32) -> Flags {
        self.dag[Value(node)].flags
    }

    fn access(&self, node: u32) -> Option<Access> {
        self.op(node).accesses_memory().then(|| self.dag.access(Value(node)))
    }

    fn symbol_alignment(&self, node: u32) -> u64 {
        let offset = self.dag[Value(node)].number();
        self.address(node).map_or(1, |address| 1 << offset.trailing_zeros().min(address.align_log2.into()))
    }

    fn known_zeros(&self, node: u32) -> u64 {
        self.dag.known_zeros(Value(node))
    }

    fn sign_bits(&self, node: u32) -> u32 {
        self.dag.sign_bits(Value(node))
    }

    fn tls_model(&self, node: u32) -> u8 {
        self.address(node).and_then(|address| address.tls).map_or(0, |model| model as u8 + 1)
    }

    fn is_local_symbol(&self, node: u32) -> bool {
        self.address(node).is_some_and(|address| address.is_local)
    }

    fn is_far(&self, node: u32) -> bool {
        self.address(node).is_some_and(|address| address.is_far)
    }

    fn is_non_lazy(&self, node: u32) -> bool {
        self.address(node).is_some_and(|address| address.avoids_stub)
    }
}
