//! The verifiers of machine code find what is broken on purpose.

use base::Slice;
use dagsmith_codegen::analysis::Flow;
use dagsmith_codegen::function::{Block, Origin};
use dagsmith_codegen::lir::{self, Item, Listing};
use dagsmith_codegen::mir::{self, BlockData, Edge, Function, Input, Inst, InstKind, Operand, Role, VReg, Virtual};
use target::{Opcode, RegClass, Target};

/// A diamond whose blocks define and copy these registers.
fn diamond(blocks: [&[(u32, Option<u32>)]; 4]) -> (Function, Flow) {
    const SUCCESSORS: [&[u32]; 4] = [&[1, 2], &[3], &[3], &[]];
    let mention = |vreg, role| Operand::Virtual(Virtual::new(VReg(vreg), role));
    let mut function = Function::default();
    function.classes.reset(4, RegClass(0));
    for (insts, successors) in blocks.into_iter().zip(SUCCESSORS) {
        let start = function.insts.len();
        for &(to, from) in insts {
            let operands = [mention(to, Role::Def)].into_iter().chain(from.map(|from| mention(from, Role::Use)));
            let kind = if from.is_some() { InstKind::Copy } else { InstKind::Undef };
            let operands = Slice::append(&mut function.operands, operands);
            function.insts.push(Inst::new(kind, Opcode::NONE, operands, Origin::NONE));
        }
        let edges = successors.iter().map(|&to| Edge { to: Block(to), weight: 1, arguments: Slice::default() });
        let edges = Slice::append(&mut function.edges, edges);
        function.blocks.push(BlockData { insts: Slice::since(start, &function.insts), edges, ..BlockData::default() });
    }
    let mut flow = Flow::default();
    flow.analyze(4, |block| SUCCESSORS[block].iter().map(|&to| (to as usize, 1)));
    (function, flow)
}

fn fault((function, flow): &(Function, Flow)) -> String {
    mir::verify(Input::new(&Target::default(), function, flow)).err().unwrap_or_default()
}

#[test]
fn a_definition_must_be_the_only_one_and_dominate_its_uses() {
    assert_eq!(fault(&diamond([&[(0, None)], &[(1, Some(0))], &[], &[(2, Some(0))]])), "");
    assert!(fault(&diamond([&[], &[(1, None)], &[], &[(2, Some(1))]])).contains("bb.3, at instruction 1, %1 is used"));
    assert!(fault(&diamond([&[(1, Some(0)), (0, None)], &[], &[], &[]])).contains("%0 is used"));
    assert!(fault(&diamond([&[], &[(1, None)], &[(1, None)], &[]])).contains("%1 is defined twice"));
}

#[test]
fn an_edge_must_pass_each_parameter() {
    let mut broken = diamond([&[], &[], &[], &[]]);
    broken.0.blocks[Block(3)].parameters = Slice::append(&mut broken.0.vregs, [VReg(0)]);
    assert!(fault(&broken).contains("the edge to bb.3 has the wrong arguments"));
}

#[test]
fn labels_and_calls_of_a_listing_must_pair_up() {
    let (function, flow) = diamond([&[], &[], &[], &[]]);
    let fault = |items: &[Item]| {
        let mut listing = Listing { label_count: 1, ..Listing::default() };
        let items = Slice::append(&mut listing.items, items.iter().copied());
        listing.blocks.push(lir::BlockData { items, ..lir::BlockData::default() });
        lir::verify(Input::new(&Target::default(), &function, &flow), &listing, &[Block(0)]).err().unwrap_or_default()
    };
    assert_eq!(fault(&[Item::Label(0), Item::CallStart(None), Item::CallEnd]), "");
    assert!(fault(&[Item::Label(0), Item::Label(0)]).contains("defined twice"));
    assert!(fault(&[Item::CallStart(None)]).contains("has no end"));
}
