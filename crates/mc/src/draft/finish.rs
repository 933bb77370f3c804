//! Turning a relaxed stream into bytes.

use base::Result;

use super::{
    Draft, Fact, Fragment, Frame, LARGEST_SECTION, LARGEST_ZEROED_SECTION, Outcome, Position, SourceFile, Variable,
    leb128,
};
use crate::directive::Filler;
use crate::origin::{Origin, Sources};
use crate::resolve::{Addresses, Definition, Site, Spot, pad_with_nops};
use crate::{Contents, Line, Symbol, Symbols};

/// A finished stream. The section of a [`Spot`] is an index in `chunks`.
pub(crate) struct Assembled {
    /// Each with the fields that are still open.
    pub chunks: Vec<(Contents, Vec<Site>)>,
    pub names: Symbols,
    pub labels: Vec<Definition>,
    pub facts: Vec<(Symbol, Fact, Origin)>,
    pub frames: Vec<Frame>,
    pub rows: Vec<(Spot, Line)>,
    pub files: Vec<SourceFile>,
    pub line_tables: Vec<super::LineTable>,
    pub source_name: Option<Vec<u8>>,
    pub sources: Sources,
}

type Located<T> = std::result::Result<T, (Origin, String)>;

impl Draft<'_> {
    pub fn finish(&mut self, names: Symbols, sources: Sources) -> Result<Assembled> {
        let locate = |(origin, why): (Origin, String)| sources.error(origin, why);
        self.chunks.iter_mut().for_each(super::Chunk::end_word);
        self.relax().map_err(locate)?;
        let complete = |&(symbol, fact, origin): &(Symbol, Fact, Origin)| match fact {
            Fact::Defined(_) => (symbol, Fact::Defined(self.definition(symbol)), origin),
            Fact::Size(size) => (symbol, Fact::Size(self.reduce(size)), origin),
            _ => (symbol, fact, origin),
        };
        Ok(Assembled {
            chunks: (0..self.chunks.len()).map(|chunk| self.write(chunk)).collect::<Located<_>>().map_err(locate)?,
            names,
            labels: (0..self.labels.len()).map(|index| self.definition(Symbol::label(index))).collect(),
            facts: self.facts.iter().map(complete).collect(),
            frames: self.frames.finish(self.target, |position| self.locate(position)).map_err(locate)?,
            rows: self.rows.iter().map(|&(position, line)| (self.locate(position), line)).collect(),
            files: std::mem::take(&mut self.files),
            line_tables: std::mem::take(&mut self.line_tables),
            source_name: self.source_name.take(),
            sources,
        })
    }

    fn write(&self, index: usize) -> Located<(Contents, Vec<Site>)> {
        let (chunk, section) = (&self.chunks[index], index as u32);
        let size = chunk.bytes.len() as u64 + chunk.fragments.last().map_or(0, |last| last.shift);
        let (alignment, empty) = (chunk.alignment, Contents::new(chunk.section.clone()));
        let mut contents = Contents { alignment, size: chunk.word.address_of(size), ..empty };
        let is_zeroed = chunk.section.is_zeroed();
        let complain = |why| {
            let origin = chunk.fragments.iter().max_by_key(|it| it.size).map_or(chunk.origin, |it| it.origin);
            Err((origin, format!("the section `{}` {why}", String::from_utf8_lossy(&chunk.section.name))))
        };
        if size > if is_zeroed { LARGEST_ZEROED_SECTION } else { LARGEST_SECTION } {
            return complain("is too large");
        }
        if is_zeroed && !chunk.holds_only_zeros() {
            return complain("can hold only zeros");
        }
        let (bytes, mut sites, mut copied) = (&mut contents.bytes, Vec::with_capacity(chunk.sites.len()), 0);
        bytes.reserve_exact(if is_zeroed { 0 } else { size as usize });
        for fragment in &chunk.fragments {
            let start = u64::from(fragment.offset) + fragment.shift - fragment.size;
            self.size_of(fragment, section, start).map_err(|why| (fragment.origin, why))?;
            if !is_zeroed {
                bytes.extend(&chunk.bytes[copied..fragment.offset as usize]);
                copied = fragment.offset as usize;
                self.write_fragment(fragment, section, bytes, &mut sites).map_err(|why| (fragment.origin, why))?;
            }
        }
        if !is_zeroed {
            bytes.extend(&chunk.bytes[copied..]);
        }
        for &(site, fragments) in &chunk.sites {
            let offset = self.offset_of(Position { chunk: section, offset: site.offset as u32, fragments });
            let (site, number) =
                (Site { offset, ..site }, self.settle(site.kind, site.value, self.spot_at(section, offset)));
            self.fill(site, number, bytes, &mut sites).map_err(|why| (site.origin, why))?;
        }
        sites.sort_by_key(|site| site.offset);
        Ok((contents, sites))
    }

    /// Stores a field's number, or leaves the field open if it has none.
    fn fill(&self, site: Site, number: Option<i64>, bytes: &mut [u8], open: &mut Vec<Site>) -> Outcome {
        let Some(number) = number else {
            open.push(site);
            return Ok(());
        };
        let field = &mut bytes[site.offset as usize..];
        self.format().place(site.kind, site.value.modifier, number, field).map_err(|why| why.to_string())
    }

    fn write_fragment(&self, fragment: &Fragment, section: u32, bytes: &mut Vec<u8>, open: &mut Vec<Site>) -> Outcome {
        let (end, word) = (bytes.len() + fragment.size as usize, self.chunks[section as usize].word);
        let repeated = |number: u32| word.store(number.into(), 1, self.target.is_big_endian).into_iter().cycle();
        match fragment.kind {
            Variable::Code(steps) => {
                for step in steps.of(&self.steps.list) {
                    let start = bytes.len() as u64;
                    bytes.extend(step.bytes.of(&self.steps.bytes));
                    for fixup in step.fixups.of(&self.steps.fixups) {
                        let (offset, origin) = (start + u64::from(fixup.offset), fragment.origin);
                        let site = Site { offset, kind: fixup.kind, opcode: step.opcode, value: fixup.value, origin };
                        self.fill(site, self.settle_in_step(fixup, section, start..end as u64), bytes, open)?;
                    }
                }
            }
            Variable::Align { fill: None, .. } if self.chunks[section as usize].section.is_code() => {
                pad_with_nops(self.format(), fragment.features, fragment.size as usize, bytes);
            }
            Variable::Nops { longest, .. } => {
                let longest = usize::from(longest) * word.bytes() as usize;
                while bytes.len() < end {
                    pad_with_nops(self.format(), fragment.features, (end - bytes.len()).min(longest), bytes);
                }
            }
            Variable::Align { fill: None, .. } => bytes.resize(end, 0),
            Variable::Align { fill: Some(Filler { value, .. }), .. } if !word.is_byte() => {
                bytes.extend(repeated(value).take(fragment.size as usize));
            }
            Variable::Fill { byte, .. } | Variable::Origin { byte, .. } if !word.is_byte() => {
                bytes.extend(repeated(byte.into()).take(fragment.size as usize));
            }
            Variable::Align { fill: Some(Filler { value, size }), .. } => {
                bytes.resize(bytes.len() + (end - bytes.len()) % usize::from(size), 0);
                while bytes.len() < end {
                    crate::push_word(value.into(), size.into(), self.target.is_big_endian, bytes);
                }
            }
            Variable::Leb128 { is_signed, value } => leb128(self.number(value)?, is_signed, fragment.size, bytes),
            Variable::Fill { byte, .. } | Variable::Origin { byte, .. } => bytes.resize(end, byte),
        }
        Ok(())
    }
}

impl super::Chunk {
    fn holds_only_zeros(&self) -> bool {
        let is_zeros = |fragment: &Fragment| {
            matches!(
                fragment.kind,
                Variable::Align { fill: None | Some(Filler { value: 0, .. }), .. }
                    | Variable::Fill { byte: 0, .. }
                    | Variable::Origin { byte: 0, .. }
            )
        };
        self.sites.is_empty() && self.bytes.iter().all(|&byte| byte == 0) && self.fragments.iter().all(is_zeros)
    }
}
