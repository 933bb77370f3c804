//! Text to instructions: finds the forms that a mnemonic may begin, and takes the first that fits.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use target::syntax::{Alias, Binding, Piece, Template};
use target::{Condition, FeatureSet, InstFlags, Opcode, OperandKind, Reg, Slot, Target};

use super::computed::Computed;
use super::matcher::{Expression, Matcher, is_narrow, is_word};
use super::{Inst, Operand, encode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub range: Range<usize>,
    pub message: String,
}

/// What some text says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// An instruction without operands that must come first.
    pub prefix: Option<Opcode>,
    pub inst: Inst,
    /// How much of the text it takes: all of it, unless the instruction is itself a prefix.
    pub used: usize,
}

#[derive(Clone, Copy)]
struct Query {
    features: FeatureSet,
    /// Whether an error is to be shown.
    explains: bool,
    /// That of an `EncodingChoice`.
    needs: Condition,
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
            // A register that is written as an address is a cell of memory, which assembly reaches as such.
            let hex = &target.dialect.hex_prefix;
            let is_name = |name: &&String| !name.starts_with("0x") && (hex.is_empty() || !name.starts_with(hex));
            for name in [&register.asm_name].into_iter().chain(&register.alt_names).filter(is_name) {
                parser.registers.entry(name.to_ascii_lowercase()).or_default().push(reg);
            }
        }
        parser
    }

    /// Whether some instruction starts with this word, which is in lower case.
    pub(crate) fn has_mnemonic(&self, word: &str) -> bool {
        self.forms.contains_key(word)
    }

    fn template(&self, form: Form<'_>) -> Template {
        form.alias.map_or(self.target.syntax.templates[form.opcode], |alias| alias.template)
    }

    /// Reads one statement, without its label and comment. `expression` reads the value that some text starts with,
    /// and says how long it is.
    pub fn parse(&self, text: &str, features: FeatureSet, expression: Expression<'_>) -> Result<Statement, ParseError> {
        self.read(text, Query { features, explains: true, needs: Condition::default() }, expression)
    }

    /// The same for a guess, which fails often and must do so quickly.
    pub fn try_parse(&self, text: &str, features: FeatureSet, expression: Expression<'_>) -> Option<Statement> {
        self.read(text, Query { features, explains: false, needs: Condition::default() }, expression).ok()
    }

    /// Deals with a first word that chooses an encoding, or is another name for a mnemonic.
    fn read(&self, text: &str, query: Query, expression: Expression<'_>) -> Result<Statement, ParseError> {
        let end = text.find(char::is_whitespace).unwrap_or(text.len());
        let word = text[..end].to_ascii_lowercase();
        let choice = self.target.syntax.choices.iter().find(|&&(known, _)| self.target.strings[known] == word);
        let (outcome, replaced, replacement) = match (choice, self.mnemonics.get(&word)) {
            (Some(&(_, needs)), _) if query.needs == Condition::default() => {
                // The word may be a part of the instruction's own text.
                if let Ok(statement) = self.read_as_written(text, Query { explains: false, ..query }, expression) {
                    return Ok(statement);
                }
                let rest = text[end..].trim_start();
                (self.read(rest, Query { needs, ..query }, expression), text.len() - rest.len(), 0)
            }
            (_, Some(name)) => {
                (self.read_as_written(&format!("{name}{}", &text[end..]), query, expression), end, name.len())
            }
            _ => return self.read_as_written(text, query, expression),
        };
        let original = |at: usize| if at == 0 { 0 } else { (at + replaced).saturating_sub(replacement).max(replaced) };
        match outcome {
            Ok(statement) => Ok(Statement { used: original(statement.used), ..statement }),
            Err(error) => Err(ParseError { range: original(error.range.start)..original(error.range.end), ..error }),
        }
    }

    fn read_as_written(&self, text: &str, query: Query, expression: Expression<'_>) -> Result<Statement, ParseError> {
        let word = text[..text.find(char::is_whitespace).unwrap_or(text.len())].to_ascii_lowercase();
        let stems = (0..=word.len()).rev().filter_map(|len| self.forms.get(word.get(..len)?));
        let mut matcher = Matcher::new(self.target, &self.registers, text, expression);
        let (mut refusal, mut abbreviated) = (None, None::<(Form<'_>, Statement)>);
        for &form in stems.flatten() {
            let Some(statement) = self.attempt(form, query.features, &mut matcher) else { continue };
            match (self.objection(form, &statement.inst, query), &abbreviated) {
                (Some(message), _) => _ = refusal.get_or_insert(message),
                (None, _) if !matcher.is_abbreviated => return Ok(statement),
                (None, None) => abbreviated = Some((form, statement)),
                (None, Some((first, known)))
                    if self.mnemonic(*first) != self.mnemonic(form) && known.inst != statement.inst =>
                {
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
            (Some((_, statement)), _) => Ok(statement),
            (None, Some(message)) => Err(ParseError { range: 0..text.len(), message }),
            (None, None) if query.explains => Err(matcher.complaint().unwrap_or_else(|| self.unknown(&word))),
            (None, None) => Err(ParseError { range: 0..text.len(), message: String::new() }),
        }
    }

    fn attempt(&self, form: Form<'t>, features: FeatureSet, matcher: &mut Matcher<'_>) -> Option<Statement> {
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
        let operand = |(position, slot): (usize, &Slot)| {
            let twin =
                if let Some(&Binding::SameAs(other)) = bindings.get(position) { Some(other) } else { slot.tied_to };
            // What is written may be a part or the whole of the register that the instruction names.
            match (written(position).or_else(|| written(twin?.into())), slot.class.some()) {
                (Some(Operand::Reg(reg)), Some(class)) if reg != Reg::NONE => {
                    Operand::Reg(target.registers.view(reg, class).unwrap_or(reg))
                }
                (operand, _) => operand.unwrap_or_else(|| Operand::default_of(target, slot.kind)),
            }
        };
        let mut inst = Inst { opcode: form.opcode, operands: slots.iter().enumerate().map(operand).collect() };
        if target.instructions.is(form.opcode, InstFlags::HAS_LIST) {
            for (position, slot) in slots.iter().enumerate().filter(|&(position, _)| written(position).is_none()) {
                let implied = Operand::implied(target, slot, &inst.operands[..position]);
                inst.operands[position] = implied.unwrap_or(inst.operands[position]);
            }
        }
        if let Some(computed) = form.alias.and_then(|alias| Computed::of(target, features, alias)) {
            inst.operands = computed.assembled(&inst.operands)?;
        }
        Some(Statement { prefix: self.address_prefix(slots, &matcher.operands)?, inst, used })
    }

    /// The prefix that the registers of an address need, if any. It fails if they differ in width.
    fn address_prefix(&self, slots: &[Slot], written: &[Option<Operand>]) -> Option<Option<Opcode>> {
        let Some(narrow) = &self.target.syntax.narrow_addresses else { return Some(None) };
        let mut widths = slots.iter().zip(written).filter_map(|(slot, operand)| match operand {
            Some(Operand::Reg(reg)) if narrow.kinds.contains(&slot.kind) => {
                Some(is_narrow(self.target, slot.kind, *reg))
            }
            _ => None,
        });
        let first = widths.next().unwrap_or(false);
        widths.all(|width| width == first).then_some(first.then_some(narrow.prefix))
    }

    /// Whether the features that an instruction needs, with all that they imply, meet a condition.
    fn is_chosen(&self, opcode: Opcode, needs: Condition) -> bool {
        let features = &self.target.features;
        let named = features.conditions[self.target.instructions[opcode].requires].on;
        let own = features.list.ids().filter(|&feature| named.has(feature));
        needs.holds(own.fold(named, |all, feature| features.enable(all, feature)))
    }

    /// Why an instruction that is well written still cannot be used.
    fn objection(&self, form: Form<'_>, inst: &Inst, Query { features, needs, .. }: Query) -> Option<String> {
        let target = self.target;
        if needs != Condition::default() && !self.is_chosen(form.opcode, needs) {
            return Some("this instruction has no such encoding".into());
        }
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
