//! Constants and the addresses of globals.

use base::Result;
use ir::{Constant, GlobalId, Operand};
use ops::{Extension, Op, Vt};
use smallvec::SmallVec;

use super::{Builder, unsupported};
use crate::dag::Values;
use crate::dag::{Emit, Value};
use crate::function::TlsModel;

impl Builder<'_, '_> {
    /// The node of a primitive constant. An expression is computed anew for each use.
    pub(super) fn constant(&mut self, operand: Operand) -> Result<Value> {
        let vt = self.vt(operand.ty);
        Ok(match (operand.value, self.scope.stored(operand)) {
            (ir::Value::Global(global), _) => self.global(global, 0, vt)?,
            (ir::Value::Undef, _) => self.dag.undef(vt),
            (ir::Value::Zero, _) if vt != Vt::NONE => self.dag.int(vt, 0),
            (_, Some(Constant::Address(global, offset))) => self.global(global, offset, vt)?,
            (_, Some(Constant::Bits(words))) => {
                self.dag.wide_constant(vt, &words.iter().map(|&word| word as i64).collect::<SmallVec<[i64; 2]>>())
            }
            (_, Some(Constant::Splat(element))) => {
                let element = self.value(element)?;
                self.dag.splat_like(element, vt)
            }
            (_, Some(Constant::Elements(lanes))) => {
                let lanes = lanes.iter().map(|&lane| self.value(lane)).collect::<Result<SmallVec<[Value; 16]>>>()?;
                self.dag.op(Op::BuildVector, vt, &lanes)
            }
            (_, Some(Constant::Expression(opcode @ ir::Opcode::ExtractValue, _, operands))) => {
                self.aggregate_computation(opcode, operand.ty, operands)?[0]
            }
            (_, Some(Constant::Expression(opcode, flags, operands))) => {
                self.compute(opcode, flags, operand.ty, operands)?
            }
            _ => return unsupported(format_args!("an operand of the type {} here", self.scope.spell(operand.ty))),
        })
    }

    pub(super) fn constant_aggregate(&mut self, operand: Operand, leaves: &mut Values) -> Result<()> {
        if let Some(Constant::Expression(opcode, _, operands)) = self.scope.stored(operand) {
            leaves.extend(self.aggregate_computation(opcode, operand.ty, operands)?);
        } else if self.scope.leaves(operand.ty) != 0 {
            let scope = self.scope;
            for member in (0..).map_while(|index| scope.element(operand, index)) {
                self.append_leaves(member, leaves)?;
            }
        }
        Ok(())
    }

    fn global(&mut self, global: GlobalId, offset: i64, vt: Vt) -> Result<Value> {
        let address = self.unit.addresses[global];
        let id = self.dag.info.address(address);
        let symbol = self.dag.global_address(id, 0);
        let start = match address.tls {
            None => symbol,
            Some(TlsModel::LocalExec | TlsModel::InitialExec) => self.dag.unary(Op::GlobalTlsAddress, symbol),
            Some(_) if self.target.calling.has_dynamic_tls => self.call_for_address(symbol)?,
            Some(_) => {
                return unsupported("thread-local variables in a shared library for a target without `DynamicTLS`");
            }
        };
        let sum = if offset == 0 { start } else { self.dag.offset(start, offset) };
        Ok(self.dag.resize(sum, vt, Extension::Zero))
    }
}
