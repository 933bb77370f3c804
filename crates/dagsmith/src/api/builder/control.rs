//! Variables, `if` and loops, which may be divergent.
//!
//! The builder knows the present value of each variable, and makes a PHI where paths with different ones meet. Masks are
//! plain values: that of a region is the one around it, narrowed by its condition. An assignment under a mask is a
//! `select`, so a divergent `if` and its `else` simply run one after the other.

use ir::{Block, GlobalId, Operand};

use super::{Builder, Code, Lanes, Value};

/// A value that can be assigned to. It lasts to the end of the `if`, the loop or the function that it was made in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    function: GlobalId,
    /// Its number among all of its function, and its place among those that are in scope.
    serial: u32,
    place: usize,
}

/// An edge, with the value of each variable on it.
struct Path {
    from: Block,
    values: Vec<Operand>,
    /// A `ret` lies on every way to it.
    is_dead: bool,
}

enum Shape {
    /// A uniform `if` has the edge that skips the arm. A divergent one also has the lanes that do.
    Then {
        skipped: Path,
        next: Block,
        other_lanes: Option<Operand>,
    },
    Else {
        arrived: Path,
        next: Block,
    },
    Loop {
        header: Block,
        phis: Vec<Operand>,
        mask_phi: Option<Operand>,
        before: Path,
        exits: Vec<Path>,
        next: Block,
    },
}

struct Region {
    shape: Shape,
    outer_mask: Option<Operand>,
    /// How many variables were in scope before it.
    scope: usize,
}

/// Where the builder is in the open function.
pub(super) struct Control {
    pub function: GlobalId,
    /// Nothing outside of divergent code.
    pub mask: Option<Operand>,
    pub makes_calls: bool,
    /// The mask of a divergent function.
    entry_mask: Option<Operand>,
    regions: Vec<Region>,
    serials: Vec<u32>,
    values: Vec<Operand>,
    variable_count: u32,
    is_dead: bool,
}

impl Control {
    pub fn new(function: GlobalId, mask: Option<Operand>) -> Self {
        let (regions, serials, values, variable_count, makes_calls, is_dead) = Default::default();
        Self { function, mask, makes_calls, entry_mask: mask, regions, serials, values, variable_count, is_dead }
    }

    pub fn is_structured(&self) -> bool {
        !self.regions.is_empty() || !self.values.is_empty()
    }
}

impl Code<'_> {
    pub(super) fn active_lanes(&mut self, lanes: Lanes) -> Operand {
        let ty = super::Type::I1.vector(lanes).0;
        match self.control.mask {
            Some(mask) if mask.ty == ty => mask,
            Some(_) => self.refused("all divergent code that is nested must have as many lanes"),
            None => self.ir.int(ty, -1),
        }
    }

    /// The active lanes in which a condition holds.
    fn narrowed(&mut self, condition: Operand) -> Operand {
        let Some(outer) = self.control.mask else { return condition };
        let (masked, none) = (self.ir.apply_mask(condition, outer), self.ir.zero(condition.ty));
        self.ir.unmask(masked, Some(none))
    }

    fn path(&self) -> Path {
        Path { from: self.ir.current_block(), values: self.control.values.clone(), is_dead: self.control.is_dead }
    }

    /// Goes on in a new block if the condition holds, or for a mask if any lane is on. Returns the other edge.
    fn fork(&mut self, condition: Operand, otherwise: Block) -> Path {
        let mut holds = condition;
        if condition.ty.is_vector() {
            let mask = self.narrowed(condition);
            (holds, self.control.mask) = (self.any(mask), Some(mask));
        }
        let (path, then) = (self.path(), self.ir.new_block());
        self.ir.branch(holds, then, otherwise);
        self.ir.switch_to(then);
        path
    }

    /// Goes on in the block that these paths lead to.
    fn join(&mut self, block: Block, paths: &[Path], scope: usize) {
        self.ir.switch_to(block);
        self.control.serials.truncate(scope);
        self.control.values.truncate(scope);
        self.control.is_dead = paths.iter().all(|path| path.is_dead);
        if let Some(first) = paths.first() {
            for place in 0..scope {
                let mut value = self.ir.meaning(first.values[place]);
                if paths.iter().any(|path| self.ir.meaning(path.values[place]) != value) {
                    value = self.ir.phi(value.ty);
                    paths.iter().for_each(|path| self.ir.add_incoming(value, path.values[place], path.from));
                }
                self.control.values[place] = value;
            }
        }
    }

    fn leave_for(&mut self, block: Block) -> Path {
        let path = self.path();
        self.ir.jump(block);
        path
    }

    fn begin_if(&mut self, condition: Operand) {
        let (outer_mask, scope, next) = (self.control.mask, self.control.values.len(), self.ir.new_block());
        let other_lanes = condition.ty.is_vector().then_some(condition);
        let skipped = self.fork(condition, next);
        self.control.regions.push(Region { shape: Shape::Then { skipped, next, other_lanes }, outer_mask, scope });
    }

    fn begin_else(&mut self) {
        let Some(Region { shape: Shape::Then { skipped, next, other_lanes }, outer_mask, scope }) =
            self.control.regions.pop()
        else {
            return self.ir.refuse("this `else` follows no `if`");
        };
        let after = self.ir.new_block();
        self.control.mask = outer_mask;
        let arrived = match other_lanes {
            Some(condition) => {
                let arrived = self.leave_for(next);
                self.join(next, &[skipped, arrived], scope);
                let others = self.not(condition);
                self.fork(others, after)
            }
            None => {
                let arrived = self.leave_for(after);
                self.join(next, &[skipped], scope);
                arrived
            }
        };
        self.control.regions.push(Region { shape: Shape::Else { arrived, next: after }, outer_mask, scope });
    }

    fn end_if(&mut self) {
        let Some(Region {
            shape: Shape::Then { skipped: other, next, .. } | Shape::Else { arrived: other, next },
            outer_mask,
            scope,
        }) = self.control.regions.pop()
        else {
            return self.ir.refuse("no `if` is open here");
        };
        let arrived = self.leave_for(next);
        self.join(next, &[other, arrived], scope);
        self.control.mask = outer_mask;
    }

    fn begin_loop(&mut self, lanes: Lanes) {
        let (outer_mask, scope) = (self.control.mask, self.control.values.len());
        let first_mask = (lanes.least > 0).then(|| self.active_lanes(lanes));
        let [header, next] = [(); 2].map(|()| self.ir.new_block());
        let before = self.leave_for(header);
        self.ir.switch_to(header);
        let mut carried = |first: Operand| {
            let phi = self.ir.phi(first.ty);
            self.ir.add_incoming(phi, first, before.from);
            phi
        };
        let (phis, mask_phi): (Vec<_>, _) =
            (before.values.iter().copied().map(&mut carried).collect(), first_mask.map(carried));
        (self.control.values, self.control.mask) = (phis.clone(), mask_phi.or(outer_mask));
        let shape = Shape::Loop { header, phis, mask_phi, before, exits: Vec::new(), next };
        self.control.regions.push(Region { shape, outer_mask, scope });
    }

    fn continue_if(&mut self, condition: Operand) {
        let Some(&Region { shape: Shape::Loop { mask_phi, next, .. }, .. }) = self.control.regions.last() else {
            return self.ir.refuse("`continue_if` must stand directly in a loop");
        };
        if condition.ty.is_vector() && mask_phi.is_none() {
            return self.ir.refuse("a loop whose condition is a vector must begin with the number of its lanes");
        }
        let exit = self.fork(condition, next);
        if let Some(Region { shape: Shape::Loop { exits, .. }, .. }) = self.control.regions.last_mut() {
            exits.push(exit);
        }
    }

    fn end_loop(&mut self) {
        let Some(Region { shape: Shape::Loop { header, phis, mask_phi, before, exits, next }, outer_mask, scope }) =
            self.control.regions.pop()
        else {
            return self.ir.refuse("no loop is open here");
        };
        let back = self.leave_for(header);
        for ((&phi, &last), &first) in phis.iter().zip(&back.values).zip(&before.values) {
            match self.ir.meaning(last) == phi {
                true => self.ir.withdraw_phi(phi, first),
                false => self.ir.add_incoming(phi, last, back.from),
            }
        }
        mask_phi.zip(self.control.mask).into_iter().for_each(|(phi, last)| self.ir.add_incoming(phi, last, back.from));
        self.join(next, &exits, scope);
        self.control.mask = outer_mask;
    }

    /// Ends a path. A region still wants a block to go on in.
    fn exit(&mut self, end: impl FnOnce(&mut Self)) {
        end(self);
        if !self.control.regions.is_empty() {
            let after = self.ir.new_block();
            self.ir.switch_to(after);
            self.control.is_dead = true;
        }
    }

    /// Gives the last block its end, if it needs one.
    pub(super) fn close(&mut self) {
        let is_void = self.ir.declaration(self.control.function).is_some_and(|it| it.result == ir::Type::VOID);
        match () {
            () if !self.control.regions.is_empty() => self.ir.refuse("an `if` or a loop is still open"),
            () if self.ir.is_terminated(self.ir.current_block()) => {}
            () if self.control.is_dead => self.ir.unreachable(),
            () if is_void => self.ir.ret(None),
            () => self.ir.refuse("this function must end with `ret`"),
        }
    }

    fn place_of(&mut self, variable: Variable) -> Option<usize> {
        let is_in_scope = variable.function == self.control.function
            && self.control.serials.get(variable.place) == Some(&variable.serial);
        if !is_in_scope {
            self.ir.refuse("this variable is out of its scope");
        }
        is_in_scope.then_some(variable.place)
    }
}

impl Builder {
    /// A new variable, with the type of its first value.
    pub fn variable(&mut self, initial: Value) -> Variable {
        self.step(Variable { function: GlobalId::NONE, serial: 0, place: 0 }, |code| {
            let initial = code.operand(initial);
            let Control { function, serials, values, variable_count, .. } = &mut *code.control;
            *variable_count += 1;
            serials.push(*variable_count);
            values.push(initial);
            Variable { function: *function, serial: *variable_count, place: values.len() - 1 }
        })
    }

    /// The value that a variable has here.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.compute(|code| code.place_of(variable).map_or(Value::NOTHING.operand, |place| code.control.values[place]))
    }

    /// Assigns to a variable. In divergent code, the inactive lanes of a vector keep their values.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.step((), |code| {
            let (new, Some(place)) = (code.operand(value), code.place_of(variable)) else { return };
            let old = code.control.values[place];
            // Only a mask that is narrower than the one under which the variable was made leaves lanes to keep.
            let first_inner = code.control.regions.iter().find(|region| region.scope > place);
            let is_narrower = first_inner.is_some_and(|region| region.outer_mask != code.control.mask);
            code.control.values[place] = match code.control.mask {
                _ if new.ty != old.ty => code.refused("a variable keeps the type of its first value"),
                Some(mask) if is_narrower && new.ty.is_vector() => code.ir.select(mask, new, old),
                _ => new,
            };
        });
    }

    /// Starts what runs only if a condition holds. A mask as the condition makes it divergent.
    pub fn begin_if(&mut self, condition: Value) {
        self.step((), |code| {
            let condition = code.operand(condition);
            code.begin_if(condition);
        });
    }

    /// Starts what runs where the condition of the open `if` did not hold.
    pub fn begin_else(&mut self) {
        self.step((), |code| code.begin_else());
    }

    /// Ends an `if`, or its `else`.
    pub fn end_if(&mut self) {
        self.step((), |code| code.end_if());
    }

    /// Starts a loop. If its lanes may leave one by one, `lanes` is their number, and else it is 0.
    pub fn begin_loop(&mut self, lanes: impl Into<Lanes>) {
        self.step((), |code| code.begin_loop(lanes.into()));
    }

    /// Leaves the loop unless a condition holds. With a mask, the other lanes leave, and the loop ends when all have.
    /// It must stand directly in the loop, and may do so several times.
    pub fn continue_if(&mut self, condition: Value) {
        self.step((), |code| {
            let condition = code.operand(condition);
            code.continue_if(condition);
        });
    }

    /// Goes back to the start of the loop.
    pub fn end_loop(&mut self) {
        self.step((), |code| code.end_loop());
    }

    /// [`Self::begin_if`], `then` and [`Self::end_if`].
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.begin_if(condition);
        then(self);
        self.end_if();
    }

    /// The same with an `else`.
    pub fn if_else(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        self.if_then(condition, |builder| {
            then(builder);
            builder.begin_else();
            otherwise(builder);
        });
    }

    /// A loop that tests its condition first. `lanes` is as for [`Self::begin_loop`].
    pub fn while_loop(
        &mut self,
        lanes: impl Into<Lanes>,
        condition: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self),
    ) {
        self.begin_loop(lanes);
        let holds = condition(self);
        self.continue_if(holds);
        body(self);
        self.end_loop();
    }

    /// Returns from the function, for all lanes. So it cannot stand in a divergent `if` or loop.
    pub fn ret(&mut self, result: Option<Value>) {
        self.step((), |code| match result.map(|result| code.operand(result)) {
            _ if code.control.mask != code.control.entry_mask => code.ir.refuse("only some lanes would return here"),
            result => code.exit(|code| code.ir.ret(result)),
        });
    }

    /// Promises that control never comes here.
    pub fn unreachable(&mut self) {
        self.step((), |code| code.exit(|code| code.ir.unreachable()));
    }
}
