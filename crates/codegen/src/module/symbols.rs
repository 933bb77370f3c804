//! The symbol of each global: its name, how code may reach it, what the linker is told, and its section.

use base::{BitSet, Idx, IdxVec, Result};
use ir::{Constant, Definition, Global, GlobalId, Linkage, Module};
use mc::{Attribute, Binding, Directive, Section, Stream, Symbol, SymbolType, Symbols, Visibility};

use super::{Context, Options};
use crate::tables::{Address, Referent, TlsModel};

pub(super) struct Globals {
    pub symbols: Symbols,
    pub symbol: IdxVec<GlobalId, Symbol>,
    pub addresses: IdxVec<GlobalId, Address>,
    /// Those in `llvm.used`.
    retained: BitSet,
}

fn symbol_name(id: GlobalId, global: &Global<'_>) -> Vec<u8> {
    let private = Symbols::PRIVATE_PREFIX;
    match (&global.definition, &*global.name) {
        (Definition::Label(_), _) => format!("{private}block.address.{}", id.0).into_bytes(),
        (_, [1, verbatim @ ..]) => verbatim.to_vec(),
        (_, []) => format!("__unnamed_global_{}", id.0).into_bytes(),
        (_, name) if global.linkage == Linkage::Private => [private.as_bytes(), name].concat(),
        (_, name) => name.to_vec(),
    }
}

/// The fastest model that is sure to work, unless the IR asks for a faster one.
fn tls_model(global: &Global<'_>, is_shared: bool) -> Option<TlsModel> {
    let safe = match (is_shared, global.dso_local || (!is_shared && global.is_defined())) {
        (true, false) => ir::TlsModel::GeneralDynamic,
        (true, true) => ir::TlsModel::LocalDynamic,
        (false, false) => ir::TlsModel::InitialExec,
        (false, true) => ir::TlsModel::LocalExec,
    };
    Some(match global.thread_local?.max(safe) {
        ir::TlsModel::GeneralDynamic => TlsModel::GeneralDynamic,
        ir::TlsModel::LocalDynamic => TlsModel::LocalDynamic,
        ir::TlsModel::InitialExec => TlsModel::InitialExec,
        ir::TlsModel::LocalExec => TlsModel::LocalExec,
    })
}

impl Globals {
    pub fn new(module: &Module<'_>, options: Options) -> Result<Self> {
        let (scope, is_shared) = (module.scope(), options.is_pic && module.flag("PIE Level").unwrap_or(0) == 0);
        let (mut symbols, mut symbol, mut addresses) = (Symbols::default(), IdxVec::new(), IdxVec::new());
        for (id, global) in module.globals.entries() {
            let (known, own) = (symbols.len(), symbols.intern(&symbol_name(id, global)));
            if symbols.len() == known
                && global.is_defined()
                && module.globals.entries().any(|it| symbol.get(it.0) == Some(&own) && it.1.is_defined())
            {
                return Err(module.source.error(global.span, "another global has the same symbol"));
            }
            let (is_function, align) = match global.definition {
                Definition::Variable(variable)
                    if global.is_defined() && global.align.is_none() && global.section.is_none() =>
                {
                    (false, preferred_alignment(scope, variable.ty))
                }
                Definition::Variable(variable) => (false, global.align.unwrap_or(scope.align(variable.ty))),
                Definition::Alias(ty, _) => (matches!(scope.compound(ty), Some(ir::Compound::Function { .. })), 1),
                Definition::Label(_) => (false, 1),
                _ => (true, 1),
            };
            let is_indirect = matches!(global.definition, Definition::Ifunc(_))
                || global.linkage == Linkage::ExternWeak
                || options.is_loaded && !global.is_defined();
            let is_local =
                !options.is_pic || (!is_indirect && (global.dso_local || global.linkage == Linkage::Private));
            let tls = tls_model(global, is_shared)
                .map(|model| if options.is_loaded { TlsModel::GeneralDynamic } else { model });
            let align_log2 = align.trailing_zeros() as u8;
            addresses.push(Address { referent: Referent::Symbol(own), is_local, is_function, tls, align_log2 });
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
            Linkage::Weak | Linkage::ExternWeak => Some(Binding::Weak),
            Linkage::External | Linkage::Appending | Linkage::Common if global.is_defined() => Some(Binding::Global),
            _ => None,
        };
        let visibility = match global.visibility {
            ir::Visibility::Default => None,
            ir::Visibility::Hidden => Some(Visibility::Hidden),
            ir::Visibility::Protected => Some(Visibility::Protected),
        };
        let attributes =
            [binding.map(Attribute::Binding), visibility.map(Attribute::Visibility), kind.map(Attribute::Type)];
        attributes.into_iter().flatten().try_for_each(|it| stream.directive(Directive::Attribute(symbol, it)))
    }

    /// Whether a global goes wherever its kind does.
    pub(super) fn is_unplaced(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        global.section.is_none() && global.comdat.is_none() && !self.globals.retained.contains(id.index())
    }

    /// The section of a global whose kind belongs in `usual`.
    pub(super) fn section(&self, id: GlobalId, usual: Section, wants_its_own: bool) -> Section {
        let (global, is_retained) = (&self.module.globals[id], self.globals.retained.contains(id.index()));
        let mut section = match &global.section {
            Some(name) => Section::named(name, &usual),
            None if !wants_its_own && self.is_unplaced(id) => usual,
            None if !self.options.unique_section_names => Section { unique: Some(id.0), ..usual },
            None => usual.suffixed(self.globals.symbols.name(self.globals.symbol[id])),
        };
        if is_retained {
            section =
                Section { unique: global.section.is_some().then_some(id.0).or(section.unique), ..section.retained() };
        }
        self.grouped(section, id)
    }

    /// The section within the COMDAT of a global, if that has one.
    pub(super) fn grouped(&self, section: Section, id: GlobalId) -> Section {
        match self.module.globals[id].comdat.map(|comdat| &self.module.comdats[comdat]) {
            Some(comdat) if comdat.deduplicate => section.in_group(&comdat.name),
            _ => section,
        }
    }

    /// The name of a word that holds the address of a global, for the unwinder's tables.
    pub(super) fn pointer_name(&self, id: GlobalId) -> Vec<u8> {
        [b"DW.ref.", self.globals.symbols.name(self.globals.symbol[id])].concat()
    }
}

/// At least what LLVM would give a variable that states no alignment: its optimizer counts on that.
fn preferred_alignment(scope: ir::Scope<'_>, ty: ir::Type) -> u64 {
    let least =
        if ty.is_compound() && scope.size(ty) <= 16 { 8 } else { scope.size(ty).clamp(1, 16).next_power_of_two() };
    scope.align(ty).max(least)
}
