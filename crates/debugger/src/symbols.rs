//! The symbols of an executable, by name and by address.

use std::ops::Range;

use mc::{Landmarks, Object, Place};

pub struct Symbols<'a> {
    pub(crate) image: &'a Object,
    landmarks: Landmarks<'a>,
    /// The variables that have a size, in ascending order.
    variables: Vec<(Range<u64>, &'a [u8])>,
}

impl<'a> Symbols<'a> {
    pub fn new(image: &'a Object) -> Self {
        let variables = image.entries().filter_map(|(_, name, info)| {
            let Place::At { section, offset } = info.place else { return None };
            let contents = &image.sections[section as usize];
            let start = contents.address.wrapping_add(offset);
            (info.size > 0 && !contents.section.is_code()).then(|| (start..start.saturating_add(info.size), name))
        });
        let mut variables: Vec<_> = variables.collect();
        variables.sort_by_key(|(range, _)| range.start);
        Self { image, landmarks: Landmarks::new(image), variables }
    }

    pub fn address(&self, name: &str) -> Option<u64> {
        self.image.entries().filter(|it| it.1 == name.as_bytes()).find_map(|(_, _, info)| match info.place {
            Place::At { section, offset } => Some(self.image.sections[section as usize].address.wrapping_add(offset)),
            Place::Absolute(number) => Some(number as u64),
            _ => None,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.image.entries().filter_map(|(_, name, _)| str::from_utf8(name).ok())
    }

    pub(crate) fn is_code(&self, address: u64) -> bool {
        self.image.sections.iter().any(|it| it.section.is_code() && address.wrapping_sub(it.address) < it.size)
    }

    /// The last label at or before an address in the code, and the distance from it.
    pub(crate) fn of_code(&self, address: u64) -> Option<(String, u64)> {
        self.landmarks.of_code(address).map(|(name, distance)| (base::legible(name).into_owned(), distance))
    }

    /// The last variable that starts below an address.
    pub(crate) fn variable_below(&self, address: u64) -> Option<(Range<u64>, String)> {
        let (range, name) = self.variables[..self.variables.partition_point(|it| it.0.start < address)].last()?;
        Some((range.clone(), base::legible(name).into_owned()))
    }

    /// ` <name+4>`, or nothing.
    pub(crate) fn remark(&self, address: u64, is_code: bool) -> String {
        let variable = || {
            let (range, name) = self.variable_below(address.checked_add(1)?)?;
            range.contains(&address).then(|| (name, address - range.start))
        };
        match if is_code { self.of_code(address) } else { variable() } {
            Some((name, 0)) => format!(" <{name}>"),
            Some((name, distance)) => format!(" <{name}+{distance}>"),
            None => String::new(),
        }
    }
}
