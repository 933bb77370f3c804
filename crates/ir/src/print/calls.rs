//! Calls and attributes.

use ops::Op;

use super::instructions::flag_words;
use super::{Printer, identifier, list, quoted, when, words};
use crate::vocabulary::{TABLE, Treatment};
use crate::{
    Asm, Attributes, Body, Call, Callee, Inst, Instruction, Intrinsic, Marks, Opcode, Strings, Tail, Traits, keywords,
};

impl Printer<'_> {
    pub(super) fn call(&self, body: &Body<'_>, inst: Inst, call: &Call<'_>) -> String {
        let Instruction { opcode, flags, ty, .. } = body.instructions[inst];
        let operands = body.operands(inst);
        let arguments = body.arguments(inst, call);
        let blocks = &operands[1 + arguments.len()..];
        let (keyword, exit) = match (opcode, call.tail) {
            (Opcode::Invoke(_), _) => {
                ("invoke", format!("to {} unwind {}", self.typed(blocks[0]), self.typed(blocks[1])))
            }
            (Opcode::CallBr(_), _) => {
                ("callbr", format!("to {} [{}]", self.typed(blocks[0]), self.typed_list(&blocks[1..])))
            }
            (_, Tail::No) => ("call", String::new()),
            (_, Tail::Never) => ("notail call", String::new()),
            (_, Tail::May) => ("tail call", String::new()),
            (_, Tail::Must) => ("musttail call", String::new()),
        };
        let named = call.fixed.map(|fixed| {
            let types = arguments[..fixed as usize].iter().map(|argument| self.ty(argument.ty));
            format!("({})", list(types.chain(["...".into()])))
        });
        let callee = match &call.callee {
            Callee::Operand => self.value(operands[0]),
            Callee::Intrinsic(_, name) => identifier('@', name.as_bytes()),
            Callee::Asm(asm) => assembly(asm),
        };
        let passed = arguments.iter().zip(body.argument_attributes(call)).map(|(&argument, &attributes)| {
            words([&self.ty(argument.ty), &self.value_attributes(attributes), &self.value(argument)])
        });
        let passed = with_predicate(call, passed, |predicate| format!("metadata !\"{predicate}\""));
        let constraints = constraints(call).into_iter().map(|text| format!("metadata !\"{text}\""));
        let is_in_variadic = self.module.globals[body.function].function().is_some_and(|caller| caller.variadic);
        let forwarded = (call.tail == Tail::Must && is_in_variadic).then(|| "...".into());
        words([
            keyword,
            &flag_words(flags),
            call.convention.unwrap_or_default(),
            &self.value_attributes(call.result),
            &address_space(operands[0].ty.address_space(), self.scope.layout.program_space),
            &self.ty(ty),
            &named.unwrap_or_default(),
            &format!("{callee}({})", list(passed.chain(constraints).chain(forwarded))),
            &function_attributes(call.traits, &call.strings),
            &call.type_hash.map(|hash| format!("[ \"kcfi\"(i32 {}) ]", hash as i32)).unwrap_or_default(),
            &exit,
        ])
    }

    /// The declaration of the intrinsic that an instruction calls, or nothing.
    pub fn callee_declaration(&self, inst: Inst) -> String {
        let Some(body) = self.body else { return String::new() };
        let Instruction { opcode, ty, .. } = body.instructions[inst];
        let Some(call @ Call { callee: Callee::Intrinsic(_, name), .. }) = opcode.call().map(|id| &body.calls[id])
        else {
            return String::new();
        };
        let arguments = body.arguments(inst, call);
        let named = &arguments[..call.fixed.map_or(arguments.len(), |fixed| fixed as usize)];
        let types = named.iter().map(|argument| self.ty(argument.ty));
        let types = with_predicate(call, types, |_| "metadata".into());
        let rest = constraints(call).into_iter().map(|_| "metadata").chain(call.fixed.map(|_| "...")).map(String::from);
        format!("declare {} {}({})", self.ty(ty), identifier('@', name.as_bytes()), list(types.chain(rest)))
    }

    pub(super) fn value_attributes(&self, attributes: Attributes) -> String {
        let Attributes { marks, is_noalias, align_log2, pointee } = attributes;
        let mut spelt = vocabulary_words(|treatment| matches!(treatment, Treatment::Mark(mark) if marks.has(mark)));
        spelt.extend(is_noalias.then(|| "noalias".into()));
        let of_pointee = [(Marks::BY_VAL, "byval"), (Marks::SRET, "sret")].into_iter().find(|it| marks.has(it.0));
        let keyword = of_pointee.map(|it| it.1).or((pointee != crate::Type::VOID).then_some("elementtype"));
        spelt.extend(keyword.map(|keyword| format!("{keyword}({})", self.ty(pointee))));
        spelt.extend(align_log2.map(|log2| match marks.has(Marks::ALIGN_STACK) {
            true => format!("alignstack({})", 1u64 << log2),
            false => format!("align {}", 1u64 << log2),
        }));
        spelt.join(" ")
    }
}

/// The first word of each entry of the vocabulary that is wanted.
fn vocabulary_words(is_wanted: impl Fn(Treatment) -> bool) -> Vec<String> {
    TABLE
        .iter()
        .filter(|entry| is_wanted(entry.treatment))
        .filter_map(|entry| entry.names().next())
        .map(String::from)
        .collect()
}

pub(super) fn function_attributes(traits: Traits, strings: &Strings<'_>) -> String {
    let mut spelt = vocabulary_words(|treatment| matches!(treatment, Treatment::Trait(known) if traits.has(known)));
    spelt.extend(strings.0.iter().map(|(key, value)| format!("{}={}", quoted(key), quoted(value))));
    spelt.join(" ")
}

pub(super) fn address_space(space: u32, default: u32) -> String {
    if space == default { String::new() } else { format!("addrspace({space})") }
}

fn assembly(asm: &Asm<'_>) -> String {
    words([
        "asm",
        when(asm.has_side_effects, "sideeffect"),
        when(asm.aligns_stack, "alignstack"),
        when(asm.intel_syntax, "inteldialect"),
        when(asm.may_unwind, "unwind"),
        &format!("{}, {}", quoted(&asm.template), quoted(&asm.constraints)),
    ])
}

/// The arguments of a call, with the predicate of `llvm.vp.icmp` or `llvm.vp.fcmp` back in its place.
fn with_predicate(
    call: &Call<'_>,
    arguments: impl Iterator<Item = String>,
    spell: impl Fn(&str) -> String,
) -> impl Iterator<Item = String> {
    let mut arguments: Vec<String> = arguments.collect();
    if let Callee::Intrinsic(Intrinsic::Limited(crate::Limited::Compare(code)), name) = &call.callee {
        let of = if name.starts_with("llvm.vp.fcmp") {
            keywords::of_float_predicate
        } else {
            keywords::of_integer_predicate
        };
        arguments.insert(2, spell(of(Opcode::Compare(*code)).unwrap_or_default()));
    }
    arguments.into_iter()
}

/// The arguments that end a call of a constrained intrinsic. The model takes each as strict, with dynamic rounding.
fn constraints(call: &Call<'_>) -> Vec<&'static str> {
    use Op::{
        FCeil, FFloor, FMaxNum, FMaximum, FMinNum, FMinimum, FRound, FRoundEven, FTrunc, FpExtend, FpToSint, FpToUint,
    };
    let first = match call.callee {
        _ if !call.traits.has(Traits::CONSTRAINED) => return Vec::new(),
        Callee::Intrinsic(Intrinsic::Compare(code), _) => keywords::of_float_predicate(Opcode::Compare(code)),
        Callee::Intrinsic(
            Intrinsic::Plain(FpToSint | FpToUint | FpExtend | FCeil | FFloor | FRound | FRoundEven | FTrunc)
            | Intrinsic::Plain(FMaxNum | FMinNum | FMaximum | FMinimum)
            | Intrinsic::Math("lround" | "llround"),
            _,
        ) => None,
        _ => Some("round.dynamic"),
    };
    first.into_iter().chain(["fpexcept.strict"]).collect()
}
