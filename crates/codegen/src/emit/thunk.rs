//! Writes a routine that is no more than a sequence of the description.

use mc::{Directive, Stream};
use target::frame::Purpose;
use target::hardening::Measure;
use target::{FeatureSet, Target};

use crate::function::Outcome;
use crate::lir::writer::Writer;
use crate::lir::{Item, Link, Listing, Operand};

/// The instructions of the thunk with this index.
pub fn thunk(target: &Target, features: FeatureSet, index: u8, stream: &mut Stream) -> Outcome {
    let mut listing = Listing::default();
    let mut writer = Writer::new(target, features, &mut listing);
    if !writer.attempt(Purpose::Hardening(Measure::Thunk(index)), &[])? {
        let name = &target.frame.hardening.thunks[usize::from(index)];
        return Err(writer.lacks(format_args!("`SharedThunk` for `{name}` whose instructions this CPU has")));
    }
    let labels = stream.labels(listing.label_count as usize);
    for item in &listing.items {
        match *item {
            Item::Label(label) => stream.directive(Directive::Label(labels.nth(label as usize)))?,
            Item::Inst(inst) => {
                let resolve = |operand: &Operand| {
                    operand.resolved(|link| match link {
                        Link::Label(label) => labels.nth(label as usize),
                        Link::Named(name) => stream.named(target.strings[name].as_bytes()),
                        Link::Address(_) | Link::Edge(_) => unreachable!("a thunk has no parameters"),
                    })
                };
                let operands: Vec<_> = inst.operands.of(&listing.operands).iter().map(resolve).collect();
                stream.inst(inst.opcode, &operands)?;
            }
            _ => {}
        }
    }
    Ok(())
}
