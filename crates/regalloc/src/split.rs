//! What becomes of a piece that fits no register.
//!
//! The part that is best off in some free register gets it, and the rest tries again. Failing that, the loops that use
//! the value become pieces, dense enough to evict what merely passes through them; then the blocks that use it more
//! than once. What remains is at home, with a temporary for each operand.

use base::Slice;
use smallvec::SmallVec;

use crate::Input;
use crate::assign::{Assigner, SAVE_COST};
use crate::function::{Constraint, Value};
use crate::machine::{Class, Reg, RegSet};
use crate::pieces::PieceId;
use crate::points;
use crate::region::Prices;
use crate::sites::{Kind, Site, tied_use};

/// How many region splits may lead to one piece.
const MOST_GENERATIONS: u8 = 6;

/// The outermost loops that hold sites of a piece and are clearly shorter than it.
struct LoopPlan {
    loops: SmallVec<[u32; 8]>,
    /// What would be saved if each of them got a register.
    benefit: f32,
}

impl Assigner {
    pub fn split(&mut self, input: Input, id: PieceId) {
        let piece = self.pieces.all[id];
        let prices = self.prices(input, piece.web);
        let plan = self.plan_loops(input, id, &prices);
        let scarcest = self.scarcest(input, id);
        let region = (piece.generation < MOST_GENERATIONS && self.may_gain(input, id))
            .then(|| self.regions.best(input, &self.matrix, &self.pieces, id, &prices, &mut self.mask))
            .flatten();
        match region {
            // What the region leaves out is copied for its few operands, which is cheap, so it must be worth its moves.
            _ if let Some(count) = scarcest
                && region.is_none_or(|(_, benefit)| benefit < 0.5 * piece.benefit) =>
            {
                self.relax(input, id, count);
            }
            // The loops have yet to win their registers, so they must promise clearly more.
            Some((reg, benefit))
                if plan.benefit - benefit <= 0.5 * (piece.benefit - benefit) || plan.loops.is_empty() =>
            {
                self.split_region(input, id, reg);
            }
            _ if !plan.loops.is_empty() => self.isolate_loops(input, id, &plan.loops),
            _ => self.isolate_blocks(input, id),
        }
    }

    /// How many registers the most demanding operand of a piece allows, if that is far fewer than its value may have.
    fn scarcest(&self, input: Input, id: PieceId) -> Option<u32> {
        let web = self.pieces.all[id].web;
        let demands = || self.pieces.sites(id).iter().filter(|site| site.class != Class::NONE);
        let count = demands().map(|site| operand_registers(input, site).len()).min()?;
        let may_fold = |site: &Site| {
            matches!(input.function.operands[site.operand as usize].constraint, Constraint::ClassOrSlot(_))
        };
        let is_scarce = 3 * count <= 2 * input.webs.allowed(input.machine, input.function, web).len();
        (is_scarce && input.function.values[web].remat_cost.is_none() && !demands().any(may_fold)).then_some(count)
    }

    /// Gives the operands that allow only `count` registers temporaries, so that the piece can have any other.
    fn relax(&mut self, input: Input, id: PieceId, count: u32) {
        let piece = self.pieces.all[id];
        let is_scarce = |site: &Site| site.class != Class::NONE && operand_registers(input, site).len() <= count;
        let start = self.pieces.sites.len();
        for index in piece.sites.range() {
            let site = self.pieces.sites[index];
            self.pieces.sites.push(if is_scarce(&site) { Site::moved(site.point, site.weight) } else { site });
        }
        let relaxed = self.pieces.add(input, piece.web, piece.extent, Slice::since(start, &self.pieces.sites));
        self.pieces.all[relaxed].generation = piece.generation;
        self.urgent.push(relaxed);
        let mut index = piece.sites.start;
        while (index as usize) < piece.sites.range().end {
            let rest = &self.pieces.sites[index as usize..piece.sites.range().end];
            let len = rest.iter().take_while(|site| is_scarce(site)).count() as u32;
            self.send_home(input, id, Slice { start: index, len });
            index += len.max(1);
        }
    }

    /// Whether one stay in a register could serve more than one visit to a site, and so be worth its move.
    fn may_gain(&self, input: Input, id: PieceId) -> bool {
        match self.pieces.sites(id) {
            [] => false,
            [only] => input.function.block_at(only.point).innermost_loop.is_some(),
            _ => true,
        }
    }

    fn prices(&mut self, input: Input, web: Value) -> Prices {
        let function = input.function;
        let remat_cost = function.values[web].remat_cost;
        let state = &mut self.webs[web];
        if remat_cost.is_none() && state.definitions == 0.0 {
            let frequency = |value| function.block_at(2 * input.liveness.lives[value].inst).frequency;
            state.definitions = input.webs.members(web).map(frequency).sum();
        }
        Prices {
            load: remat_cost.unwrap_or(1.0),
            definitions: state.definitions,
            untouched: self.untouched,
            save: SAVE_COST * function.blocks[0].frequency,
        }
    }

    /// Gives `reg` to the part of the piece within `self.mask`.
    fn split_region(&mut self, input: Input, id: PieceId, reg: Reg) {
        let generation = self.pieces.all[id].generation;
        if let Some(inside) = self.pieces.select(input, id, &self.mask, true) {
            self.pieces.all[inside].generation = generation + 1;
            for rival in self.matrix.rivals(reg, self.pieces.extent(inside)) {
                self.evict(input, rival);
            }
            self.place(input, inside, reg);
        }
        self.retry_outside_mask(input, id, generation + 2);
    }

    fn retry_outside_mask(&mut self, input: Input, id: PieceId, generation: u8) {
        let Some(rest) = self.pieces.select(input, id, &self.mask, false) else { return };
        self.pieces.all[rest].generation = generation;
        // A pair takes so many instructions to store and to load that any register is better.
        if self.pieces.all[rest].sites.len > 1
            || input.machine.has_pairs() && input.function.values[self.pieces.all[id].web].remat_cost.is_none()
        {
            self.urgent.push(rest);
        } else {
            self.send_home(input, rest, self.pieces.all[rest].sites);
        }
    }

    fn plan_loops(&self, input: Input, id: PieceId, prices: &Prices) -> LoopPlan {
        let function = input.function;
        let span = points::bounds(self.pieces.extent(id)).len();
        let is_proper = |&id: &u32| function.loop_points(id).len() * 4 < span * 3;
        let mut plan = LoopPlan { loops: SmallVec::new(), benefit: 0.0 };
        let mut sites = self.pieces.sites(id);
        while let Some(first) = sites.first() {
            let innermost = function.block_at(first.point).innermost_loop;
            let nest = std::iter::successors(innermost, |&id| function.loops[id as usize].parent);
            let Some(outermost) = nest.take_while(is_proper).last() else {
                sites = &sites[1..];
                continue;
            };
            let end = function.loop_points(outermost).end;
            let (inside, rest) = sites.split_at(sites.partition_point(|site| site.point < end));
            let entries = function.loops[outermost as usize].entries;
            let saved: f32 = inside.iter().map(|site| site.weight).sum();
            let benefit = saved - prices.load(entries) - prices.store(entries);
            if benefit > 0.0 {
                plan.loops.push(outermost);
                plan.benefit += benefit;
            }
            sites = rest;
        }
        plan
    }

    fn isolate_loops(&mut self, input: Input, id: PieceId, loops: &[u32]) {
        self.mask.clear();
        for &inner in loops {
            points::append(&mut self.mask, input.function.loop_points(inner));
        }
        self.retry_outside_mask(input, id, self.pieces.all[id].generation + 1);
        for &inner in loops {
            self.urgent.extend(self.pieces.clip(input, id, input.function.loop_points(inner)));
        }
    }

    pub fn isolate_blocks(&mut self, input: Input, id: PieceId) {
        let piece = self.pieces.all[id];
        if piece.is_local && piece.benefit > 0.0 {
            return self.send_home(input, id, piece.sites);
        }
        let mut rest = piece.sites;
        while let Some(&first) = rest.of(&self.pieces.sites).first() {
            let end = input.function.block_at(first.point).points().end;
            let len = rest.of(&self.pieces.sites).iter().take_while(|site| site.point < end).count() as u32;
            let here = Slice { start: rest.start, len };
            rest = Slice { start: rest.start + len, len: rest.len - len };
            let sites = here.of(&self.pieces.sites);
            let range = first.point & !1..(sites[sites.len() - 1].point | 1) + 1;
            if range.len() > 2 && sites.iter().map(|site| site.weight).sum::<f32>() > 0.0 {
                self.urgent.extend(self.pieces.clip(input, id, range));
            } else {
                self.send_home(input, id, here);
            }
        }
    }

    /// Makes temporaries for those of a piece's `sites` that cannot do without a register.
    pub fn send_home(&mut self, input: Input, id: PieceId, sites: Slice) {
        let web = self.pieces.all[id].web;
        let mut index = sites.start;
        while index < sites.start + sites.len {
            let site = self.pieces.sites[index as usize];
            let mut group = Slice { start: index, len: 1 };
            if matches!(site.kind, Kind::Use | Kind::Def) {
                let mut allowed = operand_registers(input, &site);
                // Uses of one value by one instruction share a temporary.
                for other in &self.pieces.sites[index as usize + 1..sites.range().end] {
                    let is_twin = site.kind == Kind::Use && other.kind == Kind::Use && other.point == site.point;
                    if !is_twin || !allowed.meets(operand_registers(input, other)) {
                        break;
                    }
                    allowed &= operand_registers(input, other);
                    group.len += 1;
                }
                if group.len > 1 || !self.can_fold(input, id, &site) || !self.folded.insert(site.point as usize / 2) {
                    let end = if site.kind == Kind::Use { site.point + 1 } else { (site.point | 1) + 1 };
                    self.urgent.push(self.pieces.add_temporary(input, web, site.point..end, group, allowed));
                }
            }
            index += group.len;
        }
    }

    fn can_fold(&self, input: Input, id: PieceId, site: &Site) -> bool {
        let function = input.function;
        let operand = &function.operands[site.operand as usize];
        let info = &function.values[operand.value];
        if !matches!(operand.constraint, Constraint::ClassOrSlot(_)) || info.remat_cost.is_some() {
            return false;
        }
        // An update in memory pays only if the old value is there already.
        let operands = function.insts[site.point as usize / 2].operands;
        tied_use(operands.of(&function.operands), site.operand - operands.start).is_none_or(|old| {
            input.webs.leader(old.value) == self.pieces.all[id].web
                && function.values[old.value].class == info.class
                && points::contains(self.pieces.extent(id), site.point - 1)
        })
    }
}

fn operand_registers(input: Input, site: &Site) -> RegSet {
    let own = input.function.values[input.function.operands[site.operand as usize].value].class;
    input.machine.class(site.class.some().unwrap_or(own)).members & input.function.usable
}
