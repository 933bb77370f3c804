//! A module: its globals, and where the bodies and the metadata are.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base::{BitSet, Diagnostic, IdxVec, Location, index};
use rustc_hash::FxHashMap;

use crate::pool::Pool;
use crate::{
    Attributes, Bodies, DataLayout, FunctionAttributes, Intrinsic, Item, Metadata, Operand, Position, Scope, Strings,
    Type,
};

/// A name or a string with its escapes undone. It need not be UTF-8.
pub type Text<'s> = Cow<'s, [u8]>;

index!(
    /// An entry of [`Module::globals`].
    pub struct GlobalId(u32);
);

index!(
    /// An entry of [`Module::comdats`].
    pub struct ComdatId(u32);
);

/// What the first lines of a module say: enough to choose a target before the rest is read.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub source_filename: Option<String>,
    pub triple: Option<(String, Position)>,
    pub layout: Option<(DataLayout, Position)>,
}

pub struct Module<'s> {
    /// What messages call it.
    pub name: &'s str,
    pub header: Header,
    pub layout: DataLayout,
    /// In the order of their first mention.
    pub globals: IdxVec<GlobalId, Global<'s>>,
    /// The same in the order of their definitions, without the labels.
    pub order: Vec<GlobalId>,
    pub comdats: IdxVec<ComdatId, Comdat<'s>>,
    /// Each line of `module asm`.
    pub asm: Vec<(Text<'s>, Position)>,
    /// The globals by name, without the labels.
    pub symbols: FxHashMap<Text<'s>, GlobalId>,
    /// The tuple of each `!name`.
    pub metadata_lists: BTreeMap<&'s [u8], Metadata>,
    pub pool: Pool,
    pub bodies: Box<dyn Bodies + 's>,
    /// The entries of `!llvm.module.flags` that are implemented: key, value and node. See [`Self::add_flag`].
    pub flags: Vec<(Text<'s>, Item<'s>, Metadata)>,
}

#[derive(Clone, Debug, Default)]
pub struct Global<'s> {
    /// `@7` is called `__unnamed_7`.
    pub name: Text<'s>,
    pub definition: Definition<'s>,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// No other module can replace it at run time.
    pub dso_local: bool,
    /// Nothing depends on its address, so it may share one with an equal constant.
    pub unnamed_addr: bool,
    /// Something else may give a variable its first value.
    pub is_externally_initialized: bool,
    pub thread_local: Option<TlsModel>,
    pub section: Option<Text<'s>>,
    pub comdat: Option<ComdatId>,
    pub align: Option<u64>,
    pub address_space: u32,
    /// What a variable says in place of the module.
    pub code_model: Option<CodeModel>,
    /// Those of a variable. A function has its own in its attributes.
    pub strings: Strings<'s>,
    /// The metadata that is implemented, each with its kind.
    pub attachments: Vec<(&'s [u8], Metadata)>,
    /// Where it is defined, or until then where it was first mentioned.
    pub at: Position,
}

#[derive(Clone, Debug, Default)]
pub enum Definition<'s> {
    /// Only while the module is being read.
    #[default]
    Missing,
    Variable(Variable),
    Function(Box<Function<'s>>),
    /// Another name for a constant address, with the type of what is there.
    Alias(Type, Operand),
    /// A function that this resolver picks when the program is loaded.
    Ifunc(Operand),
    /// What a `blockaddress` points to, in this function.
    Label(GlobalId),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub ty: Type,
    pub is_constant: bool,
    pub initializer: Option<Operand>,
}

#[derive(Clone, Debug, Default)]
pub struct Function<'s> {
    pub result: Type,
    pub result_attributes: Attributes,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    /// Its keyword, or `None` for the default.
    pub convention: Option<&'s str>,
    pub attributes: FunctionAttributes<'s>,
    pub personality: Option<Operand>,
    /// The constants that stand before and after its symbol.
    pub prefix: Option<Operand>,
    pub prologue: Option<Operand>,
    /// Its `!dbg`.
    pub subprogram: Metadata,
    pub has_body: bool,
    /// The labels whose address is taken.
    pub labels: Vec<GlobalId>,
    /// What [`Intrinsic::named`] says of its name.
    pub intrinsic: Option<(Intrinsic, &'static str)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: Type,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    /// Defined elsewhere too, so no code is made for it.
    AvailableExternally,
    /// `weak`, or `linkonce` if it may be dropped where it is unused. With `_odr`, all definitions do the same.
    Weak {
        is_droppable: bool,
        is_odr: bool,
    },
    Common,
    Appending,
    ExternWeak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// From the most general to the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// How far apart code and data may lie. The order is that of LLVM's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeModel {
    Tiny,
    Small,
    Kernel,
    Medium,
    Large,
}

impl CodeModel {
    pub const ALL: [Self; 5] = [Self::Tiny, Self::Small, Self::Kernel, Self::Medium, Self::Large];

    pub fn name(self) -> &'static str {
        ["tiny", "small", "kernel", "medium", "large"][self as usize]
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|model| model.name().as_bytes() == name)
    }
}

#[derive(Clone, Debug)]
pub struct Comdat<'s> {
    pub name: Text<'s>,
    /// Whether the linker keeps only one group of this name.
    pub deduplicate: bool,
}

impl<'s> Global<'s> {
    pub fn function(&self) -> Option<&Function<'s>> {
        if let Definition::Function(function) = &self.definition { Some(function) } else { None }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function<'s>> {
        if let Definition::Function(function) = &mut self.definition { Some(function) } else { None }
    }

    pub fn has_body(&self) -> bool {
        self.function().is_some_and(|function| function.has_body)
    }

    /// Whether its linkage or its visibility makes it `dso_local`.
    pub fn is_local_by_binding(&self) -> bool {
        matches!(self.linkage, Linkage::Private | Linkage::Internal)
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// Whether this module gives it its code or data.
    pub fn is_defined(&self) -> bool {
        self.linkage != Linkage::AvailableExternally
            && match &self.definition {
                Definition::Missing => false,
                Definition::Variable(variable) => variable.initializer.is_some(),
                Definition::Function(function) => function.has_body,
                Definition::Alias(..) | Definition::Ifunc(_) | Definition::Label(_) => true,
            }
    }

    /// Its metadata of a kind such as `associated`.
    pub fn attachment(&self, kind: &str) -> Option<Metadata> {
        self.attachments.iter().find(|it| it.0 == kind.as_bytes()).map(|it| it.1)
    }

    pub fn display_name(&self) -> Cow<'_, str> {
        base::legible(&self.name)
    }
}

impl<'s> Module<'s> {
    pub fn scope(&self) -> Scope<'_> {
        Scope { layout: &self.layout, shared: &self.pool, own: &self.pool }
    }

    pub fn global_named(&self, name: &[u8]) -> Option<GlobalId> {
        self.symbols.get(name).copied()
    }

    /// Gives a string attribute to each function that has none of that name.
    pub fn give_default_attribute(&mut self, key: &str, value: &str) {
        for global in self.globals.iter_mut() {
            if let Definition::Function(function) = &mut global.definition
                && function.attributes.string(key).is_none()
            {
                function.attributes.strings.push(key.as_bytes().to_vec().into(), value.as_bytes().to_vec().into());
            }
        }
    }

    /// The functions that have a body, in the order of the source.
    pub fn bodies(&self) -> impl Iterator<Item = GlobalId> {
        self.order.iter().copied().filter(|&id| self.globals[id].has_body())
    }

    /// The globals that are used other than by calling them.
    pub fn mentioned_as_values(&self) -> BitSet {
        self.bodies.mentioned_as_values(self)
    }

    pub fn locate(&self, at: Position) -> Location {
        self.bodies.locate(self, at)
    }

    /// An error about whatever is at `at`.
    #[cold]
    pub fn error(&self, at: Position, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.locate(at))
    }
}
