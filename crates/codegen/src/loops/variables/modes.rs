//! Asks the patterns what an address can hold.

use ops::{Access, Extension, Flags, Op, Vt};

use crate::dag::{Dag, Payload};
use crate::function::Block;
use crate::patterns::{Anything, Matcher, Rules, View};

/// `base + index * scale`, and perhaps an offset, for an access to this type.
#[derive(Clone, Copy, PartialEq)]
pub struct Mode {
    pub memory: Vt,
    pub scale: i64,
    pub has_offset: bool,
}

#[derive(Default)]
pub struct Modes {
    matcher: Option<Box<Matcher>>,
    known: Vec<(Mode, bool)>,
}

impl Modes {
    /// Whether a load computes such an address on the side.
    pub fn has(&mut self, dag: &mut Dag, rules: &Rules<'_>, mode: Mode) -> bool {
        if mode.scale <= 0 || mode.scale.count_ones() != 1 || mode.scale > 64 {
            return false;
        }
        self.known.iter().find(|known| known.0 == mode).map(|known| known.1).unwrap_or_else(|| {
            let answer = self.probe(dag, rules, mode).unwrap_or(false);
            self.known.push((mode, answer));
            answer
        })
    }

    fn probe(&mut self, dag: &mut Dag, rules: &Rules<'_>, mode: Mode) -> Option<bool> {
        let (vt, access) = stand_in(rules, mode.memory)?;
        let [base, index] = [(); 2].map(|()| dag.make_parameter(Block(0), dag.pointer));
        let [amount, offset] = [mode.scale.ilog2().into(), 16].map(|number| dag.constant(dag.pointer, number));
        let mut make = |op, operands: [_; 2]| dag.make(op, dag.pointer, &operands, Payload::NONE, Flags::NONE);
        let scaled = if mode.scale == 1 { index } else { make(Op::Shl, [index, amount]) };
        let sum = make(Op::Add, [base, scaled]);
        let address = if mode.has_offset { make(Op::Add, [sum, offset]) } else { sum };
        let payload = dag.add_access(access);
        let load = dag.make(Op::Load, vt, &[address], payload, Flags::NONE);
        let (matcher, view) =
            (self.matcher.get_or_insert_default(), View { dag, features: rules.features, uses: None });
        let pattern = matcher.run(rules.target, &view, &Anything, rules.starts(dag, load)[0], load)?;
        Some(matcher.passes_on(rules.target, pattern, 0, index))
    }
}

/// The kind of load that legalization will make for a type.
fn stand_in(rules: &Rules<'_>, memory: Vt) -> Option<(Vt, Access)> {
    let aligned = |memory| Access::new(memory, 64);
    if rules.is_legal(memory) {
        return Some((memory, aligned(memory)));
    }
    if let Some(wide) = rules.legal_types().find(|&vt| vt.is_scalar_int() && memory.is_scalar_int() && vt > memory) {
        return Some((wide, aligned(memory).extended(Extension::Zero)));
    }
    let piece = rules.legal_types().rfind(|vt| vt.is_vector() == memory.is_vector() && vt.is_int())?;
    Some((piece, aligned(piece)))
}
