//! The places where a web is read or written, with what a register saves there.

use base::{BitSet, IdxVec, Slice};

use crate::Input;
use crate::function::{Block, Constraint, Inst, Operand, Role, Value};
use crate::machine::{Class, Reg};
use crate::points::Point;

/// What it costs to read an operand straight from its slot, where a reload costs 1.
const FOLDED_COST: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An operand that needs a register.
    Use,
    Def,
    /// The definition of a value that can be recomputed, which is dropped unless the value stays in a register.
    OptionalDef,
    /// One end of a move that is made anyway, which may as well be a slot.
    Move,
    /// A fixed use that leaves its register intact, so that the value may live on in it.
    Shared,
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// Always within the extent of the web.
    pub point: Point,
    pub kind: Kind,
    /// What having the value in a register saves here.
    pub weight: f32,
    /// The index of the operand, for uses and definitions.
    pub operand: u32,
    /// The registers that the operand may have, if that is not the class of its value.
    pub class: Class,
    /// A register, or another web whose register, would save a copy.
    pub fixed: Reg,
    pub partner: Value,
    /// Whether sharing the partner's register would only shorten an instruction.
    pub is_faint: bool,
}

impl Site {
    #[inline]
    pub fn has_hint(&self) -> bool {
        self.fixed != Reg::NONE || self.partner != Value::NONE
    }

    pub fn moved(point: Point, weight: f32) -> Self {
        let (operand, class, fixed, partner) = (u32::MAX, Class::NONE, Reg::NONE, Value::NONE);
        Self { point, kind: Kind::Move, weight, operand, class, fixed, partner, is_faint: false }
    }
}

/// Collects the sites of every web.
#[derive(Default)]
pub struct Sites {
    pool: Vec<Site>,
    /// For each leader, its sites in order. Room may be left between those of two webs.
    pub of_web: IdxVec<Value, Slice>,
    /// The webs whose sites have not come in order.
    unsorted: BitSet,
    /// In order, the instructions that have fixed operands or destroy registers.
    pub pinned: Vec<u32>,
    /// Those with an operand that may need a move, or has no site. Assignment adds to them.
    pub unsettled: BitSet,
}

impl Sites {
    /// Fills `pool` with the sites, grouped by web.
    pub fn collect(&mut self, input: Input, pool: &mut Vec<Site>) {
        self.pool = std::mem::take(pool);
        self.make_room(input);
        self.unsorted.clear();
        self.pinned.clear();
        self.unsettled.clear();
        for block in &input.function.blocks {
            for index in block.insts.range() {
                self.visit_inst(input, index as u32, block.frequency);
            }
            self.visit_edges(input, block);
        }
        *pool = std::mem::take(&mut self.pool);
        for web in self.unsorted.iter() {
            self.of_web[Value(web as u32)].of_mut(pool).sort_unstable_by_key(|site| site.point);
        }
    }

    /// Gives each web room for a site wherever a member is mentioned.
    fn make_room(&mut self, input: Input) {
        self.of_web.reset(input.function.values.len(), Slice::default());
        for (value, life) in input.liveness.lives.entries() {
            self.of_web[input.webs.leader(value)].len += life.mentions;
        }
        let mut start = 0;
        for sites in self.of_web.iter_mut() {
            sites.start = start;
            start += std::mem::take(&mut sites.len);
        }
        // Splitting adds some.
        self.pool.reserve((3 * start as usize / 2).saturating_sub(self.pool.len()));
        self.pool.resize(start as usize, Site::moved(0, 0.0));
    }

    #[inline(always)]
    fn add(&mut self, input: Input, value: Value, site: Site) {
        let web = input.webs.leader(value);
        let sites = &mut self.of_web[web];
        let at = sites.range().end;
        if (sites.len > 0) & (self.pool[at.saturating_sub(1)].point > site.point) {
            self.unsorted.insert(web.0 as usize);
        }
        self.pool[at] = site;
        sites.len += 1;
    }

    /// Adds one end of a move, unless the value goes straight from one fixed register to another.
    #[inline(always)]
    fn add_move(&mut self, input: Input, value: Value, site: Site) {
        if input.function.values[value].remat_cost.is_none() && input.liveness.is_live(value, site.point) {
            self.add(input, value, site);
        }
    }

    fn visit_inst(&mut self, input: Input, index: u32, frequency: f32) {
        let inst = &input.function.insts[index as usize];
        let operands = inst.operands.of(&input.function.operands);
        let (mut is_pinned, mut is_unsettled) = (inst.clobbers.is_some(), false);
        for (position, operand) in (0..).zip(operands) {
            is_pinned |= matches!(operand.constraint, Constraint::Fixed(_));
            is_unsettled |= operand.class().is_none();
            match (operand.constraint, operand.role) {
                (Constraint::Anywhere, _) => {}
                (Constraint::Fixed(fixed), Role::Use) => {
                    let site = if input.liveness.is_live(operand.value, 2 * index) && survives(input, inst, fixed) {
                        Site { kind: Kind::Shared, ..Site::moved(2 * index, frequency) }
                    } else {
                        Site::moved(2 * index - 1, frequency)
                    };
                    self.add_move(input, operand.value, Site { fixed, ..site });
                }
                (Constraint::Fixed(fixed), _) => {
                    self.add_move(input, operand.value, Site { fixed, ..Site::moved(2 * index + 2, frequency) });
                }
                (Constraint::Tied(def), _) => {
                    let partner = input.webs.leader(operands[usize::from(def)].value);
                    if partner != input.webs.leader(operand.value) {
                        self.add_move(input, operand.value, Site { partner, ..Site::moved(2 * index - 1, frequency) });
                    }
                }
                (Constraint::Class(class) | Constraint::ClassOrSlot(class), _) => {
                    let mut site = operand_site(input, inst, index, position);
                    site.weight *= frequency;
                    if class != input.function.values[operand.value].class {
                        site.class = class;
                    }
                    self.add(input, operand.value, site);
                }
            }
        }
        if is_pinned {
            self.pinned.push(index);
        }
        if is_unsettled {
            self.unsettled.insert(index as usize);
        }
    }

    fn visit_edges(&mut self, input: Input, block: &Block) {
        let function = input.function;
        for edge in block.edges.of(&function.edges).iter().filter(|edge| !edge.arguments.is_empty()) {
            let start = function.blocks[edge.to as usize].points().start;
            for (argument, parameter) in function.bindings(edge) {
                let parameter = function.operands[parameter].value;
                let (source, destination) = (input.webs.leader(argument), input.webs.leader(parameter));
                if source != destination && input.liveness.lives[parameter].is_used {
                    let end = block.points().end - 1;
                    self.add_move(input, argument, Site { partner: destination, ..Site::moved(end, edge.frequency) });
                    self.add_move(input, parameter, Site { partner: source, ..Site::moved(start, edge.frequency) });
                }
            }
        }
    }
}

/// The site of an operand that has a class, for an instruction that runs once.
fn operand_site(input: Input, inst: &Inst, index: u32, position: u32) -> Site {
    let operands = inst.operands.of(&input.function.operands);
    let operand = &operands[position as usize];
    let remat_cost = input.function.values[operand.value].remat_cost;
    let access = if matches!(operand.constraint, Constraint::ClassOrSlot(_)) { FOLDED_COST } else { 1.0 };
    let is_faint = inst.is_shorter_in_place && position < 2;
    let mut partner = if inst.is_copy || is_faint || inst.copied_half.is_some() && position < 2 {
        operands[1 - position as usize].value
    } else {
        Value::NONE
    };
    let (kind, point, mut weight) = match (operand.role, remat_cost) {
        (Role::Use, _) => (Kind::Use, 2 * index, remat_cost.unwrap_or(access)),
        (_, Some(cost)) => (Kind::OptionalDef, 2 * index + 1, -cost),
        (_, None) => (Kind::Def, input.liveness.lives[operand.value].start, access),
    };
    let web = input.webs.leader(operand.value);
    if (kind, point) == (Kind::Def, 2 * index)
        && let Some(tied) = tied_use(operands, position)
    {
        partner = tied.value;
        if input.webs.leader(partner) == web {
            weight *= 2.0;
        }
    }
    let partner = partner.some().map(|value| input.webs.leader(value)).filter(|&other| other != web);
    let partner = partner.unwrap_or(Value::NONE);
    Site { kind, operand: inst.operands.start + position, partner, is_faint, ..Site::moved(point, weight) }
}

pub fn tied_use(operands: &[Operand], def: u32) -> Option<&Operand> {
    operands.iter().find(|operand| operand.constraint == Constraint::Tied(def as u16))
}

/// Whether `inst` leaves `reg` as it was.
fn survives(input: Input, inst: &Inst, reg: Reg) -> bool {
    let overwrites = |operand: &Operand| match operand.constraint {
        Constraint::Fixed(other) => operand.role != Role::Use && input.machine.overlaps(reg).contains(other),
        _ => false,
    };
    !input.function.clobbers_of(inst).all.contains(reg)
        && !inst.operands.of(&input.function.operands).iter().any(overwrites)
}
