//! Improves what edges pass to blocks. The legalizer sees one block at a time, so this comes before it.

mod equal;
mod narrow;

use ops::Vt;

use crate::dag::Dag;
use crate::patterns::Rules;

pub fn run(dag: &mut Dag, rules: &Rules<'_>) {
    if rules.paired == Vt::NONE {
        equal::pass_tested_values(dag, rules);
        narrow::extend_parameters(dag, rules);
    }
}
