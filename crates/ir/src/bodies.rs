//! Where the bodies of functions and the nodes of metadata come from.

use base::{BitSet, Location, Result, index};

use crate::{Body, GlobalId, Inst, Metadata, Module, Node, Printer};

index!(
    /// A place in the input, which only the module's [`Bodies`] can locate. `NONE` stands for the whole module.
    pub struct Position(u32);
);

impl Position {
    /// The first thing in the module.
    pub const START: Self = Self(0);
}

/// A line of a function, for people to read.
pub struct ListingLine {
    /// `None` for the heading of the function or of a block.
    pub inst: Option<Inst>,
    pub text: String,
    /// The mask that the instruction runs under, as an operand would name it.
    pub mask: Option<String>,
}

impl ListingLine {
    pub fn heading(text: String) -> Self {
        Self { inst: None, text, mask: None }
    }
}

/// A reader of text or bitcode, or what a builder or a pass has made.
///
/// Threads share it, and ask in any order, so it may leave all work until it is asked. What it gives may borrow from
/// it. Each method gets the module that it belongs to.
pub trait Bodies: Send + Sync {
    /// Fills an empty body with instructions that keep the rules of [`typing`](crate::typing). The caller verifies the
    /// rest.
    fn read<'m>(&'m self, module: &'m Module<'m>, function: GlobalId, into: &mut Body<'m>) -> Result<()>;

    /// In any unit: the largest functions are compiled first.
    fn size(&self, function: GlobalId) -> usize;

    /// An empty node for [`Metadata::NONE`].
    fn node(&self, module: &Module<'_>, node: Metadata) -> Node<'_>;

    /// A number above that of every node, from which a pass can number its own.
    fn node_limit(&self) -> Metadata;

    /// A shortcut for a `DILocation` in its usual form. Nothing means that the node must be read.
    fn usual_location(&self, _node: Metadata) -> Option<crate::SourceLocation> {
        None
    }

    /// Fails if a node that has been asked for was damaged, or `with_unread` if any is.
    fn check_nodes(&self, _module: &Module<'_>, _with_unread: bool) -> Result<()> {
        Ok(())
    }

    /// In ascending order.
    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata>;

    fn position_of(&self, node: Metadata) -> Position;

    fn locate(&self, module: &Module<'_>, at: Position) -> Location;

    /// At least the globals that are used other than by calling them.
    fn mentioned_as_values(&self, module: &Module<'_>) -> BitSet;

    /// At least the functions that both apply a mask and call another function, in the order of the source.
    fn may_make_masked_calls(&self, _module: &Module<'_>) -> Vec<GlobalId> {
        Vec::new()
    }

    /// A hash that tells this module from others.
    fn fingerprint(&self, module: &Module<'_>) -> u64;

    /// A body that [`Self::read`] has filled, as its author would recognize it.
    fn listing(&self, module: &Module<'_>, body: &Body<'_>) -> Vec<ListingLine> {
        Printer::new(module, Some(body)).listing()
    }
}
