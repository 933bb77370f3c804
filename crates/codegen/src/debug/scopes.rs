//! From locations to lines, and to the tree of a function's blocks and inlined calls.

use base::{IdxVec, index};
use ir::{Metadata, Module, SourceLocation};
use mc::Line;
use rustc_hash::FxHashMap;

use super::expression::Expression;
use super::words::{array_lengths, has_flag, is_empty, type_bits};
use super::{Shared, enums};

/// Scopes that nest more deeply must form a cycle.
const DEEPEST: u32 = 1000;

index!(
    /// A function or a block of the source, in one of the places where it is inlined.
    pub struct ScopeId(u32);
);

impl ScopeId {
    pub const FUNCTION: Self = Self(0);
}

#[derive(Clone, Copy)]
pub struct Scope {
    /// A `DISubprogram` or a `DILexicalBlock`.
    pub node: Metadata,
    /// It comes earlier in the list.
    pub parent: ScopeId,
    /// Where the call is, if this is an inlined function.
    pub call: Option<Line>,
}

/// Where in the source some code is.
#[derive(Clone, Copy, PartialEq)]
pub struct Site {
    pub line: Line,
    pub scope: ScopeId,
}

#[derive(Clone, Copy)]
struct ScopeNode {
    /// Itself, unless it only says that the file has changed.
    meant: Metadata,
    /// `NONE` for a function.
    outer: Metadata,
    file: Option<u32>,
    retained: Metadata,
}

/// A `DILocalVariable` or a `DILabel`.
#[derive(Clone, Copy)]
pub struct Local {
    pub scope: Metadata,
    /// Parameters count from 1, and all else has `u32::MAX`.
    pub rank: u32,
    pub size: Size,
    pub is_variable: bool,
    /// See [`enums`].
    pub needs_memory: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Bits(u64),
    /// The type is known to have no bits.
    Empty,
    /// An array whose lengths are in variables.
    Varying,
    Unknown,
}

impl Size {
    fn of(module: &Module<'_>, ty: Metadata) -> Self {
        match type_bits(module, ty) {
            0 if is_empty(module, ty) => Self::Empty,
            0 if array_lengths(module, ty).is_empty() => Self::Unknown,
            0 => Self::Varying,
            bits => Self::Bits(bits),
        }
    }
}

/// An expression, and the offset and the size in bits of the fragment that it is about.
type Formula = (Expression, Option<(u64, u64)>);

/// The metadata that one thread has read, which serves all its functions.
#[derive(Default)]
pub struct Known {
    scopes: FxHashMap<Metadata, ScopeNode>,
    locals: FxHashMap<Metadata, Local>,
    sizes: FxHashMap<Metadata, Size>,
    /// Some recent ones, by their node and whether they are applied to an address.
    formulas: Vec<Option<((Metadata, bool), Formula)>>,
    needs_memory: FxHashMap<Metadata, bool>,
    /// For the function at hand: its scopes by their node and by the location of the call by which they are inlined,
    /// and the site of each location with that of its call.
    ids: FxHashMap<(Metadata, Metadata), ScopeId>,
    sites: FxHashMap<Metadata, Option<(Site, Metadata)>>,
}

pub struct Scopes<'a> {
    module: &'a Module<'a>,
    shared: &'a Shared,
    known: &'a mut Known,
    pub list: IdxVec<ScopeId, Scope>,
    /// Where the function starts.
    pub opening: Option<Site>,
    pub is_optimized: bool,
    /// An index into [`Shared::units`].
    pub unit: u16,
}

impl<'a> Scopes<'a> {
    pub fn new(module: &'a Module<'a>, shared: &'a Shared, known: &'a mut Known, subprogram: Metadata) -> Self {
        let node = module.node(subprogram);
        let file = node.link("file").and_then(|file| shared.files.number(file));
        let line = node.integer("scopeLine").or(node.integer("line")).unwrap_or(0) as u32;
        let opening = file.map(|file| Site { line: Line { file, line, ..Line::default() }, scope: ScopeId::FUNCTION });
        let list = vec![Scope { node: subprogram, parent: ScopeId::NONE, call: None }].into();
        recycle(&mut known.ids);
        recycle(&mut known.sites);
        known.ids.insert((subprogram, Metadata::NONE), ScopeId::FUNCTION);
        let is_optimized = has_flag(&node, "spFlags", "DISPFlagOptimized");
        let unit = node.link("unit").and_then(|unit| shared.unit_numbers.get(&unit).copied()).unwrap_or(0);
        Self { module, shared, known, list, opening, is_optimized, unit }
    }

    pub fn site(&mut self, location: Metadata) -> Option<Site> {
        Some(self.locate(location, 0)?.0)
    }

    /// The scope of a variable or a label that a record with this location is about.
    pub fn scope_of(&mut self, local: Local, location: Metadata) -> Option<ScopeId> {
        let (_, call) = self.locate(location, 0)?;
        self.instance(local.scope, call, 0)
    }

    pub fn local(&mut self, id: Metadata) -> Local {
        let Known { locals, sizes, needs_memory, .. } = self.known;
        *locals.entry(id).or_insert_with(|| {
            let node = self.module.node(id);
            let size = |ty| *sizes.entry(ty).or_insert_with(|| Size::of(self.module, ty));
            let ty = node.link("type");
            Local {
                scope: node.link("scope").unwrap_or_default(),
                rank: node.integer("arg").filter(|&rank| rank > 0).map_or(u32::MAX, |rank| rank as u32),
                size: ty.map_or(Size::Unknown, size),
                needs_memory: self.shared.has_rust
                    && ty.is_some_and(|ty| enums::needs_memory(self.module, ty, needs_memory, 0)),
                is_variable: node.kind == b"DILocalVariable",
            }
        })
    }

    /// See [`Expression::read`].
    pub fn formula(&mut self, node: Metadata, is_address: bool) -> Formula {
        const KEPT: usize = 251;
        self.known.formulas.resize(KEPT, None);
        match &mut self.known.formulas[(2 * node.0 as usize + usize::from(is_address)) % KEPT] {
            Some((key, formula)) if *key == (node, is_address) => formula.clone(),
            other => {
                let width = u32::from(self.shared.encoding.address_size) * 8;
                let formula = Expression::read(&self.module.node(node), is_address, width);
                other.insert(((node, is_address), formula)).1.clone()
            }
        }
    }

    /// The variables that are listed even if no record is left of them: all of the function's own, and the parameters
    /// of what is inlined.
    pub fn retained(&mut self) -> Vec<(Metadata, ScopeId)> {
        let mut found = Vec::new();
        for id in self.list.ids() {
            let retained = self.node(self.list[id].node, 0).map_or(Metadata::NONE, |node| node.retained);
            for node in retained.some().map(|tuple| self.module.node(tuple)).iter().flat_map(ir::Node::links) {
                let local = self.local(node);
                let scope = match id {
                    ScopeId::FUNCTION => self.instance(local.scope, Metadata::NONE, 0),
                    _ => (local.rank != u32::MAX).then_some(id),
                };
                found.extend(scope.filter(|_| local.is_variable).map(|scope| (node, scope)));
            }
        }
        found
    }

    /// The innermost scope around both.
    pub fn common(&self, mut a: ScopeId, mut b: ScopeId) -> ScopeId {
        while a != b {
            (a, b) = (a.min(b), self.list[a.max(b)].parent);
        }
        a
    }

    fn locate(&mut self, location: Metadata, depth: u32) -> Option<(Site, Metadata)> {
        if let Some(&known) = self.known.sites.get(&location.some()?) {
            return known;
        }
        let SourceLocation { line, column, scope, inlined_at: call } = self.module.source_location(location)?;
        let file = self.node(scope, depth).and_then(|scope| scope.file);
        let found = file
            .zip(self.instance(scope, call, depth))
            .map(|(file, scope)| (Site { line: Line { file, line, column, ..Line::default() }, scope }, call));
        self.known.sites.insert(location, found);
        found
    }

    fn instance(&mut self, scope: Metadata, call: Metadata, depth: u32) -> Option<ScopeId> {
        let ScopeNode { meant, outer, .. } = self.node(scope, depth)?;
        if let Some(&known) = self.known.ids.get(&(meant, call)) {
            return Some(known);
        }
        let (parent, line) = match outer.some() {
            Some(outer) => (self.instance(outer, call, depth + 1)?, None),
            None => self.locate(call, depth + 1).map(|(site, _)| (site.scope, Some(site.line)))?,
        };
        let id = self.list.push(Scope { node: meant, parent, call: line });
        self.known.ids.insert((meant, call), id);
        Some(id)
    }

    fn node(&mut self, scope: Metadata, depth: u32) -> Option<ScopeNode> {
        if let Some(&known) = self.known.scopes.get(&scope.some().filter(|_| depth < DEEPEST)?) {
            return Some(known);
        }
        let node = self.module.node(scope);
        let file = node.link("file").and_then(|file| self.shared.files.number(file));
        let [outer, retained] = ["scope", "retainedNodes"].map(|field| node.link(field).unwrap_or_default());
        let found = match node.kind {
            b"DISubprogram" => ScopeNode { meant: scope, outer: Metadata::NONE, file, retained },
            b"DILexicalBlock" => ScopeNode { meant: scope, outer: outer.some()?, file, retained },
            b"DILexicalBlockFile" => ScopeNode { file, ..self.node(outer, depth + 1)? },
            _ => return None,
        };
        self.known.scopes.insert(scope, found);
        Some(found)
    }
}

/// Empties a map. One that is far too large for its last use is given up, since clearing takes as long as it is large.
fn recycle<K, V>(map: &mut FxHashMap<K, V>) {
    const ALWAYS_KEPT: usize = 1 << 12;
    if map.capacity() > ALWAYS_KEPT.max(8 * map.len()) { *map = FxHashMap::default() } else { map.clear() }
}
