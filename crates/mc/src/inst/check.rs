//! Checks that a description's instructions survive printing, parsing, encoding and decoding, and do not collide.

use base::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};
use target::encoding::Decoder;
use target::{FeatureSet, InstFlags, Opcode, Target};

use super::samples::{Sample, features_for, samples};
use super::{Inst, InstParser, encode, print};
use crate::Value;

const SAMPLES: usize = 16;

/// At most one error for each instruction, and for each pair that collides.
pub fn check_instructions(target: &Target) -> Vec<Diagnostic> {
    let mut checker = Checker {
        target,
        parser: InstParser::new(target),
        decoders: FxHashMap::default(),
        collided: FxHashSet::default(),
    };
    let real = target.instructions.list.ids().filter(|&opcode| !target.instructions.is(opcode, InstFlags::PSEUDO));
    real.filter_map(|opcode| {
        Some(checker.instruction(opcode).err()?.at(target.locate(target.instructions.headings[opcode].origin)))
    })
    .collect()
}

impl Inst {
    /// The text of an instruction that has no symbols, with a space after the mnemonic.
    pub fn plain_text(&self, target: &Target, features: FeatureSet) -> String {
        let mut text = String::new();
        print(target, features, self.opcode, &self.operands, &mut text, &mut |_, _| {});
        text.trim_end().replace('\t', " ")
    }
}

struct Checker<'t> {
    target: &'t Target,
    parser: InstParser<'t>,
    decoders: FxHashMap<FeatureSet, Decoder<'t>>,
    collided: FxHashSet<(Opcode, Opcode)>,
}

impl Checker<'_> {
    fn instruction(&mut self, opcode: Opcode) -> Result<(), Diagnostic> {
        let (target, name) = (self.target, self.target.opcode_name(opcode));
        if target.encodings.roots[opcode].some().is_none() {
            let error = Diagnostic::error(format!("`{name}` has no bits"));
            return Err(error.note("give it a field `bits<N> Inst` or an `Encoding`, or mark it `isPseudo`"));
        }
        let (features, samples) = (features_for(target, opcode), samples(target, opcode, SAMPLES));
        if samples.is_empty() {
            return Err(Diagnostic::error(format!("no operands of `{name}` could be encoded")));
        }
        // One that only makes a relocation has no bytes to decode.
        samples.iter().filter(|it| !it.bytes.is_empty()).try_for_each(|sample| self.bits(sample, features))?;
        let read = samples.iter().map(|sample| self.text(sample, features)).collect::<Result<Vec<_>, _>>()?;
        if read.contains(&opcode) || target.instructions.is(opcode, InstFlags::CODEGEN_ONLY) {
            return Ok(());
        }
        let (text, other) = (samples[0].inst.plain_text(target, features), target.opcode_name(read[0]));
        Err(Diagnostic::error(format!("`{name}` does not survive printing and parsing"))
            .note(format!("`{text}` is read as `{other}`, which is written alike"))
            .note("change the text of one, or mark it `isCodeGenOnly`"))
    }

    fn encoded(&self, inst: &Inst, features: FeatureSet) -> Vec<u8> {
        let mut bytes = Vec::new();
        let result = encode(self.target, features, inst.opcode, &inst.operands, 0, &mut bytes, &mut Vec::new());
        result.map_or_else(|_| Vec::new(), |()| bytes)
    }

    fn bits(&mut self, Sample { inst, bytes }: &Sample, features: FeatureSet) -> Result<(), Diagnostic> {
        let (target, name) = (self.target, self.target.opcode_name(inst.opcode));
        let decoder = self.decoders.entry(features).or_insert_with(|| Decoder::new(target, features));
        let example = || format!("`{}` is {}", inst.plain_text(target, features), hex(bytes));
        let own = decoder.attempt(inst.opcode, bytes).filter(|(decoded, _)| decoded.size == bytes.len());
        let others = decoder.matches(bytes).map(|(decoded, _)| decoded).filter(|other| other.size == bytes.len());
        let other = others.map(|other| other.opcode).find(|&other| other != inst.opcode);
        let own = own.map(|(decoded, _)| Inst::of_decoded(target, &decoded));
        // An encoder may exchange operands, or use bits that mean the same for others.
        let is_faithful = |own: &Inst| own == inst || self.encoded(own, features) == *bytes && same_operands(own, inst);
        if !own.as_ref().is_some_and(is_faithful) {
            let decoded = own.map_or("nothing".into(), |own| format!("`{}`", own.plain_text(target, features)));
            let error = Diagnostic::error(format!("`{name}` does not survive encoding and decoding"));
            return Err(error.note(format!("{}, which decodes as {decoded}", example())));
        }
        match other
            .filter(|_| !target.instructions.is(inst.opcode, InstFlags::CODEGEN_ONLY | InstFlags::ASM_PARSER_ONLY))
        {
            Some(other) if self.collided.insert((other.min(inst.opcode), other.max(inst.opcode))) => {
                let other_name = target.opcode_name(other);
                Err(Diagnostic::error(format!("the encodings of `{name}` and `{other_name}` collide"))
                    .note_at(
                        target.locate(target.instructions.headings[other].origin),
                        format!("{}, which is also `{other_name}`", example()),
                    )
                    .note("change a fixed bit of one, or make the special case an `InstAlias` or `isAsmParserOnly`"))
            }
            _ => Ok(()),
        }
    }

    /// The instruction that the sample's text assembles to.
    fn text(&self, Sample { inst, bytes }: &Sample, features: FeatureSet) -> Result<Opcode, Diagnostic> {
        let text = inst.plain_text(self.target, features);
        let fault = match self.assemble(&text, features) {
            Ok(assembled)
                if assembled.iter().flat_map(|inst| self.encoded(inst, features)).eq(bytes.iter().copied()) =>
            {
                return Ok(inst.opcode);
            }
            // The assembler may know a shorter way, or put the prefixes in another order.
            Ok(assembled)
                if assembled.iter().all(|other| other.opcode != inst.opcode)
                    && self.respelled(&assembled, features) == text =>
            {
                return Ok(assembled[0].opcode);
            }
            Ok(assembled) => format!("is read as `{}`", self.respelled(&assembled, features)),
            Err(message) => format!("cannot be read: {message}"),
        };
        let name = self.target.opcode_name(inst.opcode);
        Err(Diagnostic::error(format!("`{name}` does not survive printing and parsing"))
            .note(format!("`{text}`, which is {}, {fault}", hex(bytes))))
    }

    fn assemble(&self, mut text: &str, features: FeatureSet) -> Result<Vec<Inst>, String> {
        let mut assembled = Vec::new();
        while assembled.is_empty() || !text.is_empty() {
            let mut number = |text: &str| prefixed(text, &self.target.dialect.hex_prefix).or_else(|| decimal(text));
            let statement = self.parser.parse(text, features, &mut number).map_err(|error| error.message)?;
            assembled.extend(statement.prefix.map(|opcode| Inst { opcode, operands: Default::default() }));
            assembled.push(statement.inst);
            text = &text[statement.used..];
        }
        Ok(assembled)
    }

    fn respelled(&self, insts: &[Inst], features: FeatureSet) -> String {
        insts.iter().map(|inst| inst.plain_text(self.target, features)).collect::<Vec<_>>().join(" ")
    }
}

/// In any order.
fn same_operands(one: &Inst, other: &Inst) -> bool {
    let within = |a: &Inst, b: &Inst| a.operands.iter().all(|operand| b.operands.contains(operand));
    within(one, other) && within(other, one)
}

fn prefixed(text: &str, prefix: &str) -> Option<(Value, usize)> {
    let digits = text.strip_prefix(prefix).filter(|_| !prefix.is_empty())?;
    let len = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
    Some((Value::constant(u64::from_str_radix(&digits[..len], 16).ok()? as i64), prefix.len() + len))
}

fn decimal(text: &str) -> Option<(Value, usize)> {
    if let Some(hexadecimal) = prefixed(text, "0x") {
        return Some(hexadecimal);
    }
    let sign = usize::from(text.starts_with('-'));
    let len = sign + text[sign..].bytes().take_while(u8::is_ascii_digit).count();
    Some((Value::constant(text[..len].parse().ok()?), len))
}

/// Such as `0f 0b`.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}
