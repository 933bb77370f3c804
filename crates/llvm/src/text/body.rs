//! A function's blocks, the names in them, and its terminators.

use std::mem::take;

use base::{Idx, IdxVec, Result, Slice, Source, Span};
use ops::Flags;
use rustc_hash::FxHashMap;

use super::bodies::{TextBodies, span_of};
use super::usual::Reading;
use super::{Context, Lexer, Parser, Tok, Token};
use ir::{
    Attributes, BasicBlock, Block, Body, Call, CallId, Function, GlobalId, Inst, Instruction, Metadata, Module, Opcode,
    Operand, Position, Record, RecordKind, Tail, Type, Value, WrittenAddress, keywords, typing,
};

/// A larger gap in the numbering of values goes to the map of names, so that the table stays small.
const LARGEST_GAP: usize = 1 << 12;

/// The values and labels of one function.
pub(super) struct Locals<'s> {
    numbered: Vec<Option<Operand>>,
    named: FxHashMap<&'s [u8], Operand>,
    next_number: u32,
    /// The uses that came before their definitions, with the types that they expect.
    pub forward: Vec<(Token, Type)>,
}

/// What the reader keeps in a [`Body`]: how its text was written, and buffers for the next function.
#[derive(Default)]
pub(crate) struct BodyText {
    /// Where the text of each instruction ends.
    ends: IdxVec<Inst, u32>,
    parameters: Vec<Option<Token>>,
    numbered: Vec<Option<Operand>>,
    forward: Vec<(Token, Type)>,
    stack: Vec<Operand>,
}

impl BodyText {
    /// `None` unless the body was read from text.
    pub fn of<'a>(body: &'a Body<'_>) -> Option<&'a Self> {
        body.reader_state.as_ref()?.downcast_ref()
    }

    /// The text of an instruction.
    pub fn span(&self, body: &Body<'_>, inst: Inst) -> Span {
        Span { start: body.instructions[inst].at.0, end: self.ends[inst] }
    }

    /// What the text calls each value, such as `%sum` or `%7`.
    pub fn names(&self, source: &Source, body: &Body<'_>) -> IdxVec<Inst, String> {
        let written = |inst: Inst| {
            let first = || Some(Lexer::new(&source.bytes, self.span(body, inst).start as usize).token);
            let name = self.parameters.get(inst.index()).copied().unwrap_or_else(first);
            let name = name.filter(|token| token.kind == Tok::Local)?;
            Some(String::from_utf8_lossy(&source.bytes[name.start as usize..name.end as usize]).into_owned())
        };
        let mut names: IdxVec<Inst, String> = self.ends.ids().map(|inst| written(inst).unwrap_or_default()).collect();
        for (number, operand) in self.numbered.iter().enumerate() {
            if let Some(inst) = operand.and_then(Operand::local) {
                names[inst] = format!("%{number}");
            }
        }
        names
    }
}

/// The parts of a [`Body`] that the parser fills besides its pool.
struct Arenas<'b, 's> {
    instructions: &'b mut IdxVec<Inst, Instruction>,
    blocks: &'b mut IdxVec<Block, BasicBlock>,
    block_of: &'b mut IdxVec<Inst, Block>,
    ends: &'b mut IdxVec<Inst, u32>,
    calls: &'b mut IdxVec<CallId, Call<'s>>,
    attributes: &'b mut Vec<Attributes>,
    records: &'b mut Vec<Record>,
    assignments: &'b mut Vec<(Inst, Metadata)>,
    access_tags: Option<&'b mut Vec<(Inst, Metadata)>>,
}

pub(super) fn read<'s>(text: &TextBodies<'s>, module: &Module<'s>, id: GlobalId, body: &mut Body<'s>) -> Result<()> {
    let global = &module.globals[id];
    let (Some(function), Some(extent)) = (global.function(), text.extents.get(&id)) else {
        return Err(module.error(global.at, "this is not a function with a body"));
    };
    let mut kept: Box<BodyText> = body.reader_state.take().and_then(|state| state.downcast().ok()).unwrap_or_default();
    kept.ends.clear();
    kept.parameters.clear();
    kept.parameters.extend_from_slice(extent.parameters.of(&text.parameter_names));
    let access_tags = body.keeps_access_tags.then_some(&mut body.access_tags);
    let Body { instructions, blocks, block_of, calls, attributes, pool, symbols, records, assignments, .. } = body;
    let mut locals = Locals::new(&mut kept, take(symbols));
    let mut parser = Parser {
        source: text.source,
        lexer: Lexer::new(&text.source.bytes[..extent.body.end as usize], extent.body.start as usize),
        layout: &module.layout,
        shared: &module.pool,
        pool,
        stack: take(&mut kept.stack),
        context: Context::Body(module, &text.names, &mut locals),
        depth: 0,
        written_addresses: body.keeps_written_addresses.then(Vec::new),
    };
    let ends = &mut kept.ends;
    let mut arenas =
        Arenas { instructions, blocks, block_of, ends, calls, attributes, records, assignments, access_tags };
    parser.parameters(function, &kept.parameters, global.at, &mut arenas)?;
    parser.blocks(&mut arenas)?;
    for &label in &function.labels {
        parser.mark_label(module, label, &mut arenas)?;
    }
    if let Some(written) = parser.written_addresses {
        let insts = instructions.ids().filter(|&inst| instructions[inst].opcode == Opcode::Address);
        let entries = insts.zip(written).map(|(inst, (source, indices))| WrittenAddress { inst, source, indices });
        body.written_addresses.extend(entries);
    }
    kept.stack = parser.stack;
    kept.numbered = locals.numbered;
    kept.forward = locals.forward;
    body.symbols = locals.named;
    body.reader_state = Some(kept);
    Ok(())
}

impl<'s> Locals<'s> {
    fn new(kept: &mut BodyText, named: FxHashMap<&'s [u8], Operand>) -> Self {
        kept.numbered.clear();
        kept.forward.clear();
        Self { numbered: take(&mut kept.numbered), named, next_number: 0, forward: take(&mut kept.forward) }
    }

    #[inline(always)]
    fn find(&self, text: &[u8], token: Token) -> Option<Operand> {
        match self.numbered.get(token.number() as usize) {
            Some(&Some(found)) => Some(found),
            _ if self.named.is_empty() => None,
            _ => self.find_named(token.name(text)),
        }
    }

    fn find_named(&self, name: &[u8]) -> Option<Operand> {
        self.named.get(name).copied()
    }

    /// The value for a use of a name, or the other type that it has.
    #[inline(always)]
    pub fn used(&mut self, text: &[u8], token: Token, ty: Type) -> std::result::Result<Value, Type> {
        match self.find(text, token) {
            Some(found) if found.ty == ty => Ok(found.value),
            Some(found) => Err(found.ty),
            None => {
                self.forward.push((token, ty));
                Ok(Value::Forward(self.forward.len() as u32 - 1))
            }
        }
    }

    /// Gives a value its name, or the next number. Returns whether that was free.
    #[inline(always)]
    fn define(&mut self, lexer: &Lexer<'s>, name: Option<Token>, operand: Operand) -> bool {
        let number = match name {
            Some(name) if !name.is_numbered() => return self.named.insert(lexer.name(name), operand).is_none(),
            Some(name) if name.number() < self.next_number => return false,
            Some(name) => name.number(),
            None => self.next_number,
        };
        self.next_number = number + 1;
        if number as usize <= self.numbered.len() + LARGEST_GAP {
            if number as usize != self.numbered.len() {
                self.numbered.resize(number as usize, None);
            }
            self.numbered.push(Some(operand));
        } else if let Some(name) = name {
            self.named.insert(lexer.name(name), operand);
        }
        true
    }
}

impl<'s> Parser<'_, 's> {
    /// A use of `%name`.
    #[inline]
    pub(super) fn local(&mut self, ty: Type, token: Token) -> Result<Value> {
        let (Context::Body(_, _, locals), 0) = (&mut self.context, self.depth) else {
            return self.error(token.span(), format!("expected a constant, found `{}`", self.shown(token)));
        };
        locals.used(self.lexer.bytes, token, ty).or_else(|other| self.mismatch(token, other, ty))
    }

    #[cold]
    fn mismatch<T>(&self, token: Token, has: Type, wanted: Type) -> Result<T> {
        let name = self.shown(token);
        let has = self.spell(has);
        let wanted = self.spell(wanted);
        self.error(token.span(), format!("`{name}` has the type {has}, but is used as {wanted}"))
    }

    #[inline(always)]
    fn bind(&mut self, name: Option<Token>, operand: Operand) -> Result<()> {
        let Context::Body(_, _, locals) = &mut self.context else { return Ok(()) };
        match (locals.define(&self.lexer, name, operand), name) {
            (false, Some(name)) if name.is_numbered() => {
                let message = format!("numbers must increase: the next free one is {}", locals.next_number);
                self.error(name.span(), message)
            }
            (false, Some(name)) => self.error(name.span(), format!("`{}` is defined twice", self.shown(name))),
            _ => Ok(()),
        }
    }

    fn resolve_forward_uses(&mut self) -> Result<()> {
        let Context::Body(_, _, locals) = &self.context else { return Ok(()) };
        for &(token, ty) in &locals.forward {
            match locals.find(self.lexer.bytes, token) {
                Some(found) if found.ty == ty => self.stack.push(found),
                Some(found) => return self.mismatch(token, found.ty, ty),
                None => return self.undefined(token),
            }
        }
        for operand in &mut self.pool.operands {
            if let Value::Forward(index) = operand.value {
                *operand = self.stack[index as usize];
            }
        }
        self.stack.clear();
        Ok(())
    }

    fn mark_label(&self, module: &Module<'s>, label: GlobalId, arenas: &mut Arenas<'_, 's>) -> Result<()> {
        let Context::Body(_, _, locals) = &self.context else { return Ok(()) };
        let span = span_of(self.source, module.globals[label].at);
        let lexer = Lexer::new(&self.source.bytes, span.start as usize);
        match locals.find(lexer.bytes, lexer.token).and_then(Operand::block) {
            Some(block) if block.index() != 0 => arenas.blocks[block].label = label,
            Some(_) => return self.error(span, "the address of the entry block cannot be taken"),
            None => return self.error(span, "the function has no such label"),
        }
        Ok(())
    }

    fn parameters(
        &mut self,
        function: &Function<'s>,
        names: &[Option<Token>],
        at: Position,
        arenas: &mut Arenas<'_, 's>,
    ) -> Result<()> {
        let at = Position(span_of(self.source, at).start);
        let span = Span::at(at.0);
        if function.result != Type::VOID {
            self.require_size(function.result, span)?;
        }
        for (parameter, &name) in function.parameters.iter().zip(names) {
            let ty = parameter.ty;
            let opcode = Opcode::Argument;
            let location = Metadata::NONE;
            self.require_size(ty, span)?;
            let argument = Instruction { opcode, flags: Flags::NONE, ty, operands: Slice::default(), at, location };
            self.bind(name, Operand::new(ty, Value::Local(arenas.instructions.push(argument))))?;
            arenas.block_of.push(Block(0));
            arenas.ends.push(at.0);
        }
        Ok(())
    }

    fn blocks(&mut self, arenas: &mut Arenas<'_, 's>) -> Result<()> {
        while arenas.blocks.is_empty() || !self.eat(b'}') {
            self.block(arenas)?;
        }
        self.require(self.at(Tok::End), self.lexer.previous_end - 1, "this brace has no partner")?;
        self.resolve_forward_uses()
    }

    fn block(&mut self, arenas: &mut Arenas<'_, 's>) -> Result<()> {
        let block = arenas.blocks.next_id();
        let first = arenas.instructions.next_id();
        let label = self.at(Tok::Label).then(|| self.lexer.take_label());
        self.bind(label, Operand::new(Type::LABEL, Value::Block(block)))?;
        loop {
            while self.at(Tok::Record) {
                arenas.records.push(self.record(arenas.instructions.next_id())?);
            }
            let (last, profile) = self.instruction(arenas)?;
            if let Opcode::Call(call) = arenas.instructions[last].opcode
                && let Some(kind) = RecordKind::of_call(&arenas.calls[call])
            {
                arenas.records.push(self.call_as_record(kind, &arenas.instructions[last], last)?);
                arenas.instructions.pop();
                arenas.calls.pop();
                continue;
            }
            arenas.block_of.push(block);
            arenas.ends.push(self.lexer.previous_end);
            if arenas.instructions[last].opcode.ends_block() {
                arenas.blocks.push(BasicBlock { first, last, profile, label: GlobalId::NONE });
                return Ok(());
            }
        }
    }

    /// With its `!prof`.
    #[inline]
    fn instruction(&mut self, arenas: &mut Arenas<'_, 's>) -> Result<(Inst, Metadata)> {
        let at = Position(self.here());
        let name = self.at(Tok::Local).then_some(self.lexer.token);
        let Reading { opcode, ty, flags, operands, location, access_tag } = match self.usual_instruction() {
            Some(usual) => usual,
            None => self.any_instruction(arenas)?,
        };
        let mut instruction = Instruction { opcode, flags, ty, operands, at, location };
        let mut profile = Metadata::NONE;
        if let (Some(tags), Some(tag)) = (&mut arenas.access_tags, access_tag.some()) {
            tags.push((arenas.instructions.next_id(), tag));
        }
        while self.eat(b',') {
            let kind = self.token(Tok::MetaName, "metadata, such as `!dbg`")?;
            let node = self.metadata_node()?;
            match self.lexer.name(kind) {
                b"dbg" => instruction.location = node,
                b"DIAssignID" => arenas.assignments.push((arenas.instructions.next_id(), node)),
                b"tbaa" => arenas.access_tags.iter_mut().for_each(|it| it.push((arenas.instructions.next_id(), node))),
                b"prof" => profile = node,
                b"unpredictable" => instruction.flags = flags | Flags::UNPREDICTABLE,
                _ => self.admit_metadata(kind).map(drop)?,
            }
        }
        let inst = arenas.instructions.push(instruction);
        if ty != Type::VOID {
            self.bind(name, Operand::new(ty, Value::Local(inst)))?;
        } else if let Some(name) = name {
            return self.error(name.span(), "an instruction without a result cannot have a name");
        }
        Ok((inst, profile))
    }

    #[inline(never)]
    fn any_instruction(&mut self, arenas: &mut Arenas<'_, 's>) -> Result<Reading> {
        if self.at(Tok::Local) {
            self.lexer.advance();
            self.expect(b'=')?;
        }
        let (opcode, ty, flags) = self.operation(arenas)?;
        let (operands, location) = (self.commit(0), self.usual_node(b", !dbg !").unwrap_or_default());
        let access_tag = self.usual_node(b", !tbaa !").unwrap_or_default();
        Ok(Reading { opcode, ty, flags, operands, location, access_tag })
    }

    fn operation(&mut self, arenas: &mut Arenas<'_, 's>) -> Result<(Opcode, Type, Flags)> {
        let word = self.word();
        let token = self.lexer.take();
        let start = token.start;
        let (opcode, ty) = match word {
            b"load" => self.load(start)?,
            b"br" => (self.branch(start)?, Type::VOID),
            b"store" => (self.store_instruction(start)?, Type::VOID),
            b"phi" => {
                let flags = self.fast_math_flags();
                return Ok((Opcode::Phi, self.phi(start)?, flags));
            }
            b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" | b"callbr" => {
                return self.call_instruction(word, start, arenas);
            }
            _ if let Some(opcode) = keywords::computation(word) => {
                let (opcode, flags) = self.modifiers(opcode)?;
                return Ok((opcode, self.computation_operands(opcode, start, false)?, flags));
            }
            _ => self.rare_operation(word, token)?,
        };
        Ok((opcode, ty, Flags::NONE))
    }

    fn rare_operation(&mut self, word: &[u8], token: Token) -> Result<(Opcode, Type)> {
        let start = token.start;
        let without_result = match word {
            b"alloca" => return self.alloca(start),
            b"cmpxchg" => return self.compare_exchange(start),
            b"atomicrmw" => return self.atomic_update(start),
            b"landingpad" => return self.landing_pad(start),
            b"applymask" => return Ok((Opcode::ApplyMask, self.apply_mask(start)?)),
            b"unmask" => return Ok((Opcode::Unmask, self.unmask(start)?)),
            b"va_arg" => {
                self.pointer_operand(start)?;
                return Ok((Opcode::VaArg, self.sized_type()?));
            }
            b"ret" => {
                let ty = self.any_type()?;
                if ty != Type::VOID {
                    self.push(ty)?;
                }
                Opcode::Return
            }
            b"switch" => self.switch(start)?,
            b"indirectbr" => {
                self.pointer_operand(start)?;
                self.labels().map(|()| Opcode::IndirectJump)?
            }
            b"resume" => self.push_typed().map(|_| Opcode::Resume)?,
            b"unreachable" => Opcode::Unreachable,
            b"fence" => {
                let memory = self.synchronization()?;
                self.check(typing::fence(memory.ordering), start)?;
                Opcode::Fence(memory)
            }
            _ => return self.unknown_instruction(token),
        };
        Ok((without_result, Type::VOID))
    }

    #[cold]
    fn unknown_instruction<T>(&mut self, token: Token) -> Result<T> {
        self.lexer.token = token;
        let error = self.unexpected("an instruction");
        Err(match self.word() {
            b"gep" => error.note("`gep` is spelt `getelementptr`: `getelementptr float, ptr %base, <4 x i64> %i`"),
            b"catchswitch" | b"catchpad" | b"cleanuppad" | b"catchret" | b"cleanupret" => {
                return self.unsupported("the exception handling of Windows");
            }
            b"" => error.note("every block ends with a terminator, such as `ret` or `br`"),
            _ => error,
        })
    }

    /// A pointer, and the comma after it.
    fn pointer_operand(&mut self, start: u32) -> Result<()> {
        let ty = self.push_typed()?;
        self.check(typing::pointer(ty), start)?;
        self.expect(b',')
    }

    #[inline]
    fn label(&mut self) -> Result<()> {
        self.expect_word("label")?;
        self.push(Type::LABEL)
    }

    fn labels(&mut self) -> Result<()> {
        self.expect(b'[')?;
        self.list(b']', Self::label)
    }

    fn branch(&mut self, start: u32) -> Result<Opcode> {
        let ty = self.push_typed()?;
        if ty == Type::LABEL {
            return Ok(Opcode::Jump);
        }
        self.check(typing::condition(ty), start)?;
        for _ in 0..2 {
            self.expect(b',')?;
            self.label()?;
        }
        Ok(Opcode::Branch)
    }

    fn switch(&mut self, start: u32) -> Result<Opcode> {
        let ty = self.push_typed()?;
        self.check(typing::switch(ty), start)?;
        self.expect(b',')?;
        self.label()?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            let at = self.here();
            let case = self.typed_operand()?;
            self.check(typing::case(self.scope(), ty, case), at)?;
            self.stack.push(case);
            self.expect(b',')?;
            self.label()?;
        }
        Ok(Opcode::Switch)
    }

    fn call_instruction(
        &mut self,
        word: &[u8],
        start: u32,
        arenas: &mut Arenas<'_, 's>,
    ) -> Result<(Opcode, Type, Flags)> {
        let tail = match word {
            b"tail" => Tail::May,
            b"musttail" => Tail::Must,
            b"notail" => Tail::Never,
            _ => Tail::No,
        };
        if word.ends_with(b"tail") {
            self.expect_word("call")?;
        }
        let (call, ty, flags) = self.call(tail, arenas.attributes, start)?;
        let id = arenas.calls.push(call);
        if !matches!(word, b"invoke" | b"callbr") {
            return Ok((Opcode::Call(id), ty, flags));
        }
        self.expect_word("to")?;
        self.label()?;
        if word == b"callbr" {
            return self.labels().map(|()| (Opcode::CallBr(id), ty, flags));
        }
        self.expect_word("unwind")?;
        self.label().map(|()| (Opcode::Invoke(id), ty, flags))
    }
}
