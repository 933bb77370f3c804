//! Lanes that must change their segment. They do so in whole *parts* of some lanes, which few instructions can move,
//! before or after all the other moves.

use super::plan::{Goal, Lane, Place, Step, StepId, is_one_load};
use super::solver::Solver;

impl Solver<'_> {
    /// Brings into each segment the parts that it draws from, and then moves lanes within the segments.
    pub fn across_first(&mut self, goal: &[Lane], size: usize) -> Option<StepId> {
        let segment = self.repertoire.segment;
        // Whole segments may be paired with those of other sources. Smaller parts are arranged source by source.
        let mut vectors: Vec<(Option<StepId>, Goal)> = Vec::new();
        let mut places = Vec::new();
        for (start, own) in (0..).step_by(segment).zip(goal.chunks(segment)) {
            let part = |lane: &Lane| {
                if let Lane::Of(step, at) = *lane { Some((step, at / size as u8 * size as u8)) } else { None }
            };
            let mut parts: Vec<(StepId, u8)> = own.iter().filter_map(part).collect();
            parts.sort_unstable();
            parts.dedup();
            let mut homes = Vec::new();
            for &(step, first) in &parts {
                let owner = (size < segment).then_some(step);
                let room = |(number, (own, lanes)): (usize, &(Option<StepId>, Goal))| {
                    let free = (start..start + segment).step_by(size).find(|&at| lanes[at] == Lane::Any);
                    free.filter(|_| *own == owner).map(|at| (number, at))
                };
                let (number, at) = vectors.iter().enumerate().find_map(room).unwrap_or((vectors.len(), start));
                vectors.extend((number == vectors.len()).then(|| (owner, vec![Lane::Any; goal.len()])));
                (first..)
                    .zip(&mut vectors[number].1[at..at + size])
                    .for_each(|(from, lane)| *lane = Lane::Of(step, from));
                homes.push((number, at));
            }
            places.extend(own.iter().map(|lane| Some(homes[parts.binary_search(&part(lane)?).ok()?])));
        }
        let steps: Vec<StepId> = vectors.iter().map(|(_, lanes)| self.in_one_step(lanes)).collect::<Option<_>>()?;
        let moved = |(&lane, place): (&Lane, Option<(usize, usize)>)| match (lane, place) {
            (Lane::Of(_, from), Some((number, at))) => Lane::Of(steps[number], (at + usize::from(from) % size) as u8),
            _ => lane,
        };
        self.solve(&goal.iter().zip(places).map(moved).collect::<Goal>())
    }

    /// Makes each part of the goal in the segment that its lanes come from, and then puts the parts in order.
    pub fn across_last(&mut self, goal: &[Lane], size: usize) -> Option<StepId> {
        let segment = self.repertoire.segment;
        let mut vectors: Vec<(Goal, Vec<bool>)> = Vec::new();
        let mut homes = Vec::new();
        for (start, part) in (0..).step_by(size).zip(goal.chunks(size)) {
            let mut origins = part
                .iter()
                .filter_map(|it| if let Lane::Of(_, at) = *it { Some(usize::from(at) / segment) } else { None });
            let origin = origins.next().unwrap_or(start / segment);
            if origins.any(|other| other != origin) {
                return None;
            }
            if part.iter().all(|&lane| lane == Lane::Any) {
                homes.push(None);
                continue;
            }
            let slots = (origin * segment..(origin + 1) * segment).step_by(size);
            let room = |(number, (_, is_taken)): (usize, &(Goal, Vec<bool>))| {
                Some((number, slots.clone().find(|&at| !is_taken[at])?))
            };
            let (number, at) = vectors.iter().enumerate().find_map(room).unwrap_or((vectors.len(), origin * segment));
            vectors.extend((number == vectors.len()).then(|| (vec![Lane::Any; goal.len()], vec![false; goal.len()])));
            vectors[number].0[at..at + size].copy_from_slice(part);
            vectors[number].1[at] = true;
            homes.push(Some((number, at)));
        }
        let last = |steps: &[StepId]| {
            let lane = |(at, &lane): (usize, &Lane)| match homes[at / size] {
                Some((number, first)) if lane != Lane::Any => Lane::Of(steps[number], (first + at % size) as u8),
                _ => Lane::Any,
            };
            goal.iter().enumerate().map(lane).collect::<Goal>()
        };
        // Whether the last step exists does not depend on what it is given, and is quick to find out.
        let stand_ins = [0, 1].map(|number| self.plan.add(Step::Source(u32::MAX - number, 0)));
        (vectors.len() <= stand_ins.len()).then(|| self.in_one_step(&last(&stand_ins)))??;
        let solve = |(lanes, _): &(Goal, Vec<bool>)| {
            self.solve(&if self.leaves_room { mirrored(lanes, segment) } else { lanes.clone() })
        };
        let steps: Vec<StepId> = vectors.iter().map(solve).collect::<Option<_>>()?;
        self.in_one_step(&last(&steps))
    }

    /// The goal with its lanes read from memory again, straight into their segments. `places` says where a source is,
    /// and `lengths` how many lanes each loaded vector has.
    pub fn reloaded(&mut self, goal: &[Lane], places: &[Option<Place>], lengths: &[u32]) -> Option<Goal> {
        let segment = self.repertoire.segment;
        let place = |lane: &Lane| match *lane {
            Lane::Of(source, at) => places[source as usize].map(|(vector, first)| (vector, first + u32::from(at))),
            _ => None,
        };
        let mut windows = Vec::new();
        for own in goal.chunks(segment) {
            let mut needed: Vec<Place> = own.iter().filter_map(place).collect();
            needed.sort_unstable();
            // Aligned windows are more likely to serve another result too.
            let covers =
                [segment, segment.div_ceil(2), 1].map(|align| cover(&needed, segment as u32, align as u32, lengths));
            windows.push(covers.into_iter().flatten().min_by_key(Vec::len)?);
        }
        let reload = |number: usize| {
            let mut places: Box<[Option<Place>]> = windows.iter().map(|own| own.get(number).copied()).collect();
            let whole = places[0].filter(|&(vector, first)| first + goal.len() as u32 <= lengths[vector as usize]);
            if let Some((vector, first)) = whole.filter(|_| places[1..].iter().all(Option::is_none)) {
                places = (0..places.len()).map(|at| Some((vector, first + (at * segment) as u32))).collect();
                debug_assert!(is_one_load(&places, segment));
            }
            self.plan.add(Step::Reload(places))
        };
        let steps: Vec<StepId> = (0..windows.iter().map(Vec::len).max()?).map(reload).collect();
        let moved = |(at, lane): (usize, &Lane)| {
            let Some((vector, from)) = place(lane) else { return *lane };
            let holds = |&(own, first): &Place| own == vector && (first..first + segment as u32).contains(&from);
            let number = windows[at / segment].iter().position(holds).expect("the windows cover the lanes");
            Lane::Of(steps[number], (at / segment * segment) as u8 + (from - windows[at / segment][number].1) as u8)
        };
        Some(goal.iter().enumerate().map(moved).collect())
    }
}

/// The fewest windows of `size` lanes that hold the sorted places, and that stay within their vectors.
fn cover(needed: &[Place], size: u32, align: u32, lengths: &[u32]) -> Option<Vec<Place>> {
    let mut windows: Vec<Place> = Vec::new();
    for &(vector, at) in needed {
        if windows.last().is_none_or(|&(own, first)| own != vector || at >= first + size) {
            windows.push((vector, (at / align * align).min(lengths[vector as usize].checked_sub(size)?)));
        }
    }
    Some(windows)
}

/// Fills the unused segments like a used one. Instructions treat all segments alike, and a later result may want that.
fn mirrored(goal: &[Lane], segment: usize) -> Goal {
    let is_used = |lanes: &[Lane]| lanes.iter().any(|&lane| lane != Lane::Any);
    let model = goal.chunks(segment).find(|lanes| is_used(lanes)).unwrap_or(goal);
    let fill = |(start, lanes): (usize, &[Lane])| {
        let moved = |&lane: &Lane| {
            if let Lane::Of(step, at) = lane { Lane::Of(step, (start + usize::from(at) % segment) as u8) } else { lane }
        };
        if is_used(lanes) { lanes.to_vec() } else { model.iter().map(moved).collect() }
    };
    (0..).step_by(segment).zip(goal.chunks(segment)).flat_map(fill).collect()
}
