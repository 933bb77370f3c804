//! The builder: what it makes is printed and read back, and what it refuses is an error.

use base::{Source, Wide};
use ir::{
    Block, Body, Cast, DataLayout, FunctionBuilder, GlobalId, Inst, Item, Linkage, Memory, ModuleBuilder, Node,
    Operand, Traits, Type, Update, Value,
};
use ops::{CondCode, Flags, Op, Ordering};

const F32: Type = Type::float(32);

/// The text of a module with a function `void (i32, ptr, <4 x float>)` that `fill` starts.
fn built(fill: impl FnOnce(&mut FunctionBuilder<'_, '_>, [Operand; 3])) -> base::Result<String> {
    let mut module = ModuleBuilder::new("built", DataLayout::default());
    let id = module.declare("f", Type::VOID, &[Type::I32, Type::PTR, F32.with_lanes(4)]);
    let mut function = module.define(id);
    let arguments = [0, 1, 2].map(|index| function.argument(index));
    fill(&mut function, arguments);
    function.ret(None);
    function.finish();
    let text = ir::print(&module.finish()?)?;
    let source = Source::new("printed.ll", text.clone());
    let reread = dagsmith_llvm::parse(&source, &DataLayout::default()).and_then(|module| ir::print(&module));
    assert!(reread.unwrap().contains(text.split("\n}\n").next().unwrap()), "{text}");
    Ok(text)
}

#[test]
fn values_vectors_and_masks() {
    let text = built(|f, [number, pointer, vector]| {
        let sum = f.binary(Op::Add, number, number);
        f.set_flags(sum, Flags::NO_SIGNED_WRAP);
        let wide = f.cast(Cast::Plain(Op::ZeroExtend), sum, Type::int(128));
        let large = f.bits(wide.ty, &Wide::from_u128(128, 1 << 100));
        let is_less = f.compare(CondCode::Ult, wide, large);
        let chosen = f.select(is_less, sum, number);
        let half = f.float(vector.ty, 0.5);
        let mask = f.compare(CondCode::Olt, vector, half);
        let masked = f.apply_mask(vector, mask);
        let root = f.intrinsic("llvm.sqrt.v4f32", vector.ty, &[masked]);
        let merged = f.unmask(root, Some(half));
        let lane = f.extract_element(merged, chosen);
        let negated = f.unary(Op::FNeg, lane);
        let changed = f.insert_element(merged, negated, number);
        let lanes = [7, 0].map(|lane| f.int(Type::I32, lane));
        let lanes = f.aggregate(Type::I32.with_lanes(2), &lanes);
        let pair = f.shuffle(changed, vector, lanes);
        f.store(pair, pointer, f.aligned(pair.ty));
    })
    .unwrap();
    insta::assert_snapshot!(text);
}

#[test]
fn memory_and_globals() {
    let text = built(|f, [number, pointer, _]| {
        let text = f.bytes(b"hi\n\0");
        let greeting = f.variable("a greeting", text, true);
        f.edit_global(greeting, |global| global.linkage = Linkage::Private);
        let row = f.array_type(Type::I32, 3);
        let record = f.struct_type(&[Type::I8, row, Type::I64], false);
        let one = f.int(Type::I32, 1);
        let slot = f.alloca(record, one, 3);
        let field = f.gep(record, slot, &[number, one, number]);
        let loaded = f.load(Type::I32, field, Memory { volatile: true, ..f.aligned(Type::I32) });
        let atomic = Memory { ordering: Ordering::AcquireRelease, ..f.aligned(Type::I32) };
        let pair = f.compare_exchange(pointer, loaded, one, atomic);
        let old = f.extract_value(pair, &[0]);
        f.insert_value(pair, number, &[0]);
        f.atomic_update(Update::Nand, pointer, old, atomic);
        f.fence(atomic);
        let printf = f.declare("printf", Type::I32, &[Type::PTR]);
        f.edit_function(printf, |function| function.variadic = true);
        let format = f.address_in(greeting, 1);
        let more = f.va_arg(pointer, Type::I64);
        f.call(printf, &[format, more]);
    })
    .unwrap();
    insta::assert_snapshot!(text);
}

#[test]
fn blocks_in_any_order_exceptions_and_metadata() {
    let text = built(|f, [number, pointer, _]| {
        let entry = f.current_block();
        let [head, latch, pad, exit] = [(); 4].map(|()| f.new_block());
        let thrower = f.declare("thrower", Type::VOID, &[]);
        let personality = f.address_of(thrower);
        f.edit_function(GlobalId(0), |function| function.personality = Some(personality));
        f.edit_function(thrower, |function| function.attributes.traits |= Traits::COLD);
        f.switch_to(pad);
        let caught = f.landing_pad(Type::PTR, true, &[personality]);
        f.resume(caught);
        f.switch_to(head);
        let counter = f.phi(Type::I32);
        f.invoke(thrower, &[], latch, pad);
        f.switch_to(latch);
        let one = f.int(Type::I32, 1);
        let next = f.binary(Op::Sub, counter, one);
        f.switch(next, head, &[(one, exit)]);
        let weights = f.node(Node::tuple([Item::String(b"branch_weights".into()), Item::Int(9), Item::Int(1)]));
        f.set_profile(weights);
        f.add_incoming(counter, number, entry);
        f.add_incoming(counter, next, latch);
        f.switch_to(entry);
        let address = f.block_address(exit);
        f.store(address, pointer, Memory::default());
        f.indirect_jump(pointer, &[head, exit]);
        f.switch_to(exit);
    })
    .unwrap();
    insta::assert_snapshot!(text);
}

#[test]
fn a_mistake_is_an_error_that_names_the_function() {
    type Mistake = fn(&mut FunctionBuilder<'_, '_>, [Operand; 3]);
    let mistakes: &[(Mistake, &str)] = &[
        (|f, [number, pointer, _]| _ = f.binary(Op::Add, number, pointer), "one type"),
        (|f, [number, ..]| _ = f.binary(Op::FAdd, number, number), "floating-point operands"),
        (|f, [number, ..]| _ = f.binary(Op::SMin, number, number), "no instruction"),
        (|f, [number, ..]| _ = f.compare(CondCode::Olt, number, number), "`icmp` compares"),
        (|f, [number, ..]| _ = f.cast(Cast::Plain(Op::ZeroExtend), number, Type::I8), "cannot turn i32 into i8"),
        (|f, [number, ..]| _ = f.load(Type::I8, number, Memory::default()), "must be a pointer"),
        (|f, [_, pointer, _]| _ = f.load(Type::float(7), pointer, Memory::default()), "no such type"),
        (|f, [number, pointer, _]| _ = f.gep(Type::I8, pointer, &[number, number]), "no such member"),
        (|f, [number, ..]| _ = f.intrinsic("llvm.ctpop.i32", Type::I32, &[number, number]), "these arguments"),
        (|f, [number, ..]| _ = f.call(GlobalId(0), &[number]), "do not match"),
        (|f, [number, _, vector]| _ = f.apply_mask(vector, number), "a mask must be"),
        (|f, _| _ = f.argument(3), "no parameter 3"),
        (|f, _| _ = f.unary(Op::Freeze, Operand::new(Type::I32, Value::Local(Inst(99)))), "not a value of this"),
        (|f, _| _ = f.call(GlobalId(9), &[]), "not of this module"),
        (|f, _| f.jump(Block(9)), "no such label"),
        (|f, _| f.unreachable(), "follow the terminator"),
        (|f, _| _ = f.new_block(), "ends with a terminator"),
        (|f, [number, ..]| _ = [f.phi(number.ty), f.unary(Op::Freeze, number), f.phi(number.ty)], "come first"),
    ];
    for (mistake, words) in mistakes {
        let error = built(mistake).unwrap_err();
        assert!(error.message().contains(words), "wanted `{words}` in:\n{error}");
        assert_eq!(error.location().map(|at| &*at.file), Some("built:@f"));
    }
    assert!(built(|f, _| _ = f.float(F32, 0.1)).unwrap_err().message().contains("not a value of float"));
    assert!(built(|f, _| _ = f.declare("f", F32, &[])).unwrap_err().message().contains("defined twice"));
}

#[test]
fn metadata_keeps_flag_sets_and_wide_integers() {
    let nodes = "!0 = distinct !DIEnumerator(name: \"e\", value: 18446744073709551615, flags: DIFlagA | DIFlagB | 8)\n\
        !1 = !DIEnumerator(value: -170141183460469231731687303715884105728)\n\
        !2 = !DITemplateValueParameter(value: i32 3)\n!3 = !DIDerivedType(extraData: i1 true)\n";
    let source = Source::new("nodes.ll", format!("!all = !{{!0, !1, !2, !3}}\n{nodes}"));
    let module = dagsmith_llvm::parse(&source, &DataLayout::default()).unwrap();
    assert_eq!(ir::print(&module).unwrap().as_bytes(), source.bytes);
}

#[test]
fn an_address_is_kept_as_written_on_request() {
    let text = "define void @f(ptr %p) { %a = getelementptr [4 x i16], ptr getelementptr (i8, ptr null, i8 1), i8 2, i64 3  ret void }";
    let source = Source::new("address.ll", text);
    let module = dagsmith_llvm::parse(&source, &DataLayout::default()).unwrap();
    let mut body = Body::default();
    body.keeps_written_addresses = true;
    body.read(&module, GlobalId(0), false).unwrap();
    let (source, indices) = body.written_address(Inst(1)).unwrap();
    assert_eq!(body.scope(&module).spell(source), "[4 x i16]");
    assert_eq!(indices, [Operand::new(Type::I8, Value::Int(2)), Operand::new(Type::I64, Value::Int(3))]);
}

#[test]
fn a_variadic_function_passes_on_its_arguments() {
    let source = Source::new(
        "thunk.ll",
        "define void @f(ptr %to, ...) { musttail call void (ptr, ...) %to(ptr %to, ...) ret void }",
    );
    let module = dagsmith_llvm::parse(&source, &DataLayout::default()).unwrap();
    assert!(ir::print(&module).unwrap().contains("musttail call void (ptr, ...) %v0(ptr %v0, ...)"));
}
