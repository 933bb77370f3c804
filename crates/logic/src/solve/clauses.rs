//! Hands a circuit to the SAT solver, as far as the wires that are asserted depend on it.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};

use super::circuit::{Circuit, Gate, Wire};

/// How many more conflicts the solver may meet.
struct Budget(u32);

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.0 = self.0.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

pub struct Clauses {
    solver: batsat::Solver<Budget>,
    /// By the number of the gate.
    literals: Vec<Option<Lit>>,
    clause: Vec<Lit>,
}

impl Clauses {
    pub fn new(conflicts: u32) -> Self {
        let solver = batsat::Solver::new(SolverOpts::default(), Budget(conflicts));
        Self { solver, literals: Vec::new(), clause: Vec::new() }
    }

    pub fn assert(&mut self, circuit: &Circuit, wire: Wire) {
        self.literals.resize(circuit.gates.len(), None);
        let mut is_needed = vec![false; wire.gate() + 1];
        is_needed[wire.gate()] = true;
        for number in (0..=wire.gate()).rev() {
            is_needed[number] &= self.literals[number].is_none();
            if is_needed[number] {
                circuit.gates[number].inputs().iter().for_each(|input| is_needed[input.gate()] = true);
            }
        }
        for number in (0..=wire.gate()).filter(|&number| is_needed[number]) {
            self.define(number, circuit.gates[number]);
        }
        self.add(&[self.literal(wire)]);
    }

    fn literal(&self, wire: Wire) -> Lit {
        self.literals[wire.gate()].expect("inputs are defined first") ^ wire.is_inverted()
    }

    fn add(&mut self, literals: &[Lit]) {
        self.clause.clear();
        self.clause.extend(literals);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn define(&mut self, number: usize, gate: Gate) {
        let out = Lit::new(self.solver.new_var_default(), true);
        self.literals[number] = Some(out);
        match gate {
            Gate::False => self.add(&[!out]),
            Gate::Input => {}
            Gate::And(inputs) => {
                let [left, right] = inputs.map(|wire| self.literal(wire));
                self.add(&[!out, left]);
                self.add(&[!out, right]);
                self.add(&[out, !left, !right]);
            }
            Gate::Xor(inputs) => {
                let [left, right] = inputs.map(|wire| self.literal(wire));
                for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
                    self.add(&[left ^ first, right ^ second, out ^ (first == second)]);
                }
            }
            Gate::Majority(inputs) => {
                let inputs = inputs.map(|wire| self.literal(wire));
                for (at, flip) in (0..3).flat_map(|at| [(at, false), (at, true)]) {
                    self.add(&[inputs[at] ^ flip, inputs[(at + 1) % 3] ^ flip, !out ^ flip]);
                }
            }
            Gate::Choose(inputs) => {
                let [condition, yes, no] = inputs.map(|wire| self.literal(wire));
                for flip in [false, true] {
                    self.add(&[!condition, yes ^ flip, !out ^ flip]);
                    self.add(&[condition, no ^ flip, !out ^ flip]);
                    self.add(&[yes ^ flip, no ^ flip, !out ^ flip]);
                }
            }
        }
    }

    /// Whether all that was asserted can hold, or `None` if the budget is spent.
    pub fn solve(&mut self) -> Option<bool> {
        let answer = self.solver.solve_limited(&[]);
        (answer != lbool::UNDEF).then(|| answer == lbool::TRUE)
    }

    /// The value of an input in the solution. One that does not matter is false.
    pub fn input(&self, gate: usize) -> bool {
        self.literals.get(gate).copied().flatten().is_some_and(|literal| self.solver.value_lit(literal) == lbool::TRUE)
    }
}
