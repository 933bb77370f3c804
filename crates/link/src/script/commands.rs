//! The commands outside `SECTIONS`, and those that may stand anywhere.

use std::path::{Path, PathBuf};

use base::{Result, Source};

use super::cursor::{Cursor, is_in_label, is_in_pattern, is_in_symbol};
use super::{Assignment, Command, Name, Region, Script};

const DEEPEST_INCLUDE: usize = 10;
const MOST_FILES: usize = 1000;
#[rustfmt::skip]
const UNSUPPORTED: [&str; 13] = [
    "OVERLAY", "INSERT", "VERSION", "NOCROSSREFS", "NOCROSSREFS_TO", "LD_FEATURE", "OUTPUT", "MAP", "ASCIZ",
    "CREATE_OBJECT_SYMBOLS", "INHIBIT_COMMON_ALLOCATION", "FORCE_GROUP_ALLOCATION", "LINKER_VERSION",
];

/// Reads one item of a list, and adds the commands that it makes.
pub(super) type Item = fn(&mut Script, &mut Cursor<'_>, &mut Vec<Command>) -> Result<()>;

impl Script {
    pub(super) fn file(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let mut commands = Vec::new();
        self.until_end(cursor, Self::command, &mut commands)?;
        self.commands.extend(commands);
        Ok(())
    }

    fn until_end(&mut self, cursor: &mut Cursor<'_>, item: Item, out: &mut Vec<Command>) -> Result<()> {
        while !cursor.is_at_end() {
            self.item_or_common(cursor, item, out)?;
        }
        Ok(())
    }

    pub(super) fn in_braces(&mut self, cursor: &mut Cursor<'_>, item: Item, out: &mut Vec<Command>) -> Result<()> {
        cursor.expect("{")?;
        while !cursor.takes("}") {
            if cursor.is_at_end() {
                return Err(cursor.expected("`}`"));
            }
            self.item_or_common(cursor, item, out)?;
        }
        Ok(())
    }

    fn item_or_common(&mut self, cursor: &mut Cursor<'_>, item: Item, out: &mut Vec<Command>) -> Result<()> {
        if cursor.takes(";") || cursor.takes(",") {
            return Ok(());
        }
        if let Some(assignment) = cursor.assignment()? {
            out.push(Command::Assign(assignment));
            return if cursor.takes(",") { Ok(()) } else { cursor.expect(";") };
        }
        let (mut before, start) = (*cursor, cursor.position());
        if let Some(keyword) = cursor.keyword(&UNSUPPORTED) {
            return Err(cursor.unsupported(&Name { text: keyword.into(), site: cursor.since(start) }));
        }
        match cursor.keyword(&["INCLUDE", "ENTRY", "ASSERT", "HIDDEN", "PROVIDE", "PROVIDE_HIDDEN"]) {
            None => item(self, cursor, out)?,
            Some("INCLUDE") => self.include(cursor, item, out)?,
            Some("ENTRY") => self.entry = Some(cursor.in_parentheses(|it| it.name(is_in_symbol, "a symbol"))?),
            Some("ASSERT") => {
                out.push(Command::Check(before.operand()?));
                *cursor = before;
            }
            Some(keyword) => {
                let inside =
                    cursor.in_parentheses(|it| it.assignment()?.ok_or_else(|| it.expected("an assignment")))?;
                out.push(Command::Assign(Assignment { is_provided: keyword != "HIDDEN", ..inside }));
            }
        }
        Ok(())
    }

    /// A file that a script names: in the current folder, or in one of the script's.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let folders = [Path::new("")].into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let beside = self.sources.iter().filter_map(|source| source.path().parent());
        folders.chain(beside).map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    fn include(&mut self, cursor: &mut Cursor<'_>, item: Item, out: &mut Vec<Command>) -> Result<()> {
        let name = cursor.name(is_in_pattern, "the name of a file")?;
        if cursor.depth == DEEPEST_INCLUDE || self.sources.len() >= MOST_FILES {
            let message =
                format!("a script may include at most {MOST_FILES} files, and nest them {DEEPEST_INCLUDE} deep");
            return Err(cursor.error(name.site, message));
        }
        let path =
            self.find(&name.text).ok_or_else(|| cursor.error(name.site, format!("cannot find {}", name.text)))?;
        self.within(Source::read(&path)?, cursor.depth + 1, |script, cursor| script.until_end(cursor, item, out))
    }

    fn command(&mut self, cursor: &mut Cursor<'_>, out: &mut Vec<Command>) -> Result<()> {
        let name = cursor.name(is_in_symbol, "a command, such as `MEMORY` or `SECTIONS`")?;
        match name.text.as_str() {
            "MEMORY" => self.in_braces(cursor, Self::region, out)?,
            "SECTIONS" => self.in_braces(cursor, Self::output, out).map(|()| self.has_sections = true)?,
            "PHDRS" => self.in_braces(cursor, Self::segment, out)?,
            "EXTERN" => self.externs.extend(cursor.list("a symbol")?),
            "INPUT" | "GROUP" | "STARTUP" => self.input_files(cursor)?,
            "SEARCH_DIR" => self.folders.extend(cursor.list("a folder")?.into_iter().map(|name| name.text.into())),
            "REGION_ALIAS" => {
                let names = cursor.list("a name")?.try_into();
                self.aliases.push(names.map_err(|_| cursor.error(name.site, "it takes an alias and a region"))?);
            }
            // The description says these things.
            "OUTPUT_ARCH" | "TARGET" => drop(cursor.list("a name")?),
            "FORCE_COMMON_ALLOCATION" => {}
            "OUTPUT_FORMAT" => {
                if let Some(format) = cursor.list("a name")?.iter().find(|format| !format.text.starts_with("elf")) {
                    return Err(cursor.unsupported(format).note("`dagsmith link --format` writes images"));
                }
            }
            _ => {
                let error = cursor.error(name.site, format!("`{}` is not a command of linker scripts", name.text));
                return Err(error.suggest(&name.text, ["MEMORY", "SECTIONS", "ENTRY", "INCLUDE", "PROVIDE", "EXTERN"]));
            }
        }
        Ok(())
    }

    fn input_files(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        cursor.expect("(")?;
        while !cursor.takes(")") {
            match cursor.keyword(&["AS_NEEDED"]) {
                Some(_) => self.files.extend(cursor.list("a file")?),
                None => self.files.push(cursor.name(is_in_pattern, "a file")?),
            }
            cursor.takes(",");
        }
        Ok(())
    }

    fn region(&mut self, cursor: &mut Cursor<'_>, out: &mut Vec<Command>) -> Result<()> {
        let (name, mut attributes) = (cursor.name(is_in_label, "the name of a region")?, String::new());
        if self.regions.iter().any(|other| other.name.text == name.text) {
            return Err(cursor.error(name.site, format!("there is a region `{}` already", name.text)));
        }
        for word in if cursor.sees("(") { cursor.list("attributes")? } else { Vec::new() } {
            attributes += &word.text.to_ascii_lowercase();
            if !attributes.chars().all(|letter| "rwxail!".contains(letter)) {
                return Err(
                    cursor.error(word.site, "the attributes of a region are `r`, `w`, `x`, `a`, `i`, `l` and `!`")
                );
            }
        }
        cursor.expect(":")?;
        let [origin, length] = [["ORIGIN", "org", "o"], ["LENGTH", "len", "l"]].map(|keywords| {
            cursor.takes(",");
            cursor.keyword(&keywords).ok_or_else(|| cursor.expected(&format!("`{}`", keywords[0])))?;
            cursor.expect("=").and_then(|()| cursor.expression())
        });
        out.push(Command::Measure(self.regions.len()));
        self.regions.push(Region { name, attributes, origin: origin?, length: length? });
        Ok(())
    }

    /// Every section gets a segment of its own, so a list of them changes nothing, unless it moves or adds bytes.
    fn segment(&mut self, cursor: &mut Cursor<'_>, _: &mut Vec<Command>) -> Result<()> {
        cursor.name(is_in_label, "the name of a segment")?;
        cursor.expression()?;
        while let Some(word) = cursor.word(is_in_symbol) {
            if word.text != "FLAGS" {
                return Err(cursor.unsupported(&word).note("a segment can have only a type and `FLAGS`"));
            }
            cursor.in_parentheses(Cursor::expression)?;
        }
        cursor.expect(";")
    }
}
