//! The section in which the compiler tells the linker for bare machines how functions use the stack.
//!
//! It is a list of facts. Each has a byte for its kind, a number of four bytes, and an address. The facts of a function
//! follow its [`StackFact::Function`].

use target::Target;

use super::{Section, SectionKind};
use crate::{Contents, Directive, Symbol, Value};

const ADDRESS_OFFSET: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StackFact<Address> {
    /// With the bytes of its frame, which include what the call pushes.
    Function(Address, u32),
    /// A hash of its parameters' types.
    Signature(u32),
    /// It takes more as it runs.
    Grows,
    HandlesInterrupts,
    /// After a tail call, the frame is gone.
    Calls {
        callee: Address,
        is_tail: bool,
    },
    CallsPointer {
        signature: u32,
        is_tail: bool,
    },
    TakesAddress(Address),
}

/// The bounds of the static frames that an interrupt handler may overwrite, and the routine that saves those.
pub const SHARED_FRAMES_START: &str = "__shared_frames_start";
pub const SHARED_FRAMES_END: &str = "__shared_frames_end";
pub const SAVE_FRAMES: &str = "__save_frames";

impl Section {
    pub const STACK_USE: Self = Self::unloaded(".dagsmith.stack");
    /// With a function's name after it, the static frame of that function. To other linkers it is a variable.
    pub const STATIC_FRAME: Self = Self::standard(".bss.__frame", SectionKind::Zeros, super::DATA);
    /// The same for a function that only `main` leads to, and that no interrupt handler may save and put back.
    pub const PRIVATE_FRAME: Self = Self::standard(".bss.__private_frame", SectionKind::Zeros, super::DATA);
}

impl<Address> StackFact<Address> {
    fn fields(self) -> (u8, u32, Option<Address>) {
        match self {
            Self::Function(address, bytes) => (0, bytes, Some(address)),
            Self::Signature(hash) => (1, hash, None),
            Self::Grows => (2, 0, None),
            Self::HandlesInterrupts => (3, 0, None),
            Self::TakesAddress(address) => (4, 0, Some(address)),
            Self::Calls { callee, is_tail } => (5 + u8::from(is_tail), 0, Some(callee)),
            Self::CallsPointer { signature, is_tail } => (7 + u8::from(is_tail), signature, None),
        }
    }

    /// The same fact, with another form of address.
    pub fn map<Other>(self, convert: impl FnOnce(Address) -> Other) -> StackFact<Other> {
        let (kind, number, address) = self.fields();
        StackFact::of_fields(kind, number, address.map(convert)).expect("the fields are those of a fact")
    }

    fn of_fields(kind: u8, number: u32, address: Option<Address>) -> Option<Self> {
        Some(match kind {
            0 => Self::Function(address?, number),
            1 => Self::Signature(number),
            2 => Self::Grows,
            3 => Self::HandlesInterrupts,
            4 => Self::TakesAddress(address?),
            5 | 6 => Self::Calls { callee: address?, is_tail: kind == 6 },
            7 | 8 => Self::CallsPointer { signature: number, is_tail: kind == 8 },
            _ => return None,
        })
    }

    /// The facts of a section. `address` gets the offset and the bytes of each field for one.
    pub fn read<'a>(
        contents: &'a Contents,
        target: &'a Target,
        address: impl Fn(u64, &[u8]) -> Option<Address> + 'a,
    ) -> impl Iterator<Item = Self> + 'a {
        let size = ADDRESS_OFFSET + address_size(target) as usize;
        contents.bytes.chunks_exact(size).enumerate().filter_map(move |(index, row)| {
            let number = crate::read_word(&row[1..ADDRESS_OFFSET], target.is_big_endian) as u32;
            Self::of_fields(row[0], number, address((index * size + ADDRESS_OFFSET) as u64, &row[ADDRESS_OFFSET..]))
        })
    }
}

impl StackFact<Symbol> {
    pub fn directives(self, target: &Target) -> [Directive<'static>; 3] {
        let (kind, number, address) = self.fields();
        let fields = [
            (1, Value::constant(kind.into())),
            (4, Value::constant(number.into())),
            (address_size(target), address.map_or(Value::constant(0), Value::from)),
        ];
        fields.map(|(size, value)| Directive::Data { size, value })
    }
}

fn address_size(target: &Target) -> u8 {
    target.pointer_bytes()
}
