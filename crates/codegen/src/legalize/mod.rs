//! Legalization: rewriting the DAG until patterns cover every node.
//!
//! One pass visits the blocks, each after its dominators, and lists every block anew. The [`Legalizer`] is itself an
//! [`Emit`](crate::dag::Emit), and whatever is made through it is legalized on the spot, so an expansion may use any
//! operation on any type, and may branch.
//!
//! A node of a legal type is listed, or replaced by one that is. A node of any other type is never listed: it stays in
//! the arena as a *virtual* value, with a [`Form`] that says which other values hold its bits. Those may be virtual
//! too. What is computed and never used is left for selection to drop.
//!
//! A node is first folded, then combined. If it has an illegal type, a type action takes it apart. Otherwise it stays
//! if a pattern covers it, and is expanded if none does. A combine, a type action or an expansion is a free function
//! that takes the legalizer and a node, and gives the value that replaces the node.
//!
//! | To add | write a function in | and name it in |
//! |---|---|---|
//! | a combine, or peephole, that pays on any target | `combine/` | the table in `combine/mod.rs` |
//! | a way to compute an operation that no pattern covers | `expand/` | `general` or `particular` in `expand/mod.rs` |
//! | such a way that depends on a constant operand | `expand/` | `shortcut` in `expand/mod.rs` |
//! | an operation on a scalar of an illegal type | `types/` | the `match` of `promote`, `halve` or `soften` |
//! | an operation on a row of words, with carries | `narrow/` | its arm in `halve` |
//! | a way to compute wide lanes in narrow ones | `idioms/recipes.rs` | `at` in that file |
//! | an operation on a vector of an illegal type | `vector/` | `lower_vector` in `vector/mod.rs` |
//! | an operation on a scalable vector | `scalable/` | `lower` in `scalable/mod.rs` |
//! | a way to do a masked access, a gather or a scatter | `masked/` | `lower_masked` in `masked/mod.rs` |
//!
//! Arithmetic on constants is in `dag/fold.rs`, since the builder needs it too. What pays on one target only is a
//! pattern or an `Expand` in its description.

mod branches;
pub mod bytes;
mod combine;
pub mod edges;
mod expand;
pub mod idioms;
mod legalizer;
mod masked;
mod narrow;
mod scalable;
mod stack;
mod types;
mod vector;
mod words;

use smallvec::SmallVec;

use self::legalizer::Legalizer;
pub use self::legalizer::fates::Fate;
use self::legalizer::forms::{Action, Form};
pub use self::legalizer::plans::store_cost;
pub use self::legalizer::{Legality, Scratch, run};
use crate::dag::Value;

type Values = SmallVec<[Value; 8]>;

/// The lane numbers of a shuffle, or the bits of each lane of a constant.
type Lanes = SmallVec<[i64; 32]>;
