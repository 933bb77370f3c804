//! The fields of each kind of node, in the order of its record, under the names that the text gives them.
//!
//! A record starts with a field of flags, which is not listed. Later versions of LLVM have added fields at the end.

use self::Form::{Always, Boolean, Flag, Link, Number, PlusOne, Required, Scope, Size, Skip, Text, To, Word, Words};
use super::dwarf::{self, FLAGS, SUBPROGRAM_FLAGS};

pub(super) const VALUE: u32 = 2;
pub(super) const TUPLE: u32 = 3;
pub(super) const DISTINCT_TUPLE: u32 = 5;
pub(super) const LOCATION: u32 = 7;
pub(super) const NAMED_TUPLE: u32 = 10;
pub(super) const ENUMERATOR: u32 = 14;
pub(super) const SUBPROGRAM: u32 = 21;
pub(super) const EXPRESSION: u32 = 29;
pub(super) const IMPORTED_ENTITY: u32 = 31;
pub(super) const ARGUMENT_LIST: u32 = 46;

/// Unless it says otherwise, a field that is zero is left out, as the text leaves it out.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// The number of a node, a string or a value, plus one.
    Link,
    /// The same, where only one sort is allowed.
    To(Sort),
    /// The same, and `null` for zero.
    Required(Sort),
    /// The same, and the empty string for zero.
    Text,
    /// The number of a node itself.
    Scope,
    Number,
    /// A number, even if it is zero.
    Always,
    /// A number plus one.
    PlusOne,
    /// A number, or if the node has this bit in its flags a link to one.
    Size(u64),
    Boolean,
    /// True if the node has this bit in its flags. It takes no field.
    Flag(u64),
    Word(fn(u64) -> Option<&'static str>),
    /// Each word has a mask and what the bits under that must be.
    Words(&'static [(&'static str, u64, u64)]),
    Skip,
}

/// What a field may refer to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Any,
    String,
    Tuple,
    File,
    Type,
    Scope,
    LocalScope,
    Location,
}

impl Sort {
    /// Whether a record with this code is of it.
    #[inline]
    pub fn has(self, code: u32) -> bool {
        match self {
            Self::Any => true,
            Self::String => false,
            Self::Tuple => matches!(code, TUPLE | DISTINCT_TUPLE),
            Self::File => code == 16,
            Self::Type => matches!(code, 15 | 17..=19 | 41 | 48 | 49),
            Self::Scope => matches!(code, 16 | 20..=24 | 32 | 44) || Self::Type.has(code),
            Self::LocalScope => matches!(code, SUBPROGRAM..=23),
            Self::Location => code == LOCATION,
        }
    }
}

pub(super) struct Schema {
    pub kind: &'static str,
    pub fields: &'static [(&'static str, Form)],
}

pub(super) fn is_known(code: u32) -> bool {
    matches!(code, VALUE | TUPLE | DISTINCT_TUPLE) || of(code).is_some()
}

const TAG: (&str, Form) = ("tag", Word(dwarf::tag));
const ENCODING: (&str, Form) = ("encoding", Word(dwarf::encoding));
const NAME: (&str, Form) = ("name", To(Sort::String));
const FILE: (&str, Form) = ("file", To(Sort::File));
const LINE: (&str, Form) = ("line", Number);
const SCOPE: (&str, Form) = ("scope", To(Sort::Scope));
const TYPE: (&str, Form) = ("type", To(Sort::Type));
const ALIGN: (&str, Form) = ("align", Number);
const DI_FLAGS: (&str, Form) = ("flags", Words(FLAGS));
const ANNOTATIONS: (&str, Form) = ("annotations", Link);
const BOUNDS: &[(&str, Form)] = &[("count", Link), ("lowerBound", Link), ("upperBound", Link), ("stride", Link)];

#[rustfmt::skip]
pub(super) fn of(code: u32) -> Option<Schema> {
    let (kind, fields): (_, &'static [_]) = match code {
        LOCATION => ("DILocation", &[
            ("line", Always), ("column", Number), ("scope", Scope), ("inlinedAt", To(Sort::Location)),
            ("isImplicitCode", Word(dwarf::truth)), ("atomGroup", Number), ("atomRank", Number),
        ]),
        12 => ("GenericDINode", &[TAG, ("", Skip), ("header", Link)]),
        13 => ("DISubrange", BOUNDS),
        ENUMERATOR => ("DIEnumerator", &[("", Skip), ("name", Text), ("isUnsigned", Flag(2))]),
        15 => ("DIBasicType", &[
            TAG, NAME, ("size", Size(2)), ALIGN, ENCODING, DI_FLAGS, ("num_extra_inhabitants", Number),
            ("dataSize", Number),
        ]),
        16 => ("DIFile", &[
            ("filename", Text), ("directory", Text), ("checksumkind", Word(dwarf::checksum)), ("checksum", Link),
            ("source", Link),
        ]),
        17 => ("DIDerivedType", &[
            TAG, NAME, FILE, LINE, SCOPE, ("baseType", Required(Sort::Type)), ("size", Size(2)), ALIGN, ("offset", Size(2)),
            DI_FLAGS, ("extraData", Link), ("dwarfAddressSpace", PlusOne), ANNOTATIONS,
        ]),
        18 => ("DICompositeType", &[
            TAG, NAME, FILE, LINE, SCOPE, ("baseType", To(Sort::Type)), ("size", Size(4)), ALIGN, ("offset", Size(4)), DI_FLAGS,
            ("elements", To(Sort::Tuple)), ("runtimeLang", Word(dwarf::language)), ("vtableHolder", Link),
            ("templateParams", To(Sort::Tuple)), ("identifier", Link), ("discriminator", Link), ("dataLocation", Link),
            ("associated", Link), ("allocated", Link), ("rank", Link), ANNOTATIONS, ("num_extra_inhabitants", Number),
            ("specification", Link), ("", Skip), ("bitStride", Link),
        ]),
        19 => ("DISubroutineType", &[DI_FLAGS, ("types", Required(Sort::Tuple)), ("cc", Word(dwarf::convention))]),
        20 => ("DICompileUnit", &[
            ("language", Word(dwarf::language)), FILE, ("producer", To(Sort::String)), ("isOptimized", Boolean), ("flags", Link),
            ("runtimeVersion", Always), ("splitDebugFilename", Link), ("emissionKind", Word(dwarf::emission)),
            ("enums", To(Sort::Tuple)), ("retainedTypes", To(Sort::Tuple)), ("", Skip), ("globals", To(Sort::Tuple)), ("imports", To(Sort::Tuple)),
            ("dwoId", Number), ("macros", Link), ("splitDebugInlining", Boolean),
            ("debugInfoForProfiling", Word(dwarf::truth)), ("nameTableKind", Word(dwarf::name_table)),
            ("rangesBaseAddress", Word(dwarf::truth)), ("sysroot", Link), ("sdk", Link),
        ]),
        SUBPROGRAM => ("DISubprogram", &[
            ("scope", Required(Sort::Scope)), NAME, ("linkageName", To(Sort::String)), FILE, LINE, TYPE, ("scopeLine", Number),
            ("containingType", Link), ("spFlags", Words(SUBPROGRAM_FLAGS)), ("virtualIndex", Number), DI_FLAGS,
            ("unit", Link), ("templateParams", To(Sort::Tuple)), ("declaration", Link), ("retainedNodes", To(Sort::Tuple)),
            ("thisAdjustment", Number), ("thrownTypes", Link), ANNOTATIONS, ("targetFuncName", Link),
            ("keyInstructions", Word(dwarf::truth)),
        ]),
        22 => ("DILexicalBlock", &[SCOPE, FILE, LINE, ("column", Number)]),
        23 => ("DILexicalBlockFile", &[SCOPE, FILE, ("discriminator", Always)]),
        24 => ("DINamespace", &[("scope", Required(Sort::Scope)), NAME, ("exportSymbols", Flag(2))]),
        25 => ("DITemplateTypeParameter", &[NAME, ("type", Required(Sort::Type)), ("defaulted", Word(dwarf::truth))]),
        26 => ("DITemplateValueParameter", &[TAG, NAME, TYPE, ("defaulted", Word(dwarf::truth)), ("value", Required(Sort::Any))]),
        27 => ("DIGlobalVariable", &[
            ("scope", Required(Sort::Scope)), NAME, ("linkageName", To(Sort::String)), FILE, LINE, TYPE, ("isLocal", Boolean),
            ("isDefinition", Boolean), ("declaration", Link), ("templateParams", To(Sort::Tuple)), ALIGN, ANNOTATIONS,
        ]),
        28 => ("DILocalVariable", &[SCOPE, NAME, FILE, LINE, TYPE, ("arg", Number), DI_FLAGS, ALIGN, ANNOTATIONS]),
        EXPRESSION => ("DIExpression", &[]),
        30 => ("DIObjCProperty", &[NAME, FILE, LINE, ("getter", Link), ("setter", Link), ("attributes", Number), TYPE]),
        IMPORTED_ENTITY => ("DIImportedEntity", &[TAG, ("scope", Required(Sort::Scope)), ("entity", Link), LINE, NAME, FILE, ("elements", To(Sort::Tuple))]),
        32 => ("DIModule", &[
            FILE, ("scope", Required(Sort::Scope)), NAME, ("configMacros", Link), ("includePath", Link), ("apinotes", Link), LINE,
            ("isDecl", Word(dwarf::truth)),
        ]),
        33 => ("DIMacro", &[("type", Word(dwarf::macro_kind)), LINE, NAME, ("value", Link)]),
        34 => ("DIMacroFile", &[("", Skip), LINE, FILE, ("nodes", Link)]),
        37 => ("DIGlobalVariableExpression", &[("var", Link), ("expr", Link)]),
        40 => ("DILabel", &[SCOPE, NAME, FILE, LINE, ("column", Number), ("isArtificial", Flag(2))]),
        41 => ("DIStringType", &[
            TAG, NAME, ("stringLength", Link), ("stringLengthExpression", Link), ("stringLocationExpression", Link),
            ("size", Size(2)), ALIGN, ENCODING,
        ]),
        44 => ("DICommonBlock", &[SCOPE, ("declaration", Link), NAME, FILE, LINE]),
        45 => ("DIGenericSubrange", BOUNDS),
        ARGUMENT_LIST => ("DIArgList", &[]),
        47 => ("DIAssignID", &[]),
        48 => ("DISubrangeType", &[
            NAME, FILE, LINE, SCOPE, ("size", Size(2)), ALIGN, DI_FLAGS, ("baseType", To(Sort::Type)), ("lowerBound", Link),
            ("upperBound", Link), ("stride", Link), ("bias", Link),
        ]),
        49 => ("DIFixedPointType", &[TAG, NAME, ("size", Size(2)), ALIGN, ENCODING, DI_FLAGS]),
        _ => return None,
    };
    Some(Schema { kind, fields })
}

/// Those of all nodes.
pub(super) fn codes() -> impl Iterator<Item = u32> {
    (0..64).filter(|&code| code != VALUE && is_known(code))
}

/// The code of the records of a kind such as `DIFile`.
pub(super) fn code_of(kind: &str) -> Option<u32> {
    codes().find(|&code| of(code).is_some_and(|schema| schema.kind == kind))
}
