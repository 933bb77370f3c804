//! Machine code as text, for people: `%2:GR32 = ADD32rr %0(tied), %1`.

use std::fmt::{self, Display, Formatter};

use target::{Modifier, RegClass, Target};

use super::{Function, Inst, InstKind, Operand, Role, VReg, Virtual};
use crate::function::{Block, Referent};

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub target: &'a Target,
    pub symbols: &'a mc::Symbols,
    pub function: &'a Function,
}

impl Printer<'_> {
    /// One instruction of `block`, without a line break.
    pub fn inst(&self, block: Block, inst: &Inst) -> impl Display {
        fmt::from_fn(move |f| {
            let is_def = |operand: &&Operand| matches!(operand, Operand::Virtual(mention) if mention.role != Role::Use);
            let operands = self.function.operands_of(inst);
            list(f, "", operands.iter().filter(is_def).map(|operand| self.operand(block, operand)), " = ")?;
            f.write_str(match inst.kind {
                InstKind::Target => self.target.opcode_name(inst.opcode),
                InstKind::Copy => "COPY",
                InstKind::Asm => "INLINEASM",
                InstKind::Pair => "BUILD_PAIR",
                InstKind::Undef => "IMPLICIT_DEF",
                InstKind::LiveIn => "LIVE_IN",
                InstKind::LifetimeStart => "LIFETIME_START",
                InstKind::LifetimeEnd => "LIFETIME_END",
            })?;
            list(
                f,
                " ",
                operands.iter().filter(|operand| !is_def(operand)).map(|operand| self.operand(block, operand)),
                "",
            )
        })
    }

    fn operand(&self, block: Block, operand: &Operand) -> impl Display {
        fmt::from_fn(move |f| match *operand {
            Operand::Virtual(mention) => self.mention(f, mention),
            Operand::Reg(reg) => {
                write!(f, "${}", self.target.registers.list.get(reg).map_or("noreg", |reg| &reg.asm_name))
            }
            Operand::Imm(value) => write!(f, "{value}"),
            Operand::Frame(object) => write!(f, "%stack.{}", object.0),
            Operand::Address { address, modifier, offset } => {
                self.address(f, self.function.info.addresses[address].referent, modifier, offset)
            }
            Operand::Successor(position) => write!(f, "bb.{}", self.function.edges_of(block)[position as usize].to.0),
            Operand::Rise(bytes) => write!(f, "<pops {bytes}>"),
            Operand::Clobbers(_) => f.write_str("<call clobbers>"),
            Operand::Clobber(reg) => write!(f, "<clobbers ${}>", self.target.registers[reg].asm_name),
        })
    }

    fn mention(&self, f: &mut Formatter<'_>, mention: Virtual) -> fmt::Result {
        let registers = &self.target.registers;
        let own = self.function.classes[mention.vreg];
        write!(f, "%{}", mention.vreg.0)?;
        if mention.role != Role::Use {
            write!(f, ":{}", registers[own].name)?;
        }
        let notes = [
            (mention.class != RegClass::NONE && mention.class != own).then(|| &*registers[mention.class].name),
            mention.fixed.some().map(|reg| &*registers[reg].asm_name),
            ["low", "high"].get(mention.half.index()).copied(),
            mention.tied_to.map(|_| "tied"),
            (mention.role == Role::EarlyDef).then_some("early"),
        ];
        list(f, "(", notes.into_iter().flatten(), ")")
    }

    pub(crate) fn address(
        &self,
        f: &mut Formatter<'_>,
        referent: Referent,
        modifier: Modifier,
        offset: i64,
    ) -> fmt::Result {
        let info = self.target.object.modifiers.get(modifier);
        f.write_str(info.map_or("", |info| &info.prefix))?;
        match referent {
            Referent::Symbol(symbol) => write!(f, "@{}", base::legible(self.symbols.name(symbol)))?,
            Referent::Named(index) => write!(f, "@{}", self.function.info.names[index as usize])?,
            Referent::Pool(entry) => write!(f, "%const.{}", entry.0)?,
            Referent::JumpTable(table) => write!(f, "%jump-table.{}", table.0)?,
            Referent::Block(block) => write!(f, "bb.{}", block.0)?,
        }
        f.write_str(info.map_or("", |info| &info.suffix))?;
        if offset != 0 {
            write!(f, "{offset:+}")?;
        }
        f.write_str(info.map_or("", |info| info.closing()))
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        for (block, data) in function.blocks.entries().filter(|(_, data)| data.insts.len + data.edges.len > 0) {
            write!(f, "bb.{}", block.0)?;
            let parameter = |&vreg: &VReg| fmt::from_fn(move |f| self.mention(f, Virtual::new(vreg, Role::Def)));
            list(f, "(", data.parameters.of(&function.vregs).iter().map(parameter), ")")?;
            writeln!(f, ":")?;
            for inst in function.insts_of(block) {
                writeln!(f, "  {}{}", if inst.is_glued { "+ " } else { "" }, self.inst(block, inst))?;
            }
            for edge in function.edges_of(block) {
                write!(f, "  -> bb.{}", edge.to.0)?;
                let argument =
                    |&vreg: &VReg| vreg.some().map_or_else(|| "undef".to_owned(), |vreg| format!("%{}", vreg.0));
                list(f, "(", edge.arguments.of(&function.vregs).iter().map(argument), ")")?;
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

/// Writes `items` with commas between, and `open` and `close` around them if there are any.
fn list(f: &mut Formatter<'_>, open: &str, items: impl Iterator<Item = impl Display>, close: &str) -> fmt::Result {
    let mut is_empty = true;
    for item in items {
        write!(f, "{}{item}", if std::mem::take(&mut is_empty) { open } else { ", " })?;
    }
    f.write_str(if is_empty { "" } else { close })
}
