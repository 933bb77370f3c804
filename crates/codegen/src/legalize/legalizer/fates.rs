//! What has become of each value, for those who ask once the function is legal.

use ops::Op;

use super::Scratch;
use super::forms::Form;
use crate::dag::versions::LONGEST_COPIED;
use crate::dag::{Dag, Value};
use crate::legalize::Values;

pub enum Fate {
    /// The low bits of this legal node are the value.
    Whole(Value),
    /// These make it up, in the order of memory. Each has a fate of its own.
    Parts(Values),
    /// It is in memory, at this address.
    Stored(Value),
    /// It was never computed.
    Lost,
}

impl Scratch {
    pub fn fate(&self, dag: &Dag, mut value: Value) -> Fate {
        loop {
            value = match self.forms.get(value).copied().unwrap_or(Form::Unseen) {
                Form::Same(other) | Form::Held(other) if other != value => other,
                Form::Itself => return Fate::Whole(value),
                Form::Pair(low, high) if dag.is_big_endian => return Fate::Parts(Values::from_slice(&[high, low])),
                Form::Pair(low, high) => return Fate::Parts(Values::from_slice(&[low, high])),
                // A longer run may be shared with other values.
                Form::Pieces(run) if run.len <= LONGEST_COPIED => return Fate::Parts(run.of(&self.pieces).into()),
                Form::Stored(address) => return Fate::Stored(address),
                _ if dag[value].op.floats() && dag[value].op != Op::Undef => return Fate::Whole(value),
                _ => return Fate::Lost,
            };
        }
    }
}
