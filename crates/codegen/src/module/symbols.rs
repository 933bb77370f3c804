//! The symbol of each global: its name, and what the linker is told of it.

use std::borrow::Cow;

use base::{BitSet, Idx, IdxVec, Result};
use ir::{Constant, Definition, Global, GlobalId, Linkage, Module};
use mc::{Attribute, Binding, Directive, Stream, Symbol, SymbolType, Symbols, Visibility};

use super::Context;
use super::reach::Reach;
use crate::function::Address;

pub(super) struct Globals {
    pub symbols: Symbols,
    pub symbol: IdxVec<GlobalId, Symbol>,
    pub addresses: IdxVec<GlobalId, Address>,
    /// Those in `llvm.used`.
    pub retained: BitSet,
}

fn symbol_name<'g>(id: GlobalId, global: &'g Global<'_>) -> Cow<'g, [u8]> {
    let private = Symbols::PRIVATE_PREFIX;
    match (&global.definition, &*global.name) {
        (Definition::Label(_), _) => format!("{private}block.address.{}", id.0).into_bytes().into(),
        (_, [1, verbatim @ ..]) => verbatim.into(),
        (_, []) => format!("__unnamed_global_{}", id.0).into_bytes().into(),
        (_, name) if global.linkage == Linkage::Private => [private.as_bytes(), name].concat().into(),
        (_, name) => name.into(),
    }
}

impl Globals {
    pub fn new(module: &Module<'_>, reach: &Reach) -> Result<Self> {
        let scope = module.scope();
        let mut symbols = Symbols::default();
        let mut symbol = IdxVec::new();
        let mut addresses = IdxVec::new();
        for (id, global) in module.globals.entries() {
            let known = symbols.len();
            let own = symbols.intern(&symbol_name(id, global));
            if symbols.len() == known
                && global.is_defined()
                && module.globals.entries().any(|it| symbol.get(it.0) == Some(&own) && it.1.is_defined())
            {
                return Err(module.error(global.at, "another global has the same symbol"));
            }
            addresses.push(reach.address(module, global, own));
            symbol.push(own);
        }
        let retained =
            listed(module, "llvm.used").iter().filter_map(|&entry| Some(scope.address(entry)?.0.index())).collect();
        Ok(Self { symbols, symbol, addresses, retained })
    }
}

/// The elements of one of LLVM's special arrays.
pub(super) fn listed<'m>(module: &'m Module<'_>, name: &str) -> &'m [ir::Operand] {
    let definition = module.global_named(name.as_bytes()).map(|id| &module.globals[id].definition);
    let initializer = if let Some(Definition::Variable(variable)) = definition { variable.initializer } else { None };
    if let Some(Constant::Elements(entries)) = initializer.and_then(|it| module.scope().stored(it)) {
        entries
    } else {
        &[]
    }
}

impl Context<'_, '_> {
    /// Says how a symbol is bound and seen, and what it is.
    pub(super) fn declare(&self, stream: &mut Stream<'_>, id: GlobalId, kind: Option<SymbolType>) -> Result<()> {
        self.declare_as(stream, id, self.globals.symbol[id], kind)
    }

    /// Says the same of any symbol as of a global's own.
    pub(super) fn declare_as(
        &self,
        stream: &mut Stream<'_>,
        id: GlobalId,
        symbol: Symbol,
        kind: Option<SymbolType>,
    ) -> Result<()> {
        let global = &self.module.globals[id];
        let binding = match global.linkage {
            Linkage::Private => return Ok(()),
            Linkage::Weak { .. } | Linkage::ExternWeak => Some(Binding::Weak),
            Linkage::External | Linkage::Appending | Linkage::Common if global.is_defined() => Some(Binding::Global),
            _ => None,
        };
        let visibility = match global.visibility {
            ir::Visibility::Default => None,
            ir::Visibility::Hidden => Some(Visibility::Hidden),
            ir::Visibility::Protected => Some(Visibility::Protected),
        };
        let mark =
            Some(self.target.object.scalable_call_mark).filter(|&bits| bits != 0 && self.passes_scalable(global));
        let attributes = [
            binding.map(Attribute::Binding),
            visibility.map(Attribute::Visibility),
            kind.map(Attribute::Type),
            mark.map(Attribute::Mark),
        ];
        attributes.into_iter().flatten().try_for_each(|it| stream.directive(Directive::Attribute(symbol, it)))
    }

    /// A lazy binding must not come between such a function and its caller, because it overwrites vector registers.
    fn passes_scalable(&self, global: &Global<'_>) -> bool {
        let Definition::Function(function) = &global.definition else { return false };
        let mut types = function.parameters.iter().map(|parameter| parameter.ty).chain([function.result]);
        types.any(|ty| self.module.scope().is_scalable(ty))
    }

    /// The name of a word that holds the address of a global, for the unwinder's tables.
    pub(super) fn pointer_name(&self, id: GlobalId) -> Vec<u8> {
        [b"DW.ref.", self.globals.symbols.name(self.globals.symbol[id])].concat()
    }
}
