//! The DAG as text, in the notation of LLVM's dumps.

use std::fmt::{self, Display, Formatter};

use ops::{Constraint, Extension, Op, Vt};
use target::Target;

use super::{Dag, Value};
use crate::function::{AddressId, Referent};

/// A DAG, with what it takes to name things.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub dag: &'a Dag,
    pub target: &'a Target,
    pub symbols: Option<&'a mc::Symbols>,
}

impl<'a> Printer<'a> {
    /// The node as an operand: a leaf in full, anything else by its number.
    pub fn operand(self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.dag[value].op.floats() {
            true => write!(f, "{}:{}{}", self.name(value), self.dag.vt(value), self.detail(value)),
            false => write!(f, "t{}", value.0 + 1),
        })
    }

    /// The node with its operands, after `chain` if it has one.
    pub fn node(self, value: Value, chain: Option<String>) -> impl Display {
        fmt::from_fn(move |f| {
            let node = &self.dag[value];
            let also_chain = if chain.is_some() && node.vt != Vt::NONE { ",ch" } else { "" };
            write!(f, "t{}: {}{also_chain} = {}{}", value.0 + 1, node.vt, self.name(value), self.detail(value))?;
            let operands = self.dag.operands(value).iter().map(|&operand| self.operand(operand).to_string());
            let mut operands: Vec<String> = chain.iter().cloned().chain(operands).collect();
            match node.op {
                Op::SetCc => operands.push(format!("{}:ch", node.condition().name().to_lowercase())),
                Op::SignExtendInReg | Op::AssertSext | Op::AssertZext => {
                    operands.push(format!("ValueType:ch:i{}", node.width()))
                }
                // LLVM's offset of indexed addressing, which is never used here.
                Op::Load | Op::Store => operands.push(format!("undef:{}", self.dag.pointer)),
                _ => {}
            }
            if operands.is_empty() { Ok(()) } else { write!(f, " {}", operands.join(", ")) }
        })
    }

    /// What the node does and to which types, for a message.
    pub fn summary(self, value: Value) -> String {
        let types: Vec<_> = self.dag.operands(value).iter().map(|&operand| self.dag.vt(operand).to_string()).collect();
        let operands = if types.is_empty() { String::new() } else { format!(" of {}", types.join(", ")) };
        let result =
            Some(self.dag.vt(value)).filter(|&vt| vt != Vt::NONE).map(|vt| format!("{vt} ")).unwrap_or_default();
        let condition = if self.dag[value].op == Op::SetCc {
            format!("<{}>", self.dag[value].condition().name())
        } else {
            String::new()
        };
        format!("`{result}{}{}{condition}`{operands}", self.name(value), self.detail(value))
    }

    pub fn name(self, value: Value) -> String {
        let node = &self.dag[value];
        match node.op {
            Op::Target | Op::TargetEffect => {
                self.target.strings[self.target.selection.nodes[node.declared() as usize].name].to_owned()
            }
            Op::Reduce | Op::ReduceInOrder => format!("{}_{}", node.op.name(), node.reduction().name()).to_lowercase(),
            Op::Constrained => match node.constraint() {
                Constraint::Compute(op) => format!("strict_{}", op.name()).to_lowercase(),
                Constraint::Compare { code, signals } => {
                    format!("strict_fsetcc{}<{}>", if signals { "s" } else { "" }, code.name())
                }
            },
            Op::Return | Op::Call | Op::TailCall => format!("ISD::{}", node.op.name()),
            op if op.name().contains(char::is_lowercase) => op.name().to_owned(),
            op => op.name().to_lowercase(),
        }
    }

    fn detail(self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let node = &self.dag[value];
            let words = || self.dag.words(value).iter();
            match node.op {
                Op::ConstantFp if node.vt == Vt::F32 => write!(f, "<{:e}>", f32::from_bits(node.number() as u32)),
                Op::ConstantFp if node.vt == Vt::F64 => write!(f, "<{:e}>", f64::from_bits(node.number() as u64)),
                Op::Constant | Op::ConstantSplat | Op::ConstantFp => write!(f, "<{}>", node.number()),
                Op::WideConstant => {
                    write!(f, "<0x{}>", words().rev().map(|word| format!("{word:016x}")).collect::<String>())
                }
                Op::ConstantVector => write!(f, "<{}>", words().map(i64::to_string).collect::<Vec<_>>().join(",")),
                Op::Shuffle => {
                    let lanes = words().map(|&lane| if lane < 0 { "u".to_owned() } else { lane.to_string() });
                    write!(f, "<{}>", lanes.collect::<Vec<_>>().join(","))
                }
                Op::FrameIndex | Op::LifetimeStart | Op::LifetimeEnd => write!(f, "<{}>", node.frame_object().0),
                Op::Result => write!(f, "<{}>", node.position()),
                Op::GlobalAddress => self.address(node.address(), node.number(), f),
                op if op.accesses_memory() => self.access(value, f),
                _ => Ok(()),
            }
        })
    }

    fn address(self, address: AddressId, offset: i64, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.dag.info.addresses[address].referent, self.symbols) {
            (Referent::Symbol(symbol), Some(symbols)) => {
                write!(f, "<@{}", base::legible(symbols.name(symbol)))
            }
            (Referent::Symbol(symbol), None) => write!(f, "<@{}", symbol.0),
            (Referent::Named(name), _) => write!(f, "<@{}", self.dag.info.names[name as usize]),
            (Referent::Pool(entry), _) => write!(f, "<constant {}", entry.0),
            (Referent::JumpTable(table), _) => write!(f, "<jump table {}", table.0),
            (Referent::Block(block), _) => write!(f, "<%bb.{}", block.0),
        }?;
        if offset == 0 { f.write_str(">") } else { write!(f, "{offset:+}>") }
    }

    fn access(self, value: Value, f: &mut Formatter<'_>) -> fmt::Result {
        let access = self.dag.access(value);
        let vt = self.dag.vt(value);
        let volatile = if access.volatile { "volatile " } else { "" };
        let (scale, bytes) = (if access.memory.is_scalable() { "vscale x " } else { "" }, access.memory.min_bytes());
        write!(f, "<({volatile}{} {scale}{bytes}", if vt == Vt::NONE { "store" } else { "load" })?;
        if access.align() != bytes.into() {
            write!(f, ", align {}", access.align())?;
        }
        f.write_str(")")?;
        match access.extension {
            _ if vt == Vt::NONE || vt == access.memory => {}
            Extension::Any => write!(f, ", anyext from {}", access.memory)?,
            Extension::Zero => write!(f, ", zext from {}", access.memory)?,
            Extension::Sign => write!(f, ", sext from {}", access.memory)?,
        }
        if access.scale == 0 { f.write_str(">") } else { write!(f, ", scale {}>", access.scale) }
    }
}
