//! A stream as assembly, in the syntax of the GNU assembler.

use std::fmt::{self, Display, Write};

use target::{FeatureSet, Opcode, Target};

use crate::long_jumps::Extent;
use crate::section::spelling::{KIND_NAMES, flag_letters};
use crate::symbol::Scope;
use crate::{
    Attribute, Binding, Cfi, Directive, Operand, Rename, Section, Symbol, SymbolType, Symbols, Value, Visibility,
};

/// The directives that give a symbol an attribute, and the words of `.type`.
pub(crate) const ATTRIBUTE_NAMES: [(&str, Attribute); 11] = [
    (".globl", Attribute::Binding(Binding::Global)),
    (".local", Attribute::Binding(Binding::Local)),
    (".weak", Attribute::Binding(Binding::Weak)),
    (".hidden", Attribute::Visibility(Visibility::Hidden)),
    (".internal", Attribute::Visibility(Visibility::Internal)),
    (".protected", Attribute::Visibility(Visibility::Protected)),
    ("notype", Attribute::Type(SymbolType::None)),
    ("function", Attribute::Type(SymbolType::Function)),
    ("object", Attribute::Type(SymbolType::Object)),
    ("tls_object", Attribute::Type(SymbolType::ThreadLocal)),
    ("gnu_indirect_function", Attribute::Type(SymbolType::Indirect)),
];

/// How the symbols of one stream are written.
pub(crate) struct Names<'a> {
    pub target: &'a Target,
    pub module: &'a Symbols,
    pub own: Symbols,
    /// Makes its labels differ from those of other streams.
    pub number: u32,
}

/// Data in quotes. Unlike a name, it is no text, so all but ASCII is escaped.
struct Quoted<'a>(&'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.iter().try_for_each(|&byte| match byte {
            b'"' | b'\\' => write!(f, "\\{}", char::from(byte)),
            b'\n' => f.write_str("\\n"),
            b' '..=b'~' => f.write_char(byte.into()),
            _ => write!(f, "\\{byte:03o}"),
        })?;
        f.write_char('"')
    }
}

/// The name of a symbol or a section, in quotes if it needs them.
pub(crate) struct Name<'a>(pub &'a [u8]);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
        match self.0 {
            [first, ..] if !first.is_ascii_digit() && self.0 != b"." && self.0.iter().all(is_plain) => {
                f.write_str(&String::from_utf8_lossy(self.0))
            }
            _ => f.write_str(&base::quoted(self.0)),
        }
    }
}

pub(crate) fn label_name(part: u32, index: usize) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}BB{part}_{index}", Symbols::PRIVATE_PREFIX))
}

impl Names<'_> {
    fn symbol(&self, symbol: Symbol) -> impl Display {
        fmt::from_fn(move |f| {
            let name = match symbol.scope() {
                Scope::Module(_) => self.module.name(symbol),
                Scope::Named(index) => self.own.name(Symbol(index as u32)),
                Scope::Label(index) => return label_name(self.number, index).fmt(f),
            };
            if self.reads_as_register(name) { Quoted(name).fmt(f) } else { Name(name).fmt(f) }
        })
    }

    fn reads_as_register(&self, name: &[u8]) -> bool {
        let mut spellings = self.target.registers.list.iter().flat_map(|it| it.alt_names.iter().chain([&it.asm_name]));
        self.target.dialect.register_prefix.is_empty() && spellings.any(|it| it.as_bytes().eq_ignore_ascii_case(name))
    }

    fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let modifier = self.target.object.modifiers.get(value.modifier);
            let (prefix, suffix) = modifier.map_or(("", ""), |info| (&info.prefix, &info.suffix));
            match value.symbol.some() {
                Some(symbol) => write!(f, "{prefix}{}{suffix}", self.symbol(symbol))?,
                None => write!(f, "{prefix}{}", value.addend)?,
            }
            value.minus.some().map_or(Ok(()), |minus| write!(f, "-{}", self.symbol(minus)))?;
            if value.addend != 0 && value.symbol != Symbol::NONE {
                write!(f, "{:+}", value.addend)?;
            }
            f.write_str(modifier.map_or("", |info| info.closing()))
        })
    }

    pub fn print(&self, value: &Value, out: &mut String) {
        put(out, format_args!("{}", self.value(*value)));
    }
}

fn put(out: &mut String, text: fmt::Arguments<'_>) {
    out.write_fmt(text).expect("a string takes any text");
}

#[derive(Default)]
pub(crate) struct Listing {
    pub text: String,
    has_section: bool,
    /// Whether file 0 was declared, which only DWARF 5 has.
    has_root_file: bool,
    pub extent: Extent,
}

impl Listing {
    fn start(&mut self) {
        if !std::mem::replace(&mut self.has_section, true) {
            self.text += "\t.text\n";
        }
    }

    pub fn inst(&mut self, names: &Names<'_>, features: FeatureSet, opcode: Opcode, operands: &[Operand]) {
        self.start();
        self.text.push('\t');
        crate::print(names.target, features, opcode, operands, &mut self.text, &mut |value, out| {
            names.print(value, out)
        });
        self.text.push('\n');
    }

    pub fn compute(&mut self, names: &Names<'_>, result: Symbol, operator: &str, operands: [Value; 2]) {
        let [left, right] = operands.map(|operand| names.value(operand));
        put(&mut self.text, format_args!("\t.set\t{}, ({left}) {operator} ({right})\n", names.symbol(result)));
    }

    pub fn directive(&mut self, names: &Names<'_>, directive: Directive<'_>) {
        self.extent.add_directive(directive);
        match directive {
            Directive::Section(_) => self.has_section = true,
            Directive::File { number: 0, .. } => self.has_root_file = true,
            // For earlier versions, the GNU assembler takes no directory.
            Directive::File { number, directory: directory @ [_, ..], name } if !self.has_root_file => {
                let path = if name.starts_with(b"/") { name.to_vec() } else { [directory, b"/", name].concat() };
                return self.directive(names, Directive::File { number, directory: &[], name: &path });
            }
            Directive::Attribute(_, Attribute::Visibility(Visibility::Default)) | Directive::Bytes([]) => return,
            Directive::Attribute(..)
            | Directive::SourceName(_)
            | Directive::File { .. }
            | Directive::Comment(_)
            | Directive::Verbatim(_) => {}
            _ => self.start(),
        }
        let indent = if matches!(directive, Directive::Label(_)) { "" } else { "\t" };
        put(&mut self.text, format_args!("{indent}{}\n", fmt::from_fn(|f| write_directive(f, names, directive))));
    }
}

fn write_directive(f: &mut fmt::Formatter<'_>, names: &Names<'_>, directive: Directive<'_>) -> fmt::Result {
    let (name, show) = (|symbol| names.symbol(symbol), |value| names.value(value));
    let sigil = if names.target.dialect.comment == "@" { '%' } else { '@' };
    match directive {
        Directive::Section(section) => {
            write_section(f, names.target, section, sigil)?;
            if section.subsection == 0 { Ok(()) } else { write!(f, "\n\t.subsection\t{}", section.subsection) }
        }
        Directive::Rename(symbol, Rename::WeakReference(referent)) => {
            write!(f, ".weakref\t{}, {}", name(symbol), name(referent))
        }
        Directive::Rename(symbol, Rename::Version { name: versioned, removes, attribute }) => {
            let fate = match attribute {
                Some(Attribute::Binding(_)) => ", local",
                Some(_) => ", hidden",
                None if removes => ", remove",
                None => "",
            };
            write!(f, ".symver\t{}, {}{fate}", name(symbol), name(versioned))
        }
        Directive::Relocation { place, kind, value } => {
            write!(f, ".reloc\t{}, {}, {}", show(place), names.target.object.relocations[kind].name, show(value))
        }
        Directive::Nops { count, longest: u8::MAX } => write!(f, ".nops\t{}", show(count)),
        Directive::Nops { count, longest } => write!(f, ".nops\t{}, {longest}", show(count)),
        Directive::Label(symbol) => write!(f, "{}:", name(symbol)),
        Directive::Attribute(symbol, Attribute::Mark(bits)) => {
            let mark = names.target.object.symbol_marks.iter().find(|mark| mark.1 == bits);
            write!(f, "{}\t{}", mark.map_or("", |mark| &mark.0), name(symbol))
        }
        Directive::Attribute(symbol, attribute) => {
            let word = ATTRIBUTE_NAMES.iter().find(|known| known.1 == attribute).map_or("", |known| known.0);
            match attribute {
                Attribute::Type(_) => write!(f, ".type\t{},{sigil}{word}", name(symbol)),
                _ => write!(f, "{word}\t{}", name(symbol)),
            }
        }
        Directive::Size(symbol, size) => write!(f, ".size\t{}, {}", name(symbol), show(size)),
        Directive::Assign(symbol, value) => write!(f, ".set\t{}, {}", name(symbol), show(value)),
        Directive::Common { symbol, size, alignment } => write!(f, ".comm\t{},{size},{alignment}", name(symbol)),
        Directive::Align { log2, fill, max_skip } => {
            let suffix = ["", "w", "l"][fill.map_or(0, |it| it.size.ilog2()) as usize];
            let [fill, most] =
                [fill.map(|it| it.value), max_skip].map(|it| it.map(|it| it.to_string()).unwrap_or_default());
            f.write_str(format!(".p2align{suffix}\t{log2},{fill},{most}").trim_end_matches(','))
        }
        Directive::Bytes([text @ .., 0]) => write!(f, ".asciz\t{}", Quoted(text)),
        Directive::Bytes(bytes) => write!(f, ".ascii\t{}", Quoted(bytes)),
        Directive::Data { size, value } => {
            write!(f, ".{}\t{}", ["byte", "short", "long", "quad"][size.trailing_zeros().min(3) as usize], show(value))
        }
        Directive::Word(value) => write!(f, ".word\t{}", show(value)),
        Directive::Leb128 { is_signed, value } => {
            write!(f, ".{}leb128\t{}", if is_signed { 's' } else { 'u' }, show(value))
        }
        Directive::Fill { count, byte: 0 } => write!(f, ".zero\t{}", show(count)),
        Directive::Fill { count, byte } => write!(f, ".zero\t{},{byte}", show(count)),
        Directive::Origin { offset, byte } => write!(f, ".org\t{},{byte}", show(offset)),
        Directive::Cfi(rule) => write_cfi(f, names, rule),
        Directive::SourceName(name) => write!(f, ".file\t{}", Quoted(name)),
        Directive::File { number: number @ 1.., directory: [], name } => write!(f, ".file\t{number} {}", Quoted(name)),
        Directive::File { number, directory, name } => {
            write!(f, ".file\t{number} {} {}", Quoted(directory), Quoted(name))
        }
        Directive::Line(line) => {
            let (prologue, is_statement) =
                (if line.ends_prologue { " prologue_end" } else { "" }, u8::from(line.is_statement));
            write!(f, ".loc\t{} {} {}{prologue} is_stmt {is_statement}", line.file, line.line, line.column)
        }
        Directive::Verbatim(text) => f.write_str(text),
        Directive::Comment(text) => write!(f, "{} {}", names.target.dialect.comment, text.replace('\n', " ")),
    }
}

fn write_section(f: &mut fmt::Formatter<'_>, target: &Target, section: &Section, sigil: char) -> fmt::Result {
    // Not every GNU assembler has the directive `.bss`.
    if [Section::TEXT, Section::DATA].contains(section) {
        return write!(f, "{}", Name(&section.name));
    }
    let letters: String =
        flag_letters(target).filter(|it| section.flags.intersects(it.1)).map(|it| char::from(it.0)).collect();
    write!(f, ".section\t{},\"{letters}\",{sigil}", Name(&section.name))?;
    match KIND_NAMES.iter().find(|known| known.1 == section.kind) {
        Some((name, _)) => f.write_str(name)?,
        None => write!(f, "{:#x}", section.kind.to_elf())?,
    }
    if letters.contains('M') {
        write!(f, ",{}", section.entry_size)?;
    }
    section.owner.iter().try_for_each(|symbol| write!(f, ",{}", Name(symbol)))?;
    if let Some(group) = &section.group {
        write!(f, ",{}{}", Name(&group.signature), if group.is_comdat { ",comdat" } else { "" })?;
    }
    section.unique.iter().try_for_each(|number| write!(f, ",unique,{number}"))
}

fn write_cfi(f: &mut fmt::Formatter<'_>, names: &Names<'_>, rule: Cfi<'_>) -> fmt::Result {
    f.write_str(".cfi_")?;
    match rule {
        Cfi::StartProc => f.write_str("startproc"),
        Cfi::StartSimple => f.write_str("startproc simple"),
        Cfi::ReturnColumn(reg) => write!(f, "return_column {reg}"),
        Cfi::ValOffset(reg, offset) => write!(f, "val_offset {reg}, {offset}"),
        Cfi::EndProc => f.write_str("endproc"),
        Cfi::Personality(encoding, symbol) => write!(f, "personality {encoding}, {}", names.symbol(symbol)),
        Cfi::Lsda(encoding, symbol) => write!(f, "lsda {encoding}, {}", names.symbol(symbol)),
        Cfi::Sections(sections) => {
            let names =
                [(!sections.omits_eh_frame).then_some(".eh_frame"), sections.has_debug_frame.then_some(".debug_frame")];
            write!(f, "sections {}", names.into_iter().flatten().collect::<Vec<_>>().join(", "))
        }
        Cfi::NegateReturnState => f.write_str("negate_ra_state"),
        Cfi::SignalFrame => f.write_str("signal_frame"),
        Cfi::DefCfa(reg, offset) => write!(f, "def_cfa {reg}, {offset}"),
        Cfi::DefCfaRegister(reg) => write!(f, "def_cfa_register {reg}"),
        Cfi::DefCfaOffset(offset) => write!(f, "def_cfa_offset {offset}"),
        Cfi::AdjustCfaOffset(by) => write!(f, "adjust_cfa_offset {by}"),
        Cfi::Offset(reg, offset) => write!(f, "offset {reg}, {offset}"),
        Cfi::RelOffset(reg, offset) => write!(f, "rel_offset {reg}, {offset}"),
        Cfi::Register(reg, holder) => write!(f, "register {reg}, {holder}"),
        Cfi::Restore(reg) => write!(f, "restore {reg}"),
        Cfi::SameValue(reg) => write!(f, "same_value {reg}"),
        Cfi::Undefined(reg) => write!(f, "undefined {reg}"),
        Cfi::RememberState => f.write_str("remember_state"),
        Cfi::RestoreState => f.write_str("restore_state"),
        Cfi::Escape(bytes) => {
            write!(f, "escape {}", bytes.iter().map(|byte| format!("{byte:#x}")).collect::<Vec<_>>().join(", "))
        }
    }
}
