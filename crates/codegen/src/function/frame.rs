//! What a function's attributes and its module's flags ask of its frame.

use base::{Diagnostic, Result};
use ir::{FunctionAttributes, Traits};
use target::frame::Layout;

use crate::function::{AddressId, FrameObject};

/// Under `ssp`, a shorter array of characters needs no protector.
const USUAL_BUFFER_SIZE: u64 = 8;

/// When a function keeps a frame pointer that it does not need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    Never,
    IfItCalls,
    Always,
}

/// Which registers a function leaves as it found them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preserves {
    #[default]
    ByConvention,
    /// But for those that hold its results.
    All,
    Nothing,
}

/// Why the stack protector cares about an object. The later kinds lie nearer to the guard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    #[default]
    Safe,
    AddressTaken,
    SmallArray,
    LargeArray,
    /// The guard's own slot.
    Guard,
}

/// How a function keeps its stack from stepping over the guard pages.
#[derive(Clone, Copy, Debug)]
pub struct Probes {
    /// The most bytes between one touch of the stack and the next. It is a multiple of the stack's alignment.
    pub interval: i64,
    /// What the prologue calls to touch them, or `NONE` if it does so itself.
    pub routine: AddressId,
}

impl Probes {
    /// How many untouched bytes a function may leave above its callee's frame, where a call touches none itself.
    pub fn slack(self) -> i64 {
        self.interval / 4
    }
}

/// The frame at a fixed address that a function may have if it cannot be re-entered.
#[derive(Clone, Copy, Debug)]
pub struct StaticFrame {
    pub symbol: mc::Symbol,
    pub address: AddressId,
    /// Whether no interrupt handler can reach the function.
    pub is_private: bool,
    /// What the objects take, which come first.
    pub objects: StaticSize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct StaticSize {
    pub bytes: u64,
    pub align_log2: u8,
}

impl StaticSize {
    /// Returns the offset of the new room.
    pub fn take(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(align.max(1));
        (self.bytes, self.align_log2) = (offset + bytes, self.align_log2.max(align.max(1).ilog2() as u8));
        offset
    }
}

/// Alignments are in bytes.
#[derive(Clone, Debug, Default)]
pub struct FramePolicy {
    /// It has no prologue and no epilogue.
    pub is_naked: bool,
    pub frame_pointer: FramePointer,
    /// Whether that register stays unused where it does not point to the frame.
    pub reserves_frame_pointer: bool,
    /// What callees expect of the stack pointer, what callers are trusted with, and what `alignstack` asks for.
    pub call_align: u64,
    pub entry_align: u64,
    pub least_align: u64,
    pub may_realign: bool,
    /// The bytes below the stack pointer that nothing else overwrites.
    pub red_zone: i64,
    /// Whether some inline assembly needs the stack as a call does.
    pub has_calling_assembly: bool,
    pub probes: Option<Probes>,
    pub preserves: Preserves,
    /// From this size on, an array is a large one to the stack protector.
    pub buffer_size: u64,
    /// Sorted. It lists only what is not safe, and only in a function with a stack protector.
    pub exposures: Vec<(FrameObject, Exposure)>,
    /// The objects that have room even if no code mentions them.
    pub kept: Vec<FrameObject>,
}

impl FramePolicy {
    /// `stack_align` is that of the module. `address_of` finds a routine by its name.
    pub fn read(
        attributes: &FunctionAttributes<'_>,
        layout: &Layout,
        stack_align: u64,
        address_of: impl FnOnce(&str) -> AddressId,
    ) -> Result<Self> {
        let mut policy = Self {
            is_naked: attributes.traits.has(Traits::NAKED),
            call_align: stack_align,
            entry_align: stack_align,
            least_align: attributes.stack_align.unwrap_or(1),
            may_realign: true,
            red_zone: if attributes.traits.has(Traits::NO_RED_ZONE) { 0 } else { layout.red_zone.into() },
            buffer_size: USUAL_BUFFER_SIZE,
            ..Self::default()
        };
        if policy.is_naked {
            return Ok(Self { least_align: 1, preserves: Preserves::Nothing, ..policy });
        }
        let mut distrusts_caller = attributes.stack_align.is_some();
        let mut probe = None;
        let mut interval = layout.probe_interval;
        for key in attributes.strings.keys() {
            match key {
                b"frame-pointer" => (policy.frame_pointer, policy.reserves_frame_pointer) = frame_pointer(attributes),
                b"stackrealign" => distrusts_caller = true,
                b"no-realign-stack" => policy.may_realign = false,
                b"probe-stack" => probe = attributes.string("probe-stack"),
                b"stack-probe-size" => interval = number(attributes, "stack-probe-size")?,
                b"stack-protector-buffer-size" => {
                    policy.buffer_size = number(attributes, "stack-protector-buffer-size")?.into()
                }
                b"no_caller_saved_registers" => policy.preserves = Preserves::All,
                b"no_callee_saved_registers" if policy.preserves != Preserves::All => {
                    policy.preserves = Preserves::Nothing
                }
                _ => {}
            }
        }
        if !policy.may_realign {
            policy.least_align = 1;
        } else if distrusts_caller {
            policy.entry_align = stack_align.min(layout.word.into());
        }
        let interval = u64::from(interval).min(1 << (layout.word.min(8) * 8 - 2));
        policy.probes = probe.filter(|name| !name.is_empty()).map(|name| Probes {
            interval: (interval / stack_align).max(1) as i64 * stack_align as i64,
            routine: if name == "inline-asm" { AddressId::NONE } else { address_of(name) },
        });
        Ok(policy)
    }

    /// Whether callees are owed more alignment than the caller gives, so that none may take the function's place.
    pub fn aligns_for_callees(&self) -> bool {
        self.entry_align < self.call_align.max(self.least_align)
    }

    pub fn exposure(&self, object: FrameObject) -> Exposure {
        let found = self.exposures.binary_search_by_key(&object, |entry| entry.0);
        found.map_or(Exposure::Safe, |index| self.exposures[index].1)
    }
}

/// When the function keeps one, and whether the register is reserved otherwise.
fn frame_pointer(attributes: &FunctionAttributes<'_>) -> (FramePointer, bool) {
    match attributes.string("frame-pointer") {
        Some("all") => (FramePointer::Always, true),
        Some("non-leaf") => (FramePointer::IfItCalls, true),
        Some("non-leaf-no-reserve") => (FramePointer::IfItCalls, false),
        value => (FramePointer::Never, value == Some("reserved")),
    }
}

fn number(attributes: &FunctionAttributes<'_>, key: &str) -> Result<u32> {
    let parsed = attributes.string(key).and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| Diagnostic::error(format!("the attribute `\"{key}\"` must be a number below 2^32")))
}
