//! Programs for bare machines: objects, start-up code and the runtime, linked.

use base::{Result, Source};
use link::{Input, Linked};
use target::system::Memory;
use target::{FeatureSet, Target};

pub(crate) fn link(
    target: &Target,
    features: FeatureSet,
    mut inputs: Vec<Input>,
    memories: &[Memory],
    keeps_all: bool,
) -> Result<Linked> {
    if !inputs.iter().any(Input::defines_entry) {
        let startup = Source::new("<Startup>", target.system.startup.as_str());
        inputs.push(Input::library("the start-up code", mc::assemble(startup, target, features, &[])?));
    }
    let runtime = crate::runtime::for_program(target, features, inputs.iter().map(|input| &input.object))?;
    inputs.extend(runtime.into_iter().map(|object| Input::library("the runtime", object)));
    link::link(target, &inputs, memories, keeps_all)
}
