//! Assembly for m16, linked.

mod images;
mod layout;
mod scripts;
mod symbols;

use std::sync::LazyLock;

use base::{Result, Source};
use dagsmith_link::{ENTRY, Input, Inputs, Roots, Script, link};
use mc::{Object, Place};
use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use target::Target;
use target::system::Memory;

static M16: LazyLock<Target> = LazyLock::new(|| {
    let targets = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../targets");
    let records = tablegen::parse(Source::read(&targets.join("m16.td")).unwrap(), &tablegen::SearchPath(vec![targets]));
    target_compiler::compile(&records.unwrap()).unwrap()
});

/// The same cases in every run.
fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// `|` ends a line. The object goes through an ELF file, as a user's does.
fn input(name: &str, assembly: &str) -> Input {
    let source = Source::new(name, assembly.replace('|', "\n"));
    let file = mc::assemble(source, &M16, M16.features.default, &[]).unwrap().to_elf(&M16).unwrap();
    Input::read(&Source::new(name, file), &M16).unwrap().remove(0)
}

/// An input whose entry is these words, and which so keeps what they name.
fn start(words: &str) -> Input {
    input("start.o", &format!(".globl _start | _start: .short {words}"))
}

struct Executable(Object);

impl Executable {
    fn new(inputs: impl IntoIterator<Item = Input>) -> Result<Self> {
        Self::in_memories(inputs, &M16.system.memories)
    }

    fn in_memories(inputs: impl IntoIterator<Item = Input>, memories: &[Memory]) -> Result<Self> {
        Self::linked(inputs, memories, &Script::default())
    }

    fn scripted(inputs: impl IntoIterator<Item = Input>, text: &str) -> Result<Self> {
        let mut script = Script::default();
        script.read(Source::new("a.ld", text))?;
        Self::linked(inputs, &M16.system.memories, &script)
    }

    fn linked(inputs: impl IntoIterator<Item = Input>, memories: &[Memory], script: &Script) -> Result<Self> {
        let mut chosen = Inputs::new(&M16);
        inputs.into_iter().for_each(|input| chosen.add(input));
        chosen.add_script(script);
        let roots = Roots { entry: ENTRY, symbols: &[], keeps_all: false, script };
        Ok(Self(link(&M16, chosen.linked(), memories, roots)?.executable))
    }

    fn address(&self, name: &str) -> Option<u64> {
        match self.0.entries().find(|entry| entry.1 == name.as_bytes())?.2.place {
            Place::At { section, offset } => Some(self.0.sections[section as usize].address + offset),
            Place::Absolute(number) => Some(number as u64),
            _ => None,
        }
    }

    /// The words from a symbol to the end of its section.
    fn words(&self, name: &str) -> Vec<u64> {
        let address = self.address(name).unwrap();
        let home = self.0.sections.iter().find(|it| (it.address..it.address + it.size).contains(&address)).unwrap();
        let (words, _) = home.bytes[(address - home.address) as usize..].as_chunks();
        words.iter().map(|&word| u16::from_le_bytes(word).into()).collect()
    }
}

fn failure(outcome: Result<Executable>) -> String {
    outcome.err().expect("the link should fail").render(false)
}
