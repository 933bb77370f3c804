//! One test file, and the lines of its header.

use std::path::PathBuf;
use std::process::Command;

use libtest_mimic::Failed;

use crate::text::Text;
use crate::{dagsmith, finish, machine, output_of, support};

pub struct Case {
    pub path: PathBuf,
    /// The file itself, or a copy of it after an `edit`.
    pub module: PathBuf,
    /// The modules that `run` links in.
    pub companions: Vec<PathBuf>,
    pub scratch: tempfile::TempDir,
    /// The last line that made a text, and that text.
    shown: (String, Text),
    snapshot: String,
}

impl Case {
    pub fn new(path: PathBuf) -> Self {
        let (companions, shown, snapshot) = Default::default();
        Self { module: path.clone(), path, companions, scratch: tempfile::tempdir().unwrap(), shown, snapshot }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn run(mut self) -> Result<(), Failed> {
        let mut checks_something = false;
        for line in std::fs::read_to_string(&self.path)?.lines().filter_map(|line| line.strip_prefix(";; ")) {
            let (key, value) = line.split_once(':').ok_or(format!("the header `{line}` has no colon"))?;
            let (key, scope) = key.split_once(' ').unwrap_or((key, ""));
            self.step(key, scope, value.trim())?;
            checks_something |= matches!(key, "run" | "has" | "lacks" | "count" | "snapshot");
        }
        self.compare_snapshot();
        if checks_something { Ok(()) } else { Err("this file checks nothing".into()) }
    }

    fn step(&mut self, key: &str, scope: &str, value: &str) -> Result<(), Failed> {
        match key {
            "with" => self.companions.push(support(value)),
            "edit" => self.edit(value)?,
            "assemble" => self.assemble(value)?,
            "has" | "lacks" | "count" => self.shown.1.check(key, scope, value)?,
            "snapshot" => self.snapshot += &format!(";; {}\n{}\n", self.shown.0, self.shown.1.part(scope)?),
            _ => self.shown = (format!("{key}: {value}"), self.show(key, value)?),
        }
        Ok(())
    }

    /// The text for the checks that follow.
    fn show(&self, key: &str, flags: &str) -> Result<Text, Failed> {
        Ok(match key {
            "run" => Text::Whole(machine::run(self, flags)?),
            "compile" => Text::Whole(output_of(&mut self.compile(flags))?),
            "code" => Text::Code(output_of(&mut self.compile(flags))?),
            "ir" => Text::Ir(output_of(dagsmith(&format!("compile --emit llvm -o - {flags}")).arg(&self.module))?),
            "error" => Text::Whole(self.messages(flags, 1)?),
            "warning" => Text::Whole(self.messages(flags, 0)?),
            "after" => Text::Whole(self.messages(&format!("--print-after {flags}"), 0)?),
            "object" => Text::Whole(self.object(flags)?),
            _ => return Err(format!("unknown header `{key}`").into()),
        })
    }

    fn compile(&self, flags: &str) -> Command {
        let mut command = dagsmith(&format!("compile --emit asm -o - {flags}"));
        command.arg(&self.module);
        command
    }

    /// They name the module without its folder, which differs from machine to machine.
    fn messages(&self, flags: &str, status: i32) -> Result<String, Failed> {
        let messages = String::from_utf8(finish(&mut self.compile(flags), status)?.stderr)?;
        Ok(messages.replace(&*self.module.with_file_name("").to_string_lossy(), ""))
    }

    /// What `readelf` shows of the object.
    fn object(&self, flags: &str) -> Result<String, Failed> {
        finish(dagsmith(&format!("compile {flags}")).arg(&self.module).arg("-o").arg(self.file("shown.o")), 0)?;
        output_of(Command::new("readelf").arg("-Wa").arg(self.file("shown.o")))
    }

    fn assemble(&self, flags: &str) -> Result<(), Failed> {
        let (assembly, object) = (self.file("shown.s"), self.file("shown.o"));
        std::fs::write(&assembly, self.shown.1.part("")?)?;
        finish(dagsmith(&format!("asm {flags}")).arg(assembly).arg("-o").arg(object), 0).map(drop)
    }

    /// `change` is `OLD => NEW`.
    fn edit(&mut self, change: &str) -> Result<(), Failed> {
        let (old, new) = change.split_once(" => ").ok_or("an edit is `OLD => NEW`")?;
        let text = std::fs::read_to_string(&self.module)?;
        if !text.lines().any(|line| !line.starts_with(';') && line.contains(old)) {
            return Err(format!("there is no `{old}` to edit").into());
        }
        self.module = self.scratch.path().join(self.path.file_name().unwrap());
        Ok(std::fs::write(&self.module, text.replace(old, new))?)
    }

    /// With `NAME.snap`, beside `NAME.ll`.
    fn compare_snapshot(&self) {
        if self.snapshot.is_empty() {
            return;
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(self.path.with_file_name(""));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(self.path.file_stem().unwrap().to_str(), self.snapshot));
    }
}
