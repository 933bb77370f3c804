//! The listing as text, for people: `ADD32rr $eax, $eax, $esi`.

use std::fmt::{self, Display, Formatter};

use target::{Modifier, Reg};

use super::{Inst, Item, Link, Listing, Operand, Unwind};
use crate::function::Block;
use crate::mir::{self, Input};

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub input: Input<'a>,
    pub symbols: &'a mc::Symbols,
    pub listing: &'a Listing,
    pub order: &'a [Block],
}

impl Printer<'_> {
    fn register(&self, reg: Reg) -> &str {
        self.input.target.registers.list.get(reg).map_or("noreg", |register| &register.asm_name)
    }

    fn link(&self, f: &mut Formatter<'_>, link: Link, modifier: Modifier, offset: i64) -> fmt::Result {
        let Input { target, function, info, .. } = self.input;
        match link {
            Link::Address(address) => {
                let printer = mir::Printer { target, symbols: self.symbols, function };
                printer.address(f, info.addresses[address].referent, modifier, offset)
            }
            Link::Edge(edge) => write!(f, "bb.{}", self.listing.edges[edge as usize].to.0),
            Link::Label(label) => write!(f, "label.{label}"),
            Link::Named(name) => write!(f, "@{}", &target.strings[name]),
        }
    }

    fn inst(&self, f: &mut Formatter<'_>, name: &str, inst: Inst) -> fmt::Result {
        write!(f, "  {}{name}", if inst.is_glued { "+ " } else { "" })?;
        for (position, &operand) in inst.operands.of(&self.listing.operands).iter().enumerate() {
            f.write_str(if position == 0 { " " } else { ", " })?;
            match operand {
                Operand::Reg(reg) => write!(f, "${}", self.register(reg))?,
                Operand::Imm(value) => write!(f, "{value}")?,
                Operand::Symbolic { link, modifier, offset } => self.link(f, link, modifier, offset)?,
                Operand::Distance { link, from, offset } => {
                    self.link(f, link, Modifier::NONE, offset)?;
                    write!(f, "-label.{from}")?;
                }
            }
        }
        writeln!(f)
    }

    fn item(&self, f: &mut Formatter<'_>, item: Item) -> fmt::Result {
        match item {
            Item::Inst(inst) => self.inst(f, self.input.target.opcode_name(inst.opcode), inst),
            Item::Delayed(inst) => {
                self.inst(f, &format!("delayed {}", self.input.target.opcode_name(inst.opcode)), inst)
            }
            Item::Asm(inst) => self.inst(f, "INLINEASM", inst),
            Item::Label(label) => writeln!(f, "  label.{label}:"),
            Item::Unwind(Unwind::Top(reg, offset)) => writeln!(f, "  ; top is ${}{offset:+}", self.register(reg)),
            Item::Unwind(Unwind::Saved(reg, offset)) => writeln!(f, "  ; ${} is at top{offset:+}", self.register(reg)),
            Item::Unwind(Unwind::Signed(is_signed)) => writeln!(f, "  ; the return address is signed: {is_signed}"),
            Item::Unwind(Unwind::Restored(reg)) => writeln!(f, "  ; ${} is restored", self.register(reg)),
            Item::PrologueEnd => writeln!(f, "  ; the prologue ends"),
            Item::CallStart(_) => writeln!(f, "  ; may throw from here"),
            Item::CallEnd => writeln!(f, "  ; to here"),
            Item::FailedCheck => writeln!(f, "  ; a callee has the wrong type"),
            Item::Nothing => Ok(()),
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for &block in self.order {
            writeln!(f, "bb.{}:", block.0)?;
            self.listing.items_of(block).iter().try_for_each(|&item| self.item(f, item))?;
            if let Some(edge) = self.listing.default_edge(block) {
                writeln!(f, "  -> bb.{}", self.listing.edges[edge as usize].to.0)?;
            }
        }
        Ok(())
    }
}
