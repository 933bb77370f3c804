//! Lists the patterns of an operation, for those who must know what there is before they have a node to ask about.

use ops::{Op, Vt};
use target::selection::{Pattern, StepId, Test};

use super::Rules;

impl Rules<'_> {
    /// Calls `found` with the tests of each pattern that these features allow, and whose tests `admits` takes.
    pub(crate) fn each_pattern(
        &self,
        start: StepId,
        admits: impl Fn(Test) -> bool,
        mut found: impl FnMut(&[Test], Pattern),
    ) {
        let selection = &self.target.selection;
        let mut path = Vec::new();
        // A step to try, and how many tests hold on the way to it.
        let mut waiting = vec![(start, 0)];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((position, depth)) = waiting.pop() {
            let Some(step) = selection.steps.get(position) else { continue };
            path.truncate(depth);
            // The last of some alternatives goes on where their parent does, which has fewer tests behind it.
            waiting.extend(seen.insert(step.otherwise).then_some((step.otherwise, depth)));
            let holds = match step.test {
                Test::Accept(pattern) => {
                    found(&path, selection.patterns[pattern]);
                    false
                }
                Test::Requires(requirement) => self.target.features.meets(self.features, requirement),
                test => admits(test),
            };
            if holds {
                path.push(step.test);
                waiting.push((StepId(position.0 + 1), depth + 1));
            }
        }
    }

    /// Whether a pattern covers some `op` of this type.
    pub(crate) fn has_pattern(&self, op: Op, vt: Vt) -> bool {
        let mut has_any = false;
        self.each_pattern(self.starts_of(op, vt)[0], |_| true, |_, _| has_any = true);
        has_any
    }
}
