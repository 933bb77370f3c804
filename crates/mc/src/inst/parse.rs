//! Text to instructions: finds the forms that a mnemonic may begin, and takes the first that fits.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::syntax::{Alias, Binding, Piece, Template};
use target::{FeatureSet, InstFlags, Opcode, OperandKind, Reg, Target};

use super::matcher::{Expression, Matcher, is_word};
use super::{Inst, Operand, encode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub range: Range<usize>,
    pub message: String,
}

/// One way to write an instruction.
#[derive(Clone, Copy)]
struct Form<'t> {
    opcode: Opcode,
    alias: Option<&'t Alias>,
}

pub struct InstParser<'t> {
    target: &'t Target,
    /// By the text that they start with, in lower case. Instructions come before aliases.
    forms: FxHashMap<String, Vec<Form<'t>>>,
    mnemonics: FxHashMap<String, &'t str>,
    registers: FxHashMap<String, SmallVec<[Reg; 1]>>,
}

impl<'t> InstParser<'t> {
    pub fn new(target: &'t Target) -> Self {
        let (forms, registers, strings) = (FxHashMap::default(), FxHashMap::default(), &target.strings);
        let renamed =
            target.syntax.mnemonics.iter().map(|&(from, to)| (strings[from].to_ascii_lowercase(), &strings[to]));
        let mut parser = Self { target, forms, mnemonics: renamed.collect(), registers };
        let opcodes =
            target.instructions.list.ids().filter(|&opcode| !target.instructions.is(opcode, InstFlags::CODEGEN_ONLY));
        let aliases = target.syntax.aliases.iter().map(|alias| Form { opcode: alias.opcode, alias: Some(alias) });
        for form in opcodes.map(|opcode| Form { opcode, alias: None }).chain(aliases) {
            let pieces = parser.template(form).pieces(strings);
            if { pieces }.next().is_some() {
                parser.forms.entry(pieces.stem().to_ascii_lowercase()).or_default().push(form);
            }
        }
        for (reg, register) in target.registers.list.entries() {
            for name in [&register.asm_name].into_iter().chain(&register.alt_names) {
                parser.registers.entry(name.to_ascii_lowercase()).or_default().push(reg);
            }
        }
        parser
    }

    fn template(&self, form: Form<'_>) -> Template {
        form.alias.map_or(self.target.syntax.templates[form.opcode], |alias| alias.template)
    }

    /// Reads one statement, without its label and comment, and returns how much of it that took: all of it, unless the
    /// instruction is a prefix. `expression` reads the value that some text starts with, and says how long it is.
    pub fn parse(
        &self,
        text: &str,
        features: FeatureSet,
        expression: Expression<'_>,
    ) -> Result<(Inst, usize), ParseError> {
        let end = text.find(char::is_whitespace).unwrap_or(text.len());
        let Some(name) = self.mnemonics.get(&text[..end].to_ascii_lowercase()) else {
            return self.parse_as_written(text, features, expression);
        };
        let original = |at: usize| if at == 0 { 0 } else { (at + end).saturating_sub(name.len()).max(end) };
        match self.parse_as_written(&format!("{name}{}", &text[end..]), features, expression) {
            Ok((inst, used)) => Ok((inst, original(used))),
            Err(error) => Err(ParseError { range: original(error.range.start)..original(error.range.end), ..error }),
        }
    }

    fn parse_as_written(
        &self,
        text: &str,
        features: FeatureSet,
        expression: Expression<'_>,
    ) -> Result<(Inst, usize), ParseError> {
        let word = text[..text.find(char::is_whitespace).unwrap_or(text.len())].to_ascii_lowercase();
        let stems = (0..=word.len()).rev().filter_map(|len| self.forms.get(word.get(..len)?));
        let mut matcher = Matcher::new(self.target, &self.registers, text, expression);
        let (mut refusal, mut abbreviated) = (None, None::<(Form<'_>, Inst, usize)>);
        for &form in stems.flatten() {
            let Some((inst, used)) = self.attempt(form, &mut matcher) else { continue };
            match (self.objection(form, &inst, features), &abbreviated) {
                (Some(message), _) => _ = refusal.get_or_insert(message),
                (None, _) if !matcher.is_abbreviated => return Ok((inst, used)),
                (None, None) => abbreviated = Some((form, inst, used)),
                (None, Some((first, ..))) if self.mnemonic(*first) != self.mnemonic(form) => {
                    let (one, other) = (self.mnemonic(*first), self.mnemonic(form));
                    return Err(ParseError {
                        range: 0..word.len(),
                        message: format!("`{word}` is ambiguous: it could be `{one}` or `{other}`"),
                    });
                }
                (None, Some(_)) => {}
            }
        }
        match (abbreviated, refusal) {
            (Some((_, inst, used)), _) => Ok((inst, used)),
            (None, Some(message)) => Err(ParseError { range: 0..text.len(), message }),
            (None, None) => Err(matcher.complaint().unwrap_or_else(|| self.unknown(&word))),
        }
    }

    fn attempt(&self, form: Form<'t>, matcher: &mut Matcher<'_>) -> Option<(Inst, usize)> {
        let (target, slots) = (self.target, self.target.instructions.slots(form.opcode));
        let bindings = form.alias.map_or(&[][..], |alias| alias.bindings.of(&target.syntax.binding_pool));
        let kind_at = |position: usize| match bindings.get(position) {
            Some(&Binding::Written(kind)) => kind,
            _ => slots[position].starts.some().unwrap_or(slots[position].kind),
        };
        let kinds: SmallVec<[OperandKind; 16]> = (0..slots.len()).map(kind_at).collect();
        let is_prefix = target.instructions.is(form.opcode, InstFlags::PREFIX);
        let used = matcher.run(self.template(form).pieces(&target.strings), &kinds, is_prefix)?;
        let written = |position: usize| match bindings.get(position) {
            Some(&Binding::Reg(reg)) => Some(Operand::Reg(reg)),
            Some(&Binding::Imm(value)) => Some(Operand::Imm(value)),
            _ => matcher.operands[position],
        };
        let operand = |position: usize| {
            let twin = if let Some(&Binding::SameAs(other)) = bindings.get(position) {
                Some(other)
            } else {
                slots[position].tied_to
            };
            let copied = || match written(twin?.into())? {
                Operand::Reg(reg)
                    if let Some(class) = slots[position].class.some()
                        && reg != Reg::NONE =>
                {
                    Some(Operand::Reg(target.registers.view(reg, class).unwrap_or(reg)))
                }
                other => Some(other),
            };
            written(position).or_else(copied).unwrap_or_else(|| Operand::default_of(target, slots[position].kind))
        };
        Some((Inst { opcode: form.opcode, operands: (0..slots.len()).map(operand).collect() }, used))
    }

    /// Why an instruction that is well written still cannot be used.
    fn objection(&self, form: Form<'_>, inst: &Inst, features: FeatureSet) -> Option<String> {
        let target = self.target;
        let mut requirements =
            [target.instructions[form.opcode].requires].into_iter().chain(form.alias.map(|alias| alias.requires));
        if let Some(unmet) = requirements.find(|&requirement| !target.features.meets(features, requirement)) {
            return Some(format!("this instruction needs the features {}", target.features.shortfall(features, unmet)));
        }
        target.encodings.roots[inst.opcode].some()?;
        let encoded = encode(target, features, inst.opcode, &inst.operands, 0, &mut Vec::new(), &mut Vec::new());
        encoded.err().map(|error| error.message(target, inst.opcode))
    }

    /// The first word of a form with nothing left out, apart from its operands.
    fn mnemonic(&self, form: Form<'_>) -> String {
        let pieces = self.template(form).pieces(&self.target.strings).flat_map(|piece| match piece {
            Piece::Optional(group) => group.collect(),
            _ => vec![piece],
        });
        let text = pieces.map(|piece| if let Piece::Text(text) = piece { text } else { "" });
        text.flat_map(str::chars).take_while(|&letter| is_word(letter)).collect()
    }

    fn unknown(&self, word: &str) -> ParseError {
        let known: Vec<String> = self.forms.values().flatten().map(|&form| self.mnemonic(form)).collect();
        let near = base::nearest(word, known.iter().map(String::as_str));
        let hint = near.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        ParseError { range: 0..word.len(), message: format!("unknown instruction `{word}`{hint}") }
    }
}
