//! Lays the static frames of functions over one another.
//!
//! A frame lies above those of all that its function may call, so two frames share bytes only if neither function can
//! be running when the other starts. An interrupt can start one at any time. So the frames that a handler may reach
//! come first, and the handler saves all of those while it runs. A handler that does not save them gets frames that
//! share nothing, and it is an error if anything else reaches one of them.

mod components;

use base::{BitSet, Diagnostic, Result};
use mc::{Binding, Contents, Object, Place, Section, SymbolInfo};
use rustc_hash::FxHashMap;

use self::components::components;
use crate::input::{Input, Role};
use crate::keep::{Kept, extends};
use crate::program::{Meaning, Piece};
use crate::report::graph::Graph;

/// For each function, those that it may call.
type Edges = Vec<Vec<usize>>;

const REMEDY: &str = "compile it with a feature that turns static frames off";

struct Overlay<'a> {
    kept: &'a Kept<'a>,
    graph: Graph,
    entry: Option<usize>,
    main: Option<usize>,
    /// The frames that are in use, each with its function if that is known.
    frames: Vec<(Piece, Option<usize>)>,
    offsets: FxHashMap<Piece, u64>,
    size: u64,
}

fn is_of_kind(contents: &Contents, kind: &Section) -> bool {
    contents.section.is_zeroed() && extends(&contents.section.name, &String::from_utf8_lossy(&kind.name))
}

fn is_frame(contents: &Contents) -> bool {
    is_of_kind(contents, &Section::STATIC_FRAME) || is_of_kind(contents, &Section::PRIVATE_FRAME)
}

/// The inputs with one more, which has the room of all their frames. Nothing if the program needs no such room.
pub(crate) fn overlay(kept: &Kept<'_>, entry: &str) -> Result<Option<Vec<Input>>> {
    let program = &kept.program;
    let is_asked_for = || kept.open_references().any(|(name, _)| name == mc::SHARED_FRAMES_START.as_bytes());
    if !kept.pieces.iter().any(|&piece| is_frame(program.contents(piece))) && !is_asked_for() {
        return Ok(None);
    }
    let graph = Graph::new(kept.target, program, &kept.pieces);
    let [entry, main] = [entry, "main"].map(|name| graph.starting_at(program.named(name.as_bytes())?, 0));
    let frames = owned_frames(kept, &graph);
    let mut overlay = Overlay { kept, graph, entry, main, frames, offsets: FxHashMap::default(), size: 0 };
    let shared = overlay.place_all()?;
    Ok(Some(overlay.inputs(shared)))
}

fn owned_frames(kept: &Kept<'_>, graph: &Graph) -> Vec<(Piece, Option<usize>)> {
    let program = &kept.program;
    let mut owners = FxHashMap::default();
    for &piece in &kept.pieces {
        for reloc in &program.contents(piece).relocations {
            if let Meaning::At(frame, _) = program.meaning(piece.input, reloc.symbol) {
                owners.entry(frame).or_insert_with(|| graph.around(piece, reloc.offset));
            }
        }
    }
    let frames = kept.pieces.iter().filter(|&&piece| is_frame(program.contents(piece)));
    frames.filter_map(|piece| Some((*piece, *owners.get(piece)?))).collect()
}

fn reached(edges: &Edges, roots: impl IntoIterator<Item = usize>) -> BitSet {
    let (mut seen, mut pending) = (BitSet::default(), Vec::from_iter(roots));
    while let Some(function) = pending.pop() {
        if seen.insert(function) {
            pending.extend(&edges[function]);
        }
    }
    seen
}

impl Overlay<'_> {
    /// Returns the size of what handlers save.
    fn place_all(&mut self) -> Result<u64> {
        let (likely, possible) = (self.likely_calls(), self.possible_calls());
        self.check_main(&likely)?;
        let saver = self.kept.program.named(mc::SAVE_FRAMES.as_bytes()).and_then(|it| self.graph.starting_at(it, 0));
        let saves = |function: &usize| saver.is_some_and(|saver| likely[*function].contains(&saver));
        let shared = reached(&possible, (0..likely.len()).filter(saves));
        let handlers = (0..likely.len()).filter(|function| self.is_handler(*function) && !saves(function));
        let apart = self.frames_apart(&likely, handlers.collect(), (0..likely.len()).filter(saves).collect())?;
        for (piece, owner) in self.frames.clone() {
            if owner.is_none_or(|owner| apart.contains(owner)) {
                self.size = self.place(piece, self.size);
            }
        }
        let order = components(&possible);
        let kept = self.kept;
        let is_private = |frame| is_of_kind(kept.program.contents(frame), &Section::PRIVATE_FRAME);
        self.place_above_callees(&possible, &order, |frame, owner| shared.contains(owner) && !is_private(frame));
        let shared_size = self.size;
        self.place_above_callees(&possible, &order, |_, _| true);
        Ok(shared_size)
    }

    /// The calls that the objects show. A jump to the entry starts afresh, and is none.
    fn likely_calls(&self) -> Edges {
        let callees = |function: &crate::report::graph::Function| {
            function.calls.iter().map(|call| call.0).filter(|&callee| Some(callee) != self.entry).collect()
        };
        self.graph.functions.iter().map(callees).collect()
    }

    /// Also those through a pointer of the wrong type, and whatever code without facts may do. The last node stands
    /// for any function whose address is known. No frame lies below that of `main`, so calls of it are left out.
    fn possible_calls(&self) -> Edges {
        let (mut edges, functions) = (self.likely_calls(), &self.graph.functions);
        let any = edges.len();
        let is_taken = |&index: &usize| functions[index].is_taken && !functions[index].handles_interrupts;
        let mut taken: Vec<_> = (0..any).filter(is_taken).collect();
        for (index, function) in functions.iter().enumerate() {
            let Some((piece, _)) = function.start else {
                edges[index].push(any);
                continue;
            };
            if function.frame.is_none() && self.kept.program.inputs[piece.input].role != Role::Fallback {
                taken.extend(&edges[index]);
                // Calls within a section may need no relocation.
                edges[index].extend([any, self.graph.next_in_piece(index)]);
            }
        }
        edges.push(taken);
        edges.iter_mut().for_each(|callees| callees.retain(|&it| ![self.main, self.entry].contains(&Some(it))));
        edges
    }

    /// The compiler takes it that no other module calls `main` back.
    fn check_main(&self, calls: &Edges) -> Result<()> {
        let Some(main) = self.main else { return Ok(()) };
        let cycle = components(calls).into_iter().find(|it| it.len() > 1 && it.contains(&main)).unwrap_or_default();
        let members: BitSet = cycle.into_iter().collect();
        match self.frames.iter().filter_map(|frame| frame.1).find(|&owner| members.contains(owner)) {
            Some(owner) => Err(self.conflict(owner, "another file may call `main` while it runs".into()).note(REMEDY)),
            None => Ok(()),
        }
    }

    fn conflict(&self, owner: usize, reason: String) -> Diagnostic {
        Diagnostic::error(format!("`{}` has a static frame, but {reason}", self.graph.functions[owner].name))
    }

    fn is_handler(&self, index: usize) -> bool {
        let function = &self.graph.functions[index];
        let Some((piece, start)) = function.start.filter(|_| function.frame.is_none()) else {
            return function.handles_interrupts;
        };
        let bytes = &self.kept.program.contents(piece).bytes;
        let next = self.graph.functions[self.graph.next_in_piece(index)].start.map(|it| it.1).filter(|&it| it > start);
        let code = bytes.get(start as usize..next.map_or(bytes.len(), |next| next as usize)).unwrap_or_default();
        ends_interrupts(self.kept.target, [code])
    }

    /// The functions that `handlers` reach, which save no frames.
    fn frames_apart(&self, calls: &Edges, handlers: Vec<usize>, savers: Vec<usize>) -> Result<BitSet> {
        let mut others = reached(calls, savers.into_iter().chain(self.entry));
        let mut apart = BitSet::default();
        // Start-up code may run on into a handler that has no symbol of its own.
        for handler in handlers.into_iter().filter(|&handler| Some(handler) != self.entry) {
            let own = reached(calls, [handler]);
            let mut owners = self.frames.iter().filter_map(|frame| frame.1);
            if let Some(owner) = owners.find(|&owner| own.contains(owner) && others.contains(owner)) {
                let name = &self.graph.functions[handler].name;
                let error = self.conflict(owner, format!("the interrupt handler `{name}` may enter it while it runs"));
                let saving = format!("or let the handler call `{}` and `__restore_frames`", mc::SAVE_FRAMES);
                return Err(error.note(REMEDY).note(saving));
            }
            own.iter().for_each(|function| _ = (others.insert(function), apart.insert(function)));
        }
        Ok(apart)
    }

    /// Returns its end.
    fn place(&mut self, frame: Piece, lowest: u64) -> u64 {
        let contents = self.kept.program.contents(frame);
        let offset = lowest.next_multiple_of(contents.alignment.max(1));
        self.offsets.insert(frame, offset);
        offset.saturating_add(contents.size)
    }

    /// Places the chosen frames that have no place yet, above all that have one.
    fn place_above_callees(&mut self, calls: &Edges, order: &[Vec<usize>], is_chosen: impl Fn(Piece, usize) -> bool) {
        let mut owned = vec![Vec::new(); calls.len()];
        for &(piece, owner) in self.frames.iter().filter(|frame| !self.offsets.contains_key(&frame.0)) {
            owner.into_iter().filter(|&owner| is_chosen(piece, owner)).for_each(|owner| owned[owner].push(piece));
        }
        let mut ends = vec![self.size; calls.len()];
        for members in order {
            let below = members.iter().flat_map(|&member| &calls[member]).map(|&callee| ends[callee]);
            let start = below.fold(ends[members[0]], u64::max);
            let end = members.iter().flat_map(|&member| &owned[member]).fold(start, |end, &it| self.place(it, end));
            members.iter().for_each(|&member| ends[member] = end);
            self.size = self.size.max(end);
        }
    }

    fn inputs(&self, shared: u64) -> Vec<Input> {
        let mut inputs = self.kept.program.inputs.to_vec();
        let home = Piece { input: inputs.len(), section: 0 };
        let mut room = Contents { size: self.size, ..Contents::new(Section::STATIC_FRAME) };
        for (&piece, &offset) in &self.offsets {
            let Input { object, moved, .. } = &mut inputs[piece.input];
            let contents = &mut object.sections[piece.section];
            room.alignment = room.alignment.max(contents.alignment);
            (contents.size, contents.alignment) = (0, 1);
            moved.insert(piece.section, (home, offset));
        }
        let mut object = Object { sections: vec![room], ..Object::default() };
        for (name, offset) in [(mc::SHARED_FRAMES_START, 0), (mc::SHARED_FRAMES_END, shared)] {
            object.names.intern(name.as_bytes());
            let (place, binding) = (Place::At { section: 0, offset }, Some(Binding::Global));
            object.symbols.push(SymbolInfo { place, binding, ..SymbolInfo::default() });
        }
        inputs.push(Input::fallback("the static frames", object));
        inputs
    }
}

/// Whether some of this code has an instruction that ends an interrupt handler.
pub fn ends_interrupts<'a>(target: &target::Target, code: impl IntoIterator<Item = &'a [u8]>) -> bool {
    let returns: Vec<_> = target.calling.conventions.iter().filter_map(|it| it.return_opcode.some()).collect();
    let decoder = mc::Decoder::new(target, target.features.of_any_processor());
    let step = target.frame.layout.min_function_alignment.max(1) as usize;
    code.into_iter().any(|mut rest| {
        while !rest.is_empty() {
            match decoder.decode(rest) {
                Some((inst, _)) if returns.contains(&inst.opcode) => return true,
                found => rest = rest.get(found.map_or(step, |(_, size)| size.max(1))..).unwrap_or_default(),
            }
        }
        false
    })
}
