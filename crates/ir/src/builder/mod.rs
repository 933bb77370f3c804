//! Makes a module without text.
//!
//! Everything is checked as it is added, by the rules of [`typing`]. The builder keeps the first error for
//! [`ModuleBuilder::finish`], and from then on adds nothing and gives placeholders, so callers need not check each
//! step. Handles can be forged or come from elsewhere, so none is followed before it has been looked up. All types and
//! constants go into the module's pool, and serve in any function.

mod built;
mod calls;
mod constants;
mod function;
mod globals;
mod instructions;

use std::collections::BTreeMap;

use base::{Diagnostic, Idx, Result};

use self::built::Built;
pub(crate) use self::built::location;
pub use self::calls::CallExit;
pub use self::function::{FunctionBuilder, Unfinished};
use crate::pool::Pool;
use crate::typing::{fail, require};
use crate::vocabulary::Place;
use crate::{
    DataLayout, Header, Interner, Item, Kind, Metadata, Module, Node, Operand, Position, Scope, Text, Type, Value,
};

/// What stands for a value that could not be made.
const PLACEHOLDER: Operand = Operand::new(Type::VOID, Value::Undef);

pub struct ModuleBuilder<'s> {
    /// It gets its bodies at the end.
    module: Module<'s>,
    built: Built<'s>,
    /// The type of each constant in the pool that a caller has been given.
    constant_types: Vec<Type>,
    /// What the module's pool extends.
    empty: Pool,
    error: Option<Diagnostic>,
}

impl<'s> ModuleBuilder<'s> {
    /// Errors call the module `name`.
    pub fn new(name: &'s str, layout: DataLayout) -> Self {
        let module = Module {
            name,
            header: Header { layout: Some((layout.clone(), Position::NONE)), ..Header::default() },
            layout,
            globals: Default::default(),
            order: Vec::new(),
            comdats: Default::default(),
            asm: Vec::new(),
            symbols: Default::default(),
            metadata_lists: BTreeMap::new(),
            pool: Pool::default(),
            bodies: Box::new(Built::default()),
            flags: Vec::new(),
        };
        Self { module, built: Built::default(), constant_types: Vec::new(), empty: Pool::default(), error: None }
    }

    /// The module, verified, or the first error.
    pub fn finish(self) -> Result<Module<'s>> {
        if let Some(error) = self.error {
            return Err(error);
        }
        for id in self.module.globals.ids() {
            self.check_global(id).map_err(|error| error.at(self.built.locate_global(&self.module, id)))?;
        }
        let flags = self.module.metadata_lists.get(&b"llvm.module.flags"[..]).map(|&list| &self.built.nodes[list]);
        let flags: Vec<_> =
            flags.into_iter().flat_map(Node::links).map(|id| (id, self.built.nodes[id].clone())).collect();
        let mut module = Module { bodies: Box::new(self.built), ..self.module };
        flags.iter().try_for_each(|(id, node)| module.add_flag(*id, node))?;
        let module = crate::specialize_masked_calls(module, true)?;
        crate::verify(&module, false, |_| {}).map(|()| module)
    }

    /// The first thing that went wrong.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.error.as_ref()
    }

    /// Makes it the module's error, unless it has one.
    pub fn reject(&mut self, message: &str) {
        self.attempt((), |_| fail(message.into()));
    }

    /// Nothing unless it is a function of this module.
    pub fn declaration(&self, id: crate::GlobalId) -> Option<&crate::Function<'s>> {
        self.function(id).ok()
    }

    pub fn scope(&self) -> Scope<'_> {
        self.module.scope()
    }

    pub fn set_triple(&mut self, triple: impl Into<String>) {
        self.module.header.triple = Some((triple.into(), Position::NONE));
    }

    pub fn set_source_filename(&mut self, name: impl Into<String>) {
        self.module.header.source_filename = Some(name.into());
    }

    /// Adds a line of `module asm`.
    pub fn add_asm(&mut self, line: impl Into<Text<'s>>) {
        self.module.asm.push((line.into(), Position::NONE));
    }

    /// Adds a node of metadata.
    pub fn node(&mut self, node: Node<'s>) -> Metadata {
        let id = self.built.nodes.push(Node::default());
        self.replace_node(id, node);
        id
    }

    /// Gives a node other contents, which is how a cycle is closed.
    pub fn replace_node(&mut self, id: Metadata, node: Node<'s>) {
        self.attempt((), |builder| {
            builder.check_node(id)?;
            node.items.iter().try_for_each(|(_, item)| builder.check_item(item))?;
            builder.built.nodes[id] = node;
            Ok(())
        });
    }

    /// Adds a node to the list `!name`.
    pub fn list_node(&mut self, name: &'s str, node: Metadata) {
        self.attempt((), |builder| {
            builder.check_node(node)?;
            admit(Place::Metadata, name.as_bytes(), b"")?;
            let nodes = &mut builder.built.nodes;
            let list =
                builder.module.metadata_lists.entry(name.as_bytes()).or_insert_with(|| nodes.push(Node::default()));
            nodes[*list].items.push((b"", Item::Node(node)));
            Ok(())
        });
    }

    fn interner(&mut self) -> Interner<'_> {
        Interner { layout: &self.module.layout, shared: &self.empty, own: &mut self.module.pool }
    }

    /// What `step` gives, unless it or an earlier one has failed.
    fn attempt<T>(&mut self, placeholder: T, step: impl FnOnce(&mut Self) -> Result<T>) -> T {
        if self.error.is_some() {
            return placeholder;
        }
        step(self).unwrap_or_else(|error| {
            self.error = Some(error);
            placeholder
        })
    }

    fn check_node(&self, node: Metadata) -> Result<()> {
        require(self.built.nodes.get(node).is_some(), "this node of metadata is not of this module")
    }

    fn check_item(&self, item: &Item<'_>) -> Result<()> {
        match item {
            Item::Node(node) => self.check_node(*node),
            Item::Global(id) => self.global(*id).map(drop),
            Item::Value(value) => self.check_constant(*value),
            Item::Flags(flags) => {
                let are_plain = flags.iter().all(|flag| matches!(flag, Item::Word(_) | Item::Int(_)));
                require(are_plain, "a flag must be a word or an integer")
            }
            _ => Ok(()),
        }
    }

    fn check_type(&self, ty: Type) -> Result<()> {
        let exists = match ty.kind() {
            Kind::Compound => self.scope().compound(ty).is_some(),
            Kind::Float => matches!(ty.bits(), 16 | 32 | 64 | 80 | 128),
            _ => ty.is_primitive() || !ty.is_vector(),
        };
        require(exists, "there is no such type in this module")
    }

    fn check_sized(&mut self, ty: Type) -> Result<()> {
        self.check_type(ty)?;
        self.interner().require_size(ty)
    }

    fn check_constant(&self, operand: Operand) -> Result<()> {
        let ty = operand.ty;
        self.check_type(ty)?;
        let is_number = ty.is_scalar_int() || ty.is_scalar_pointer();
        let fits = match operand.value {
            Value::Int(value) => {
                is_number
                    && ops::sign_extend(value.into(), self.module.layout.element_bits(ty).min(64)) == i64::from(value)
            }
            Value::Zero => !is_number && (self.scope().is_sized(ty) || ty == Type::TOKEN),
            Value::Undef => self.scope().is_sized(ty),
            Value::Global(id) => ty.is_scalar_pointer() && self.global(id).is_ok(),
            Value::Constant(id) => ty != Type::VOID && self.constant_types.get(id.index()) == Some(&ty),
            Value::Metadata(node) => ty == Type::METADATA && self.check_node(node).is_ok(),
            Value::Local(_) | Value::Block(_) | Value::Forward(_) => false,
        };
        require(fits, "this is not a constant of its type in this module")
    }
}

/// Fails if the vocabulary refuses a word with this value.
fn admit(place: Place, name: &[u8], value: &[u8]) -> Result<()> {
    place.find(name).map_or(Ok(()), |entry| entry.admit(name, value).map_err(Diagnostic::error))
}
