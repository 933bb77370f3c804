//! Carries out a plan once, from the top. The rules are those of GNU ld.
//!
//! Sums of addresses saturate, and a value that cannot be worked out yet counts as zero, so a pass always ends.

use std::ops::Range;

use mc::SectionFlags;
use target::Word;

use super::evaluate::{Outcome, Value, aligned};
use super::{Fault, Layout, Part, Plan};
use crate::program::Piece;
use crate::script::{Assignment, Command, Expression, Filler, Manner, Name, Output, Presence, Term};

pub(super) struct Pass<'a> {
    pub plan: &'a Plan<'a>,
    pub previous: &'a Layout,
    pub layout: Layout,
    /// The location counter.
    pub dot: u64,
    /// For each region, the first free address, once it is used.
    cursors: Vec<Option<u64>>,
    /// For each region and then for no region, how its latest section was loaded, which the next one imitates.
    images: Vec<Image>,
    /// What gaps hold, in the current output section.
    filler: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Image {
    /// So far from the section itself.
    Displaced(u64),
    InRegion(usize),
}

pub(super) fn run(plan: &Plan<'_>, previous: &Layout) -> Layout {
    let given = plan.memories.iter().map(|memory| memory.origin..memory.end());
    let bounds: Vec<_> = if previous.bounds.is_empty() { given.collect() } else { previous.bounds.clone() };
    let (cursors, images) = (vec![None; bounds.len()], vec![Image::Displaced(0); bounds.len() + 1]);
    let layout = Layout { bounds, ..Layout::default() };
    let mut pass = Pass { plan, previous, layout, dot: 0, cursors, images, filler: Vec::new() };
    for (index, command) in plan.commands.iter().enumerate() {
        match command {
            Command::Assign(assignment) if assignment.name.text == "." => pass.jump(&assignment.value),
            Command::Assign(assignment) => pass.assign(assignment, 0),
            Command::Check(condition) => _ = pass.number(condition),
            Command::Measure(index) => {
                let region = &plan.kept.script.regions[*index];
                let origin = pass.number(&region.origin);
                pass.layout.bounds[*index] = origin..origin.saturating_add(pass.number(&region.length));
            }
            Command::Output(output) => pass.output(index, output),
            _ => unreachable!("the others are within output sections"),
        }
    }
    pass.serve_the_runtime();
    pass.layout
}

impl Pass<'_> {
    fn noted<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|fault| self.layout.fault.get_or_insert(fault)).ok()
    }

    fn number(&mut self, expression: &Expression) -> u64 {
        self.noted(self.evaluate(expression)).unwrap_or_default().number
    }

    /// `base` is the start of the current output section.
    fn located(&self, expression: &Expression, base: u64) -> Outcome {
        let value = self.evaluate(expression)?;
        Ok(if value.is_address || base == 0 { value } else { Value::address(base.wrapping_add(value.number)) })
    }

    fn assign(&mut self, Assignment { name, value, is_provided }: &Assignment, base: u64) {
        if *is_provided && self.is_defined(&name.text) {
            return;
        }
        let value = self.located(value, base);
        let value = if *is_provided { value } else { Ok(self.noted(value).unwrap_or_default()) };
        self.layout.symbols.insert(name.text.clone(), value);
    }

    /// Moves the location counter between sections. A step from where it is sets room aside.
    fn jump(&mut self, to: &Expression) {
        let (from, mut is_step) = (self.dot, false);
        to.visit(&mut |term| is_step |= matches!(term, Term::Dot));
        self.dot = self.number(to);
        self.layout.skipped.extend((is_step && from < self.dot).then_some(from..self.dot));
    }

    fn region(&mut self, name: &Option<Name>) -> Option<usize> {
        self.noted(self.plan.region(name.as_ref()?))
    }

    fn cursor(&self, region: usize) -> u64 {
        self.cursors[region].unwrap_or(self.layout.bounds[region].start)
    }

    /// The first such address from which `size` bytes meet no fixed section of the region.
    fn room(&self, region: Option<usize>, address: u64, alignment: u64, size: impl Fn(u64) -> u64) -> u64 {
        let is_fixed = |part: &&Part| self.plan.output(part).manner == Manner::Fixed && part.region == region;
        let obstacles =
            || self.previous.parts.iter().rev().take_while(|part| self.plan.output(part).manner == Manner::Fixed);
        let mut address = aligned(address, alignment);
        while let Some(obstacle) = obstacles()
            .filter(is_fixed)
            .find(|it| it.size > 0 && it.address < address.saturating_add(size(address)) && address < it.end())
        {
            address = aligned(obstacle.end(), alignment);
        }
        address
    }

    fn output(&mut self, command: usize, output: &Output) {
        let program = &self.plan.kept.program;
        let flags = output.pieces().fold(SectionFlags::empty(), |all, piece| all | program.section(piece).flags);
        let has_bytes = output.presence == Presence::Loaded
            && (output.pieces().any(|piece| !program.contents(piece).section.is_zeroed())
                || output.commands.iter().any(|it| matches!(it, Command::Data(..))));
        let (before, first) = (self.dot, self.layout.parts.len());
        let piece_alignment = output.piece_alignment.as_ref().map(|it| self.number(it));
        let stated = output.alignment.as_ref().map_or(1, |it| self.number(it));
        let alignment = output.pieces().map(|it| self.alignment(it, piece_alignment)).fold(stated.max(1), u64::max);
        let mut part = Part { command, alignment, has_bytes, ..Part::default() };
        let region = self.region(&output.region).or_else(|| self.implied_region(output, flags, has_bytes));
        let unaligned = region.map_or(self.dot, |region| self.cursor(region));
        let size = self
            .previous
            .sections
            .get(&output.name.text)
            .filter(|_| output.manner == Manner::Whole)
            .map_or(0, |it| it.1);
        part.address = match &output.address {
            Some(address) => aligned(self.number(address), stated),
            None => self.room(region, unaligned.max(output.lowest_address), alignment, |_| size),
        };
        let padding = if output.pads_image { part.address.wrapping_sub(unaligned) } else { 0 };
        let image = self.image(output, region, part.address);
        part.load_address = match image {
            Image::Displaced(distance) => part.address.wrapping_add(distance),
            Image::InRegion(it) => self.room(Some(it), self.cursor(it).wrapping_add(padding), stated, |_| size),
        };
        let is_code = flags.contains(SectionFlags::EXECUTABLE);
        part.region = region.or_else(|| self.plan.region_at(&self.layout, part.address, is_code));
        part.load_region = match image {
            Image::Displaced(0) => part.region,
            Image::Displaced(_) => self.plan.region_at(&self.layout, part.load_address, is_code),
            Image::InRegion(it) => Some(it),
        };
        self.dot = part.address;
        self.layout.parts.push(part);
        self.filler = output.filler.as_ref().map(|it| self.pattern(it)).unwrap_or_default();
        output.commands.iter().for_each(|command| self.content(output, command, piece_alignment));
        let size = self.dot - self.layout.parts[first].address;
        self.layout.sections.entry(output.name.text.clone()).or_insert((first, size));
        let is_void = output.commands.iter().all(|it| matches!(it, Command::Place(pieces) if pieces.is_empty()));
        if is_void || output.presence == Presence::Notional {
            self.dot = before;
        } else {
            self.take_room(region, image, first, size);
        }
    }

    /// Where a script has regions, a section without an address must be in one.
    fn implied_region(&mut self, output: &Output, flags: SectionFlags, has_bytes: bool) -> Option<usize> {
        let is_placed = output.address.is_some() || output.region.is_some() || output.starts_at_dot;
        if is_placed || self.plan.kept.script.regions.is_empty() {
            return None;
        }
        output.pieces().next().filter(|_| output.presence != Presence::Notional)?;
        let fault = || {
            Fault(
                output.name.site,
                format!("no region is named for `{}`, and none has the attributes for it", output.name.text),
            )
        };
        self.noted(self.plan.region_by_attributes(flags, has_bytes).ok_or_else(fault))
    }

    fn image(&mut self, output: &Output, region: Option<usize>, address: u64) -> Image {
        match (&output.load_address, self.region(&output.load_region)) {
            (Some(at), _) => Image::Displaced(self.number(at).wrapping_sub(address)),
            (_, Some(other)) if Some(other) != region => Image::InRegion(other),
            (_, None) if output.address.is_none() => self.images[region.unwrap_or(self.cursors.len())],
            _ => Image::Displaced(0),
        }
    }

    fn take_room(&mut self, region: Option<usize>, image: Image, first: usize, size: u64) {
        let part = &self.layout.parts[first];
        if let (Image::InRegion(other), true) = (image, part.has_bytes || size == 0) {
            self.cursors[other] = Some(part.load_address.saturating_add(size));
        }
        self.images[region.unwrap_or(self.cursors.len())] = image;
        if let Some(region) = region {
            self.cursors[region] = Some(self.dot);
        }
    }

    fn part(&mut self) -> &mut Part {
        self.layout.parts.last_mut().expect("an output section has begun")
    }

    fn content(&mut self, output: &Output, command: &Command, piece_alignment: Option<u64>) {
        let base = self.part().address;
        match command {
            Command::Assign(Assignment { name, value, .. }) if name.text == "." => {
                let (dot, to) = (self.dot, self.located(value, base).map(|it| it.number));
                let backwards = |to| Fault(value.site, format!("this moves `.` backwards, from {dot:#x} to {to:#x}"));
                let to = self.noted(to.and_then(|to| if to < dot { Err(backwards(to)) } else { Ok(to) }));
                self.advance(to.unwrap_or(dot), self.filler.clone());
            }
            Command::Assign(assignment) => self.assign(assignment, base),
            Command::Check(condition) => _ = self.number(condition),
            Command::Fill(filler) => self.filler = self.pattern(filler),
            Command::Data(size, value) => {
                let (word, number) = (self.word(), self.number(value));
                let count = (8 * *size as u32).div_ceil(word.bits);
                let bytes = word.store(number.into(), count, self.plan.kept.target.is_big_endian);
                self.advance(self.dot.saturating_add(count.into()), bytes);
            }
            Command::Place(pieces) => {
                if output.manner == Manner::Flowing {
                    self.flow(pieces);
                }
                pieces.iter().for_each(|&piece| self.place(piece, piece_alignment));
            }
            _ => unreachable!("a plan has no selectors, and the others are not within output sections"),
        }
    }

    fn pattern(&mut self, Filler(size, value): &Filler) -> Vec<u8> {
        match (self.word(), self.number(value)) {
            (Word::BYTE, number) => number.to_be_bytes()[8 - size..].to_vec(),
            (word, number) => word.store(number.into(), 1, self.plan.kept.target.is_big_endian),
        }
    }

    /// What an address holds in the current output section.
    fn word(&self) -> Word {
        self.plan.word_of(self.layout.parts.last().expect("an output section has begun"))
    }

    fn advance(&mut self, to: u64, bytes: Vec<u8>) {
        let stretch: Range<u64> = std::mem::replace(&mut self.dot, to)..to;
        let part = self.part();
        part.size = to - part.address;
        part.patches.extend((!stretch.is_empty() && !bytes.is_empty()).then_some((stretch, bytes)));
    }

    fn alignment(&self, piece: Piece, instead: Option<u64>) -> u64 {
        instead.unwrap_or(self.plan.kept.program.contents(piece).alignment)
    }

    fn place(&mut self, piece: Piece, alignment: Option<u64>) {
        self.advance(aligned(self.dot, self.alignment(piece, alignment)), self.filler.clone());
        self.layout.homes.insert(piece, (self.layout.parts.len() - 1, self.dot));
        self.part().pieces.push(piece);
        self.advance(self.dot.saturating_add(self.plan.size_of(piece, self.previous)), Vec::new());
    }

    /// Starts a new part, if these pieces would run into a fixed section.
    fn flow(&mut self, pieces: &[Piece]) {
        let end = |at: u64, &piece: &Piece| {
            aligned(at, self.alignment(piece, None)).saturating_add(self.plan.size_of(piece, self.previous))
        };
        let region = self.layout.parts.last().and_then(|part| part.region);
        let address = self.room(region, self.dot, 1, |start| pieces.iter().fold(start, end) - start);
        if address != self.dot {
            let (pieces, patches) = Default::default();
            let next = Part { address, load_address: address, size: 0, alignment: 1, pieces, patches, ..*self.part() };
            self.layout.parts.push(next);
            self.dot = address;
        }
    }
}
