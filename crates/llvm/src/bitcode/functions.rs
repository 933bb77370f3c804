//! What is known of a function's block before its instructions are read, and what is kept of it afterwards.

use std::sync::OnceLock;

use base::{Diagnostic, Result};
use ir::GlobalId;

use super::body::DECLARE_BLOCKS;
use super::codes::block;
use super::constants::BLOCK_ADDRESS;
use super::metadata::{MetadataBlock, TopLevel};
use super::stream::{Entry, Extent, Stream};

/// Where an instruction comes from. It is written after the instruction, and is no node of the file.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct DebugLocation {
    pub line: u32,
    pub column: u32,
    /// Like the next, the number of a node plus one.
    pub scope: u32,
    pub inlined_at: u32,
    pub atom_group: u32,
    pub atom_rank: u8,
    pub is_implicit: bool,
}

#[derive(Default)]
pub(super) struct FunctionBlock {
    pub id: GlobalId,
    pub extent: Extent,
    pub metadata_extent: Option<Extent>,
    pub attachments: Option<Extent>,
    /// The blocks whose address is taken, each with its label.
    pub labels: Vec<(u64, GlobalId)>,
    /// The positions of its instructions are from this range. So are the handles of its own nodes, and after them
    /// those of its locations.
    pub numbers: std::ops::Range<u32>,
    metadata: OnceLock<Result<MetadataBlock>>,
    /// Set when the body is first read.
    pub locations: OnceLock<Box<[DebugLocation]>>,
}

impl FunctionBlock {
    /// Looks at the blocks before and after the instructions. `take_address` gets the function and the block of each
    /// `blockaddress`.
    pub fn survey(
        stream: &Stream<'_>,
        id: GlobalId,
        extent: Extent,
        fields: &mut Vec<u64>,
        mut take_address: impl FnMut(u64, u64) -> Result<()>,
    ) -> Result<Self> {
        let trailing = [block::VALUE_NAMES, block::ATTACHMENTS, block::USE_LISTS];
        let attachments = stream.trailing_block(extent, block::ATTACHMENTS, &trailing);
        let (mut function, mut cursor) = (Self { id, extent, attachments, ..Self::default() }, stream.open(extent));
        loop {
            match cursor.next(fields)? {
                Entry::Record(DECLARE_BLOCKS) => {}
                Entry::Block(inner) if inner.id == block::METADATA => function.metadata_extent = Some(inner),
                Entry::Block(inner) if inner.id == block::CONSTANTS => {
                    let mut constants = stream.open(inner);
                    while let Some(code) = constants.record(fields)? {
                        if let (BLOCK_ADDRESS, &[_, owner, block]) = (code, &fields[..]) {
                            take_address(owner, block)?;
                        }
                    }
                }
                _ => return Ok(function),
            }
        }
    }

    /// The nodes that no other function uses.
    #[inline]
    pub fn metadata(&self, stream: &Stream<'_>) -> Result<&MetadataBlock> {
        let read = || match self.metadata_extent {
            Some(block) => MetadataBlock::read(stream, block, &mut TopLevel::default()),
            None => Ok(MetadataBlock::default()),
        };
        self.metadata.get_or_init(read).as_ref().map_err(Diagnostic::clone)
    }
}
