//! Tells debug information what is emitted.

use mc::Stream;

use super::Emitter;
use crate::debug::{Follower, Trail};
use crate::function::{Block, Origin, Outcome};
use crate::lir::{Item, Listing, Point};

impl<'a> Emitter<'a, '_> {
    /// What the follower has found, once the function has been written.
    pub fn into_trail(self) -> Option<Trail> {
        self.follower.map(Follower::into_trail)
    }

    pub(super) fn follow(
        &mut self,
        tell: impl FnOnce(&mut Follower<'a>, &Listing, &mut Stream<'_>) -> base::Result<()>,
    ) -> Outcome {
        let Some(follower) = &mut self.follower else { return Ok(()) };
        tell(follower, self.writer.listing, self.stream).map_err(|diagnostic| self.failure(diagnostic))
    }

    /// What starts a block without an origin of its own goes with the block, and not with the code that lies before.
    pub(super) fn start_following(&mut self, block: Block) {
        self.point = Point::NONE;
        if block != Block(0) {
            let mut origins = self.writer.listing.items_of(block).iter().filter_map(Item::inst).map(|inst| inst.origin);
            self.origin = origins.find_map(Origin::some).unwrap_or_else(|| self.exit_of(block));
        }
    }

    /// The origin of the jump that ends a block, or else of the last instruction.
    pub(super) fn exit_of(&self, block: Block) -> Origin {
        self.follower.as_ref().and_then(|follower| follower.exit_of(block).some()).unwrap_or(self.origin)
    }
}
