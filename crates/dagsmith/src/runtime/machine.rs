//! What the runtime needs to know of a description.

use codegen::legalize::{Legality, store_cost};
use mc::Contents;
use ops::Vt;
use target::{FeatureSet, Reg, Target};

/// The names that every template knows.
pub(super) fn parameters(target: &Target, features: FeatureSet) -> Vec<(&'static str, String)> {
    let convention = target.calling.default_convention().map(|id| &target.calling.conventions[id]);
    let (int, size) = (convention.map_or(32, |it| it.int_type.bits()), target.pointer_bits);
    let has_save_area = convention.and_then(|it| it.variadic.as_ref()).is_some_and(|it| it.save_area.is_some());
    let mut rules = Legality::new(target, features);
    let port = if target.addressing.data_word.is_byte() && stores_bytes(&mut rules, int) { 8 } else { int };
    // An `int` that is stored in pieces would reach the addresses after the port too.
    let exit = if rules.alu.bits() < int { rules.alu.bits().max(port) } else { int };
    let types = [("int", int), ("port", port), ("exit", exit), ("long", size.max(32)), ("size", size)]
        .map(|(name, bits)| (name, format!("i{bits}")));
    let numbers = [
        ("word", size / 8),
        ("int.bytes", int / 8),
        ("int.bits", int),
        ("long.bits", size.max(32)),
        ("size.bits", size),
        ("int.low", if target.is_big_endian { int / 8 - 1 } else { 0 }),
        ("stack.bias", target.frame.layout.stack_bias),
        ("list.is.array", has_save_area.into()),
    ];
    let (layout, registers) = (&target.frame.layout, &target.registers);
    let name = |reg: Reg| reg.some().map_or("", |reg| &registers[reg].asm_name);
    // A function saves its base pointer anyway, and cannot overwrite it.
    let is_base = |&reg: &Reg| layout.base_pointer.some().is_some_and(|base| registers.overlap(reg, base));
    let clobbers: Vec<_> = preserved(target, features)
        .into_iter()
        .filter(|reg| !is_base(reg))
        .map(|reg| format!("~{{{}}}", name(reg)))
        .collect();
    let is_in_words = [layout.stack_alignment, layout.pushed_by_call].iter().all(|it| it.is_multiple_of(layout.word));
    let [mask, restore] = target.inline_asm.interrupt_masking.clone().unwrap_or_default();
    let texts = [
        ("sp", quoted(name(layout.stack_pointer))),
        ("preserved", quoted(&clobbers.join(","))),
        ("cell", if is_in_words { format!("i{size}") } else { "i8".into() }),
        ("mask", quoted(&mask)),
        ("restore", quoted(&restore)),
    ];
    types.into_iter().chain(numbers.map(|(name, number)| (name, number.to_string()))).chain(texts).collect()
}

/// For a string of the IR, with nothing left in it that a template would notice.
fn quoted(text: &str) -> String {
    text.bytes().map(|byte| format!("\\{byte:02X}")).collect()
}

/// The registers that `setjmp` saves in its frame.
fn preserved(target: &Target, features: FeatureSet) -> Vec<Reg> {
    let (calling, layout) = (&target.calling, &target.frame.layout);
    let saved = calling.default_convention().map_or(&[][..], |id| calling.conventions[id].callee_saved(features));
    let pointers = [layout.link_register, layout.frame_pointer].into_iter().filter_map(Reg::some);
    let all = pointers.filter(|reg| !saved.contains(reg)).chain(saved.iter().copied());
    all.filter(|&reg| reg != layout.stack_pointer).collect()
}

/// The size of a `jmp_buf`, in pointers: two of them, and the frame of `setjmp` on any CPU of the target.
pub(super) fn jump_buffer_words(target: &Target) -> u32 {
    let layout = &target.frame.layout;
    let size = |reg: Reg| {
        let classes = target.registers.classes.iter().filter(|class| class.contains(reg));
        classes.map(|class| class.spill_size).max().unwrap_or(layout.word)
    };
    // Each register may need padding up to its size.
    let frame = |features| {
        let saved = preserved(target, features).into_iter().map(size);
        let bytes = saved.fold(layout.pushed_by_call, |bytes, size| (bytes + size).next_multiple_of(size.max(1)));
        bytes.next_multiple_of(layout.stack_alignment.max(1)) + layout.stack_alignment
    };
    2 + frame(target.features.of_any_processor()).max(frame(FeatureSet::default())).div_ceil(layout.word)
}

/// Whether a byte can be stored without reading and writing the word around it.
fn stores_bytes(rules: &mut Legality<'_>, word_bits: u32) -> bool {
    let [byte, word] = [Vt::I8, Vt::int(word_bits)].map(|vt| store_cost(rules, vt));
    byte.zip(word).is_none_or(|(byte, word)| byte <= 2 * word.max(1))
}

/// Whether some code has the instruction that ends a handler. If the description names none, its word counts.
pub(super) fn may_be_interrupted<'a>(target: &Target, sections: impl Iterator<Item = &'a Contents>) -> bool {
    if target.calling.conventions.iter().all(|it| it.return_opcode.some().is_none()) {
        return target.inline_asm.interrupt_masking.is_some();
    }
    link::ends_interrupts(target, sections.filter(|it| it.section.is_code()).map(|it| &it.bytes[..]))
}
