//! The linker's flags on a bare machine, where dagsmith links.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use ::link::{Input, Role};
use base::{Diagnostic, Result, Source};
use mc::{Object, SectionFlags};
use target::Target;

use super::Driver;
use super::arguments::starts_with_any;
use super::plan::{Job, Kind};
use super::tools::library_file;
use crate::bare;
use crate::cli::files;
use crate::cli::flags::{self, Row, harmless, refused, takes};
use crate::cli::script::{ScriptOptions, is_in_runtime};

/// The flags that change the sizes of types which the C library takes.
const RESIZING: [&str; 3] = ["-mdouble=", "-mlong-double-", "-fshort-wchar"];

enum Item {
    File(PathBuf),
    Library(OsString),
    /// Whether the archives from here on are linked whole.
    Whole(bool),
}

#[derive(Default)]
pub(in crate::cli) struct Link {
    output: PathBuf,
    items: Vec<Item>,
    script: ScriptOptions,
    lacks_startup: bool,
    lacks_runtime: bool,
    keeps_all: Option<bool>,
    entry: Option<String>,
    roots: Vec<String>,
    map: Option<PathBuf>,
    strips_debug: bool,
    strips_symbols: bool,
    reports: bool,
}

#[rustfmt::skip]
pub(in crate::cli) const TABLE: &[Row<Link>] = &[
    takes("-L *, -L*, --library-path *, --library-directory *", "a folder of archives and linker scripts", |it, folder| it.script.folders.push(folder.into())),
    takes("-l *, --library *, -l*", "an archive; the runtime stands for `c`, `m`, `gcc`, `nosys`, `stdc++` and their like", |it, name| it.items.push(Item::Library(name.into()))),
    takes("--whole-archive", "links every member of the archives that follow", |it, _| it.items.push(Item::Whole(true))),
    takes("--no-whole-archive", "ends that", |it, _| it.items.push(Item::Whole(false))),
    takes("-nostartfiles", "leaves out the start-up code", |it, _| it.lacks_startup = true),
    takes("-nodefaultlibs", "leaves out the runtime, unless `-lc`, `-lm` or `-lgcc` asks for it", |it, _| it.lacks_runtime = true),
    takes("-nostdlib, --no-standard-libraries", "both of those", |it, _| (it.lacks_startup, it.lacks_runtime) = (true, true)),
    harmless("-undef, -unwindlib=*, -emit-llvm", ""),
    refused("-emit-*, -export-dynamic", "the result is always a program for fixed addresses"),
    takes("-e *, --entry *, -e*", "the symbol at which the program starts", |it, name| it.entry = Some(name.display().to_string())),
    takes("-u *, --undefined *, --force-link *, -u*", "counts a symbol as used", |it, name| it.roots.push(name.display().to_string())),
    takes("--defsym *, -defsym *", "defines a symbol, as a line of a linker script would", |it, value| it.script.symbols.push(value.display().to_string())),
    takes("--section-start *", "puts an output section at an address", |it, value| it.script.starts.push(value.display().to_string())),
    takes("-Ttext *", "the same for `.text`", |it, address| it.script.starts.push(format!(".text={}", address.display()))),
    takes("-Tdata *", "the same for `.data`", |it, address| it.script.starts.push(format!(".data={}", address.display()))),
    takes("-Tbss *", "the same for `.bss`", |it, address| it.script.starts.push(format!(".bss={}", address.display()))),
    takes("-T *, --script *, -T*", "a [linker script](layout.md#linker-scripts)", |it, path| it.script.scripts.push(path.into())),
    takes("--gc-sections, -gc-sections", "drops the sections that nothing uses, which is the default unless a script has `SECTIONS`", |it, _| it.keeps_all = Some(false)),
    takes("--no-gc-sections", "keeps them", |it, _| it.keeps_all = Some(true)),
    takes("-Map *, --Map *", "writes where each section and symbol went", |it, path| it.map = Some(path.into())),
    takes("--print-memory-usage", "reports the use of each memory, and the deepest stack", |it, _| it.reports = true),
    takes("-S, --strip-debug", "leaves out debug information", |it, _| it.strips_debug = true),
    takes("-s, --strip-all", "leaves out the symbols too", |it, _| (it.strips_debug, it.strips_symbols) = (true, true)),
    harmless("--start-group, --end-group, -(, -)", "every archive is searched for every symbol"),
    harmless("-static, --static, -Bstatic, -no-pie, --no-pie, -static-libgcc, --as-needed, --no-as-needed, --no-undefined, -z defs, -z noexecstack, \
        --build-id=none, --no-relax, -n, --nmagic", "every link for a bare machine is like that"),
    harmless("--relax, -O*, --sort-common, --no-warn-rwx-segments, --fatal-warnings", "they only save room, or concern warnings that this linker does not have"),
    refused("-shared, --shared, -pie, -static-pie, -rdynamic, -rpath *, -r", "the result is always a program for fixed addresses"),
    refused("-fuse-ld=*, --ld-path=*, -specs *, --specs *, -nolibc, --emit-static-lib", "dagsmith's own linker and runtime are used; `-c` gives objects for another"),
    refused("-z *, -z*, -t", "the linker for bare machines has no such option"),
];

impl Link {
    /// The linker's flags among the compiler's, or with `is_forwarded` what is given to the linker alone.
    fn read(&mut self, words: &[OsString], is_forwarded: bool) -> Result<()> {
        for found in flags::scan(TABLE, words) {
            match &found.words[0] {
                _ if found.row.is_some() => found.apply(self)?,
                _ if !is_forwarded => break,
                word if starts_with_any(word, &["-"]) => {
                    let error = format!("the linker for bare machines has no option `{}`", word.display());
                    return Err(Diagnostic::error(error));
                }
                file => self.items.push(Item::File(file.into())),
            }
        }
        Ok(())
    }

    /// Nothing if the runtime stands for it.
    fn find_library(&self, name: &OsStr) -> Result<Option<PathBuf>> {
        let file =
            name.to_str().and_then(|name| name.strip_prefix(':')).map_or_else(|| library_file(name, "a"), String::from);
        match self.script.folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file()) {
            None if !is_in_runtime(name) => Err(Diagnostic::error(format!("no folder of `-L` has {file}"))),
            found => Ok(found),
        }
    }
}

/// Reading a file is what expands compressed sections.
fn as_input((path, object): (PathBuf, Object), target: &Target) -> Result<Input> {
    let name = path.display().to_string();
    if object.sections.iter().any(|it| it.section.has(SectionFlags::COMPRESSED)) {
        return Ok(Input::new(&name, Object::from_elf(&Source::new(&name, object.to_elf(target)?), target)?));
    }
    Ok(Input::new(name, object))
}

impl Driver {
    /// Takes the place of the last job, if that links for a bare machine.
    pub(super) fn take_bare_link(&self, jobs: &mut Vec<Job>) -> Result<Option<Link>> {
        if self.is_hosted {
            return Ok(None);
        }
        if jobs.iter().any(|job| job.has("-no-integrated-as") || job.has("-fno-integrated-as")) {
            return Err(Diagnostic::error(
                "`-fno-integrated-as` is not supported: a bare machine has no other assembler",
            ));
        }
        let Some(job) = jobs.pop_if(|job| job.kind() == Kind::Tool) else { return Ok(None) };
        let mut link = Link { output: job.path("-o").unwrap_or(Path::new("a.out")).into(), ..Link::default() };
        // A flag's value may come in the next `-Wl,`.
        let mut forwarded = Vec::new();
        for argument in &self.arguments.list {
            if let Some(words) =
                argument.forwarded("-Wl,", "-Xlinker").or(argument.forwarded("--for-linker=", "--for-linker"))
            {
                forwarded.extend(words);
                continue;
            }
            link.read(&std::mem::take(&mut forwarded), true)?;
            match argument.file() {
                Some(path) => link.items.push(Item::File(path.into())),
                None => link.read(&argument.0, false)?,
            }
        }
        link.read(&forwarded, true).map(|()| Some(link))
    }

    /// `compiled` has the objects of the files that are not linked as they are.
    pub(super) fn link_bare(&self, link: Link, mut compiled: Vec<(PathBuf, Object)>) -> Result<()> {
        let (target, features) = (&self.target, self.machine.features(&self.target)?);
        let (script, mut inputs) = link.script.read(target)?;
        let (mut is_whole, mut has_runtime) = (false, !link.lacks_runtime);
        for item in &link.items {
            let path = match item {
                Item::File(path) => Some(path.clone()),
                Item::Library(name) => link.find_library(name).inspect(|found| has_runtime |= found.is_none())?,
                Item::Whole(is_on) => {
                    is_whole = *is_on;
                    None
                }
            };
            let Some(path) = path else { continue };
            let members = match compiled.iter().position(|(origin, _)| *origin == path) {
                Some(at) => vec![as_input(compiled.remove(at), target)?],
                None => Input::read(&files::read(&path)?, target)?,
            };
            let first = inputs.len();
            inputs.extend(members);
            inputs[first..].iter_mut().filter(|_| is_whole).for_each(|input| input.role = Role::Object);
        }
        crate::cli::link::warn_of_lost_debug(&inputs);
        let Link { keeps_all, entry, roots, .. } = link;
        let clang_flags = self.arguments.words().filter(|word| starts_with_any(word, &RESIZING)).cloned().collect();
        let usual = bare::Request { script, clang_flags, ..bare::Request::new(features, &target.system.memories) };
        let request = bare::Request { keeps_all, has_startup: !link.lacks_startup, has_runtime, entry, roots, ..usual };
        let mut linked = bare::link(target, inputs, &request)?;
        linked.executable.unloaded.retain(|it| !(link.strips_debug && it.section.is_debug()));
        if link.strips_symbols {
            linked.executable.symbols.clear();
        }
        crate::cli::link::write(&link.output, &linked.executable.to_elf(target)?, link.map.as_deref(), &linked.map)?;
        if link.reports {
            print!("{}", ::link::report(&linked));
        }
        Ok(())
    }
}
