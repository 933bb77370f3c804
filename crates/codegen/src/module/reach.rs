//! How code may reach each global: the relocation model, the code model, and what the module says of stubs.

use base::Result;
use ir::{CodeModel, Definition, Global, Linkage, Module, Traits};
use mc::Symbol;
use target::{Target, addressing};

use super::Options;
use crate::function::{Address, Extent, Referent, TlsModel, Unnamed};

/// The linker defines these at the ends of sections, wherever those are.
const BOUNDARIES: [&[u8]; 3] = [b"__start_", b"__stop_", b"__ehdr_start"];

pub(super) struct Reach {
    pub model: addressing::CodeModel,
    is_pic: bool,
    is_loaded: bool,
    /// Whether the code may go into a shared library.
    is_shared: bool,
    /// Whether what another module may define is reached like the module's own.
    is_all_direct: bool,
    routines_avoid_stubs: bool,
    has_narrow_indices: bool,
}

fn code_model(module: &Module<'_>, target: &Target, options: Options) -> Result<addressing::CodeModel> {
    const FLAG: &str = "Code Model";
    let known = |number: i64| CodeModel::ALL.get(usize::try_from(number).ok()?).copied();
    let stated = module.flag(FLAG).map(|it| known(it).ok_or_else(|| module.flag_error(FLAG, "unknown code model")));
    // The loader keeps a program in one piece, and reaches all else through slots.
    let name =
        options.code_model.or(stated.transpose()?).filter(|_| !options.is_loaded).map_or("small", CodeModel::name);
    let lacking = || module.flag_error(FLAG, format!("target `{}` has no code model `{name}`", target.name));
    let mut model = target.addressing.model(name).ok_or_else(lacking)?;
    if let Some((threshold, stated)) = model.far_data_threshold.as_mut().zip(module.flag("Large Data Threshold")) {
        *threshold = stated as u64;
    }
    Ok(model)
}

impl Reach {
    pub fn new(module: &Module<'_>, target: &Target, options: Options) -> Result<Self> {
        Ok(Self {
            model: code_model(module, target, options)?,
            is_pic: options.is_pic,
            is_loaded: options.is_loaded,
            is_shared: options.is_pic && module.flag("PIE Level").unwrap_or(0) == 0,
            is_all_direct: !options.is_pic && module.flag("direct-access-external-data") != Some(0),
            routines_avoid_stubs: module.flag("RtLibUseGOT").unwrap_or(0) != 0,
            has_narrow_indices: target.tuning.index_bits != 0 && target.byte_pointer_shift() == 0,
        })
    }

    /// How code reaches what is no global of the module.
    pub fn unnamed(&self) -> Unnamed {
        let is_local = !self.is_pic && !self.routines_avoid_stubs && !self.model.is_indirect;
        Unnamed {
            is_far: self.model.has_far_code,
            are_externals_local: is_local,
            avoids_stubs: self.routines_avoid_stubs,
        }
    }

    pub fn address(&self, module: &Module<'_>, global: &Global<'_>, symbol: Symbol) -> Address {
        let (is_function, align) = shape(module.scope(), global);
        let tls = self.tls_model(global);
        let is_non_lazy = is_non_lazy(global);
        let is_local = self.is_local(global, is_non_lazy);
        let is_far = is_absolute(global)
            || tls.is_none() && (self.model.has_far_code || is_local && self.lies_far(module, global));
        Address {
            referent: Referent::Symbol(symbol),
            is_local,
            is_function,
            is_far,
            avoids_stub: if tls.is_some() { self.routines_avoid_stubs } else { is_non_lazy && !is_local },
            tls,
            align_log2: align.trailing_zeros() as u8,
            extent: if self.has_narrow_indices { extent(module.scope(), global) } else { Extent::default() },
        }
    }

    fn is_local(&self, global: &Global<'_>, is_non_lazy: bool) -> bool {
        let may_be_missing = global.linkage == Linkage::ExternWeak;
        if self.model.is_indirect || self.model.is_relative && may_be_missing {
            return matches!(global.definition, Definition::Label(_));
        }
        let is_own = global.dso_local || global.linkage == Linkage::Private;
        if !self.is_pic {
            return is_own || global.is_defined() || self.is_all_direct && !is_non_lazy;
        }
        let is_indirect = matches!(global.definition, Definition::Ifunc(_)) || self.is_loaded && !global.is_defined();
        is_own && !is_indirect && !may_be_missing && !is_absolute(global)
    }

    /// Whether a global belongs in a far section, in this module or in another.
    pub fn lies_far(&self, module: &Module<'_>, global: &Global<'_>) -> bool {
        let is_far_name = |name: &[u8]| mc::Section::near_name(name).is_some();
        match (&global.definition, global.code_model, &global.section) {
            _ if global.thread_local.is_some() => false,
            // An alias may be of another, and then its model is a guess on the safe side.
            (&Definition::Alias(_, target), ..) => match module.scope().address(target).map(|it| &module.globals[it.0])
            {
                Some(other) if !matches!(other.definition, Definition::Alias(..)) => self.lies_far(module, other),
                _ => self.model.far_data_threshold.is_some(),
            },
            (_, Some(model), _) => model == CodeModel::Large,
            (_, _, Some(name)) => is_far_name(name),
            (Definition::Variable(variable), ..) => self.model.far_data_threshold.is_some_and(|threshold| {
                let size = if module.scope().is_sized(variable.ty) { module.scope().size(variable.ty) } else { 0 };
                let is_boundary = !global.is_defined() && BOUNDARIES.iter().any(|it| global.name.starts_with(it));
                size == 0 || size > threshold || is_boundary
            }),
            _ => self.model.has_far_code,
        }
    }

    /// The fastest model that is sure to work, unless the IR asks for a faster one.
    fn tls_model(&self, global: &Global<'_>) -> Option<TlsModel> {
        let safe = match (self.is_shared, global.dso_local || (!self.is_shared && global.is_defined())) {
            (true, false) => ir::TlsModel::GeneralDynamic,
            (true, true) => ir::TlsModel::LocalDynamic,
            (false, false) => ir::TlsModel::InitialExec,
            (false, true) => ir::TlsModel::LocalExec,
        };
        Some(match global.thread_local?.max(safe) {
            _ if self.is_loaded => TlsModel::GeneralDynamic,
            ir::TlsModel::GeneralDynamic => TlsModel::GeneralDynamic,
            ir::TlsModel::LocalDynamic => TlsModel::LocalDynamic,
            ir::TlsModel::InitialExec => TlsModel::InitialExec,
            ir::TlsModel::LocalExec => TlsModel::LocalExec,
        })
    }
}

fn is_non_lazy(global: &Global<'_>) -> bool {
    global.function().is_some_and(|function| function.attributes.traits.has(Traits::NON_LAZY_BIND))
}

/// Another module's definition may be larger, and the variables of a named section may be walked as one array.
fn extent(scope: ir::Scope<'_>, global: &Global<'_>) -> Extent {
    let is_final =
        global.is_defined() && matches!(global.linkage, Linkage::External | Linkage::Internal | Linkage::Private);
    match global.definition {
        Definition::Variable(variable) if is_final && global.section.is_none() => {
            Extent { start: 0, size: scope.size(variable.ty).try_into().unwrap_or(0) }
        }
        _ => Extent::default(),
    }
}

fn is_absolute(global: &Global<'_>) -> bool {
    global.attachment("absolute_symbol").is_some()
}

/// Whether a global is code, and its alignment.
fn shape(scope: ir::Scope<'_>, global: &Global<'_>) -> (bool, u64) {
    match global.definition {
        Definition::Variable(variable) if global.is_defined() && global.align.is_none() && global.section.is_none() => {
            (false, preferred_alignment(scope, variable.ty))
        }
        Definition::Variable(variable) => (false, global.align.unwrap_or(scope.align(variable.ty))),
        Definition::Alias(ty, _) => (matches!(scope.compound(ty), Some(ir::Compound::Function { .. })), 1),
        Definition::Label(_) => (false, 1),
        _ => (true, 1),
    }
}

/// At least what LLVM would give a variable that states no alignment: its optimizer counts on that.
fn preferred_alignment(scope: ir::Scope<'_>, ty: ir::Type) -> u64 {
    let least = if ty.is_compound() && scope.min_size(ty) <= 16 {
        8
    } else {
        scope.min_size(ty).clamp(1, 16).next_power_of_two()
    };
    scope.align(ty).max(least)
}
