//! Why an instruction did not complete.

use target::board::Exception;
use target::semantics::Event;
use target::semantics::concrete::Abandoned;
use target::{Opcode, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Exit(u64),
    Trap,
    Raise(u64),
    DivisionByZero,
    EndlessLoop,
    BadFetch(u64),
    BadLoad(u64),
    BadStore(u64),
    Misaligned {
        address: u64,
        size: u64,
        is_store: bool,
    },
    /// With the first few bytes.
    Illegal(Vec<u8>),
    Unexplained(Opcode),
    ConsoleClosed,
    /// A hook of the device with this name has failed.
    Device(String, Box<Self>),
}

impl From<Abandoned<Self>> for Failure {
    fn from(why: Abandoned<Self>) -> Self {
        match why {
            Abandoned::Access(failure) => failure,
            Abandoned::Event(Event::Halt, status) => Self::Exit(status),
            Abandoned::Event(Event::Raise, cause) => Self::Raise(cause),
            Abandoned::Event(Event::DivisionByZero, _) => Self::DivisionByZero,
            Abandoned::Event(Event::EndlessLoop, _) | Abandoned::TooLong => Self::EndlessLoop,
            Abandoned::Event(..) => Self::Trap,
        }
    }
}

impl Failure {
    /// What a CPU may have a handler for, with the number that its entry is given.
    pub fn exception(&self) -> Option<(Exception, u64)> {
        Some(match *self {
            Self::Trap => (Exception::Trap, 0),
            Self::Raise(cause) => (Exception::Raise, cause),
            Self::DivisionByZero => (Exception::DivisionByZero, 0),
            Self::Illegal(_) => (Exception::IllegalInstruction, 0),
            Self::BadFetch(address) => (Exception::BadFetch, address),
            Self::BadLoad(address) => (Exception::BadLoad, address),
            Self::BadStore(address) => (Exception::BadStore, address),
            Self::Misaligned { address, is_store: false, .. } => (Exception::MisalignedLoad, address),
            Self::Misaligned { address, .. } => (Exception::MisalignedStore, address),
            _ => return None,
        })
    }

    pub fn message(&self, target: &Target) -> String {
        match self {
            Self::Exit(status) => format!("the program ended with the status {status}"),
            Self::Trap => "the program trapped".into(),
            Self::Raise(cause) => format!("the exception {cause} was raised, and nothing handles it"),
            Self::DivisionByZero => "a division by zero".into(),
            Self::EndlessLoop => "a loop in the instruction's `Semantics` does not end".into(),
            Self::BadFetch(_) => "there is no memory with code here".into(),
            Self::BadLoad(address) => format!("a load from {address:#x}, where there is no memory"),
            Self::BadStore(address) => format!("a store to {address:#x}, where there is no writable memory"),
            Self::Misaligned { address, size, .. } => format!("a misaligned access to {size} bytes at {address:#x}"),
            Self::Illegal(bytes) => {
                let word = target.addressing.code_word;
                let shown = word.hexadecimal(bytes, target.is_big_endian);
                format!("no instruction starts with the {} {}", word.plural(), shown.trim_end())
            }
            &Self::Unexplained(opcode) => {
                format!("no pattern says all that `{}` does: give it `Semantics`", target.opcode_name(opcode))
            }
            Self::ConsoleClosed => "cannot write to the console".into(),
            Self::Device(name, failure) => match **failure {
                Self::Trap => format!("a hook of {name} called `trap()`"),
                Self::EndlessLoop => format!("a loop in a hook of {name} does not end"),
                _ => format!("in a hook of {name}: {}", failure.message(target)),
            },
        }
    }
}
