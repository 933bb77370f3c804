//! Lists: operands of one instruction whose registers must follow one another.
//!
//! Each list gets its run of registers before any web gets one, and its operands become fixed. So whatever is chosen
//! here is right, since moves connect a fixed operand with its value, and a good choice lets assignment drop them. The
//! most frequent lists choose first. A run is good if an earlier list has the same values in the same registers, and
//! bad if one has other values there that live as long.

use base::{IdxVec, Slice};
use smallvec::SmallVec;

use crate::allocation::OutOfRegisters;
use crate::function::{Constraint, Function, Role, Value};
use crate::liveness::Liveness;
use crate::machine::{Class, Machine, Reg, RegSet};
use crate::points::{self, Chunk};
use crate::webs::Webs;

/// What a register of a run costs, where one that needs a move costs 2.
const WISHED: u32 = 0;
const FREE: u32 = 2;
const PRESERVED: u32 = 3;
const CLAIMED: u32 = 4;

type Run = SmallVec<[Reg; 8]>;

/// Operands whose registers must each be the [successor](Machine::set_successor) of the one before.
#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    pub inst: u32,
    /// In [`Function::members`].
    pub members: Slice,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    /// Indices of operands: its own, and the one that is tied to it, which may be the same.
    pub operands: [u32; 2],
    pub class: Class,
}

impl Function {
    /// Makes a list of these operands of the last instruction, each of which has a class or is tied to one that has.
    pub fn add_list(&mut self, operands: impl IntoIterator<Item = u32>) {
        let inst = self.insts.len() as u32 - 1;
        let (all, start) = (self.insts[inst as usize].operands, self.members.len());
        for own in operands {
            let def = match self.operands[own as usize].constraint {
                Constraint::Tied(def) => all.start + u32::from(def),
                _ => own,
            };
            let is_tied =
                |&other: &usize| self.operands[other].constraint == Constraint::Tied((def - all.start) as u16);
            let operands = [def, all.range().find(is_tied).map_or(def, |tied| tied as u32)];
            let operand = self.operands[def as usize];
            self.members.push(Member { operands, class: operand.class().unwrap_or(self.values[operand.value].class) });
            for index in operands {
                self.operands[index as usize].constraint = Constraint::Fixed(Reg::NONE);
                // A constant that stays in its register need not be made again in every round of a loop.
                let used = self.operands[index as usize].value;
                self.values[used].remat_cost = self.values[used].remat_cost.filter(|&cost| cost == 0.0);
            }
        }
        self.lists.push(List { inst, members: Slice::since(start, &self.members) });
    }
}

#[derive(Default)]
pub struct Lists {
    /// For each web, the register in which some fixed operand has it.
    wishes: IdxVec<Value, Reg>,
    /// For each register, the points of the webs that lists have in it.
    claims: IdxVec<Reg, Vec<Chunk>>,
}

struct Chooser<'a> {
    machine: &'a Machine,
    function: &'a mut Function,
    liveness: &'a Liveness,
    webs: &'a Webs,
    lists: &'a mut Lists,
}

impl Lists {
    /// Fixes the registers of every list, and returns them with whatever they overlap.
    pub fn settle(
        &mut self,
        machine: &Machine,
        function: &mut Function,
        liveness: &Liveness,
        webs: &Webs,
    ) -> Result<RegSet, OutOfRegisters> {
        if function.lists.is_empty() {
            return Ok(RegSet::EMPTY);
        }
        self.claims.reset(machine.register_count(), Vec::new());
        self.wishes.reset(function.values.len(), Reg::NONE);
        for operand in &function.operands {
            if let Constraint::Fixed(reg) = operand.constraint {
                let wish = &mut self.wishes[webs.leader(operand.value)];
                *wish = wish.some().unwrap_or(reg);
            }
        }
        let mut order = function.lists.clone();
        order.sort_by_key(|list| std::cmp::Reverse(function.block_at(2 * list.inst).frequency.to_bits()));
        let mut chooser = Chooser { machine, function, liveness, webs, lists: self };
        order.into_iter().try_fold(RegSet::EMPTY, |used, list| Ok(used | chooser.settle(list)?))
    }
}

impl Chooser<'_> {
    fn settle(&mut self, list: List) -> Result<RegSet, OutOfRegisters> {
        let members: SmallVec<[Member; 8]> = list.members.of(&self.function.members).into();
        let open = self.function.usable - self.taken(list.inst, &members);
        let runs =
            self.machine.class(members[0].class).order.iter().filter_map(|&first| self.run(first, &members, open));
        let cost =
            |run: &Run| members.iter().zip(run).map(|(member, &reg)| self.cost(list.inst, member, reg)).sum::<u32>();
        let run = runs.min_by_key(cost).ok_or(OutOfRegisters { inst: list.inst, class: members[0].class })?;
        for (member, &reg) in members.iter().zip(&run) {
            for index in member.operands {
                let own = self.own_point(list.inst, index);
                let operand = &mut self.function.operands[index as usize];
                operand.constraint = Constraint::Fixed(reg);
                let web = self.webs.leader(operand.value);
                self.lists.wishes[web] = reg;
                points::unite(&mut self.lists.claims[reg], self.webs.extent(self.liveness, web));
                points::unite(&mut self.lists.claims[reg], own.as_slice());
            }
        }
        Ok(run.iter().fold(RegSet::EMPTY, |used, &reg| used | self.machine.overlaps(reg)))
    }

    /// The registers that the instruction needs for something else while it needs those of the list.
    fn taken(&self, inst: u32, members: &[Member]) -> RegSet {
        let role = |index: &u32| self.function.operands[*index as usize].role;
        let roles = || members.iter().flat_map(|member| &member.operands).map(role);
        let rivals = self.function.operands_of(inst).iter().filter_map(|operand| match operand.constraint {
            Constraint::Fixed(reg) => reg.some().filter(|_| {
                roles().any(|own| own == operand.role || own == Role::EarlyDef || operand.role == Role::EarlyDef)
            }),
            _ => None,
        });
        let destroyed = self.function.destroyed_by(&self.function.insts[inst as usize]);
        rivals.fold(destroyed, |taken, reg| taken | self.machine.overlaps(reg))
    }

    fn run(&self, first: Reg, members: &[Member], open: RegSet) -> Option<Run> {
        let regs = std::iter::successors(Some(first), |&reg| self.machine.successor(reg).some());
        let run: Run = regs.take(members.len()).collect();
        let fits = |(member, &reg): (&Member, &Reg)| (self.machine.class(member.class).members & open).contains(reg);
        let are_distinct = run.iter().copied().collect::<RegSet>().len() as usize == members.len();
        (are_distinct && members.iter().zip(&run).all(fits)).then_some(run)
    }

    /// Where an operand needs its register. Since it is fixed, the extent of its value leaves that out.
    fn own_point(&self, inst: u32, operand: u32) -> Option<Chunk> {
        let point = 2 * inst + u32::from(self.function.operands[operand as usize].role != Role::Use);
        points::only_chunk(point..point + 1)
    }

    fn cost(&self, inst: u32, member: &Member, reg: Reg) -> u32 {
        let webs = member.operands.map(|index| self.webs.leader(self.function.operands[index as usize].value));
        let is_claimed = |needed: &[Chunk]| points::overlap(&self.lists.claims[reg], needed);
        match () {
            () if webs.iter().any(|&web| self.lists.wishes[web] == reg) => WISHED,
            () if member.operands.iter().any(|&index| is_claimed(self.own_point(inst, index).as_slice())) => CLAIMED,
            () if webs.iter().any(|&web| is_claimed(self.webs.extent(self.liveness, web))) => CLAIMED,
            () if self.function.preserved.contains(reg) => PRESERVED,
            () => FREE,
        }
    }
}
