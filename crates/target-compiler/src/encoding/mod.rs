//! Compiles the bits of instructions: a field `Inst`, or an `Encoding` in the grammar.

mod builder;
mod grammar;
mod layout;

use base::Result;
use target::InstFlags;
use target::encoding::StepId;

use crate::Compiler;
use builder::Builder;

pub(crate) fn compile(compiler: &mut Compiler<'_>) -> Result<()> {
    let layouts =
        compiler.opcodes.records.ids().map(|opcode| layout::read(compiler, opcode)).collect::<Result<Vec<_>>>()?;
    layout::infer_ranges(compiler, &layouts)?;
    let mut builder = Builder::new(compiler);
    for (opcode, layout) in builder.compiler.opcodes.records.ids().zip(layouts) {
        let grammar = builder.compiler.opcodes.records[opcode].field("Encoding")?.if_set();
        builder.inst = layout.map_or(Ok(StepId::NONE), |layout| builder.layout(opcode, &layout))?;
        let is_pseudo = builder.compiler.target.instructions.is(opcode, InstFlags::PSEUDO);
        let root =
            grammar.filter(|_| !is_pseudo).map_or(Ok(builder.inst), |grammar| builder.grammar(opcode, grammar))?;
        builder.compiler.target.encodings.roots.push(root);
    }
    Ok(())
}
