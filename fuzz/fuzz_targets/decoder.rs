//! Bytes as instructions: decoded, printed and simulated.

#![no_main]

use dagsmith_fuzz::{shown, split};
use mc::{Contents, Disassembler, Object, Section};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (target, source) = split(data);
    let (address, features) = (target.system.code_origin(), target.features.of_any_processor());
    let (size, bytes) = (source.bytes.len() as u64, source.bytes);
    let code = Contents { address, load_address: address, size, bytes, ..Contents::new(Section::TEXT) };
    let image = Object { sections: vec![code], entry: Some(address), ..Object::default() };
    Disassembler::new(target, features, &image).write(false, &mut std::io::sink()).unwrap();

    // Whole blocks must end as single steps do. A store to the code ahead may tell them apart, so it is read-only.
    let memories: Vec<_> = target
        .system
        .memories
        .iter()
        .flat_map(|all| {
            let rom = target::system::Memory { size, is_writable: false, ..all.clone() };
            [
                rom,
                target::system::Memory {
                    origin: all.origin + size,
                    size: all.size - size,
                    has_code: false,
                    ..all.clone()
                },
            ]
        })
        .collect();
    let [fast, slow] = [false, true].map(|is_traced| {
        let (mut console, mut trace) = (Vec::new(), std::io::sink());
        let options = sim::Options {
            step_limit: Some(300),
            trace: is_traced.then_some(&mut trace as _),
            breakpoints: Vec::new(),
        };
        let mut machine = shown(sim::Machine::new(target, features, &memories, &image, &mut console, options))?;
        let is_at_limit = machine.run().is_err_and(|error| error.message().contains("steps"));
        is_at_limit.then(|| machine.registers())
    });
    assert!(fast.as_ref().zip(slow.as_ref()).is_none_or(|(fast, slow)| fast == slow), "{fast:?}\n{slow:?}");
});
