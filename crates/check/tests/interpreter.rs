//! The reference interpreter, against results that were worked out from the IR's rules and not by any compiler.

use base::{BitSet, Location, Result, Source};
use dagsmith_check::interpret;
use ir::{Bodies, Body, DataLayout, GlobalId, Metadata, Module, Node, Opcode, Position, Value};

/// Prints the four lanes of a vector of bytes.
const SHOW: &str = "
declare i8 @putchar(i8)
define void @show(<4 x i8> %lanes) {
  %a = extractelement <4 x i8> %lanes, i32 0
  %b = extractelement <4 x i8> %lanes, i32 1
  %c = extractelement <4 x i8> %lanes, i32 2
  %d = extractelement <4 x i8> %lanes, i32 3
  call i8 @putchar(i8 %a)
  call i8 @putchar(i8 %b)
  call i8 @putchar(i8 %c)
  call i8 @putchar(i8 %d)
  ret void
}";

/// A module whose `main` has this body. `EVEN` stands for the mask of lanes 0 and 2.
fn source(header: &str, body: &str) -> Source {
    let body = body.replace("EVEN", "<4 x i1> <i1 1, i1 0, i1 1, i1 0>");
    Source::new("test.ll", format!("{header}\ndefine void @main() {{\n{body}\nret void\n}}\n{SHOW}"))
}

fn printed(header: &str, body: &str) -> Result<Vec<Option<u8>>> {
    let source = source(header, body);
    let module = llvm::parse(&source, &DataLayout::default())?;
    interpret(&Module { bodies: Box::new(WrongOffsets(module.bodies)), ..module })
}

/// A reader that gets every offset and stride wrong. All tests here go through it.
struct WrongOffsets<'s>(Box<dyn Bodies + 's>);

impl Bodies for WrongOffsets<'_> {
    fn read<'m>(&'m self, module: &'m Module<'m>, function: GlobalId, into: &mut Body<'m>) -> Result<()> {
        self.0.read(module, function, into)?;
        for address in into.instructions.iter().filter(|instruction| instruction.opcode == Opcode::Address) {
            let operands = &mut into.pool.operands[address.operands.start as usize..][..address.operands.len as usize];
            operands[1..].iter_mut().for_each(|reduced| reduced.value = Value::Int(77));
        }
        Ok(())
    }

    fn size(&self, function: GlobalId) -> usize {
        self.0.size(function)
    }

    fn node(&self, module: &Module<'_>, node: Metadata) -> Node<'_> {
        self.0.node(module, node)
    }

    fn node_limit(&self) -> ir::Metadata {
        self.0.node_limit()
    }

    fn nodes_of_kind(&self, kind: &str) -> Vec<Metadata> {
        self.0.nodes_of_kind(kind)
    }

    fn position_of(&self, node: Metadata) -> Position {
        self.0.position_of(node)
    }

    fn locate(&self, module: &Module<'_>, at: Position) -> Location {
        self.0.locate(module, at)
    }

    fn mentioned_as_values(&self, module: &Module<'_>) -> BitSet {
        self.0.mentioned_as_values(module)
    }

    fn fingerprint(&self, module: &Module<'_>) -> u64 {
        self.0.fingerprint(module)
    }
}

#[track_caller]
fn assert_prints(body: &str, bytes: &[u8]) {
    let header = "@cells = global <4 x i8> <i8 1, i8 2, i8 3, i8 4>\ndeclare i8 @llvm.vector.reduce.add.v4i8(<4 x i8>)";
    assert_eq!(printed(header, body).unwrap(), bytes.iter().copied().map(Some).collect::<Vec<_>>());
}

/// How far `getelementptr` moves a pointer.
fn offset(layout: &str, source: &str, indices: &str) -> i8 {
    let body = format!(
        "%moved = getelementptr {source}, ptr null, {indices}
         %bytes = ptrtoint ptr %moved to i8
         call i8 @putchar(i8 %bytes)"
    );
    printed(&format!("target datalayout = \"{layout}\""), &body).unwrap()[0].unwrap() as i8
}

#[test]
fn a_mask_reaches_a_store_through_its_users() {
    assert_prints(
        "%some = applymask <4 x i8> splat (i8 10), EVEN
         %sum = add <4 x i8> <i8 1, i8 2, i8 3, i8 4>, %some
         store <4 x i8> %sum, ptr @cells
         %all = load <4 x i8>, ptr @cells
         call void @show(<4 x i8> %all)",
        &[11, 2, 13, 4],
    );
}

/// The verifier refuses a masked argument of a weak function, so it has assigned no masks to this function.
#[test]
fn masks_do_not_come_from_the_verifier() {
    let body = "%some = applymask <4 x i8> splat (i8 5), EVEN
                %sum = add <4 x i8> %some, splat (i8 1)
                store <4 x i8> %sum, ptr @cells
                call void @ignore(<4 x i8> %sum)
                %all = load <4 x i8>, ptr @cells
                call void @show(<4 x i8> %all)";
    let header = "@cells = global <4 x i8> zeroinitializer\ndefine weak void @ignore(<4 x i8> %lanes) { ret void }";
    assert_eq!(printed(header, body).unwrap(), [6, 0, 6, 0].map(Some));

    let source = source(header, body);
    let module = llvm::parse(&source, &DataLayout::default()).unwrap();
    let error = Body::default().read(&module, module.global_named(b"main").unwrap(), false).unwrap_err();
    assert!(error.message().contains("masked value"), "{error}");
}

#[test]
fn a_mask_on_the_back_edge_governs_the_first_iteration() {
    assert_prints(
        "entry:
           br label %loop
         loop:
           %value = phi <4 x i8> [ splat (i8 9), %entry ], [ %next, %loop ]
           store <4 x i8> %value, ptr @cells
           %next = applymask <4 x i8> zeroinitializer, EVEN
           br i1 false, label %loop, label %done
         done:
           %all = load <4 x i8>, ptr @cells
           call void @show(<4 x i8> %all)",
        &[9, 2, 9, 4],
    );
}

#[test]
fn reductions_and_unmask_end_a_mask() {
    assert_prints(
        "%some = applymask <4 x i8> <i8 1, i8 2, i8 4, i8 8>, EVEN
         %total = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %some)
         %filled = unmask <4 x i8> %some, <4 x i8> splat (i8 7)
         %all = insertelement <4 x i8> %filled, i8 %total, i32 3
         call void @show(<4 x i8> %all)",
        &[1, 7, 4, 5],
    );
}

#[test]
fn a_later_mask_replaces_an_earlier_one_and_defines_no_lane() {
    let body = "%some = applymask <4 x i8> splat (i8 5), EVEN
                %low = applymask <4 x i8> %some, <4 x i1> <i1 1, i1 1, i1 0, i1 0>
                %all = unmask <4 x i8> %low, <4 x i8> splat (i8 7)
                call void @show(<4 x i8> %all)";
    assert_eq!(printed("", body).unwrap(), [Some(5), None, Some(7), Some(7)]);
}

#[test]
fn a_mask_with_every_lane_on_does_not_hide_another() {
    assert_prints(
        "%all = applymask <4 x i8> splat (i8 5), <4 x i1> splat (i1 true)
         %some = applymask <4 x i8> splat (i8 1), EVEN
         %sum = add <4 x i8> %all, %some
         %filled = unmask <4 x i8> %sum, <4 x i8> zeroinitializer
         call void @show(<4 x i8> %filled)",
        &[6, 0, 6, 0],
    );
}

#[test]
fn only_an_active_lane_divides_by_zero() {
    let body = |divisors| {
        format!(
            "%some = applymask <4 x i8> splat (i8 6), EVEN
             %quotient = udiv <4 x i8> %some, <{divisors}>
             %all = unmask <4 x i8> %quotient, <4 x i8> zeroinitializer
             call void @show(<4 x i8> %all)"
        )
    };
    assert_prints(&body("i8 2, i8 0, i8 3, i8 0"), &[3, 0, 2, 0]);
    assert!(printed("", &body("i8 2, i8 1, i8 0, i8 1")).unwrap_err().message().contains("divide by zero"));
}

#[test]
fn addresses_follow_the_data_layout() {
    for (layout, source, indices, bytes) in [
        ("e", "i24", "i32 3", 12),
        ("e", "i16", "i8 -3", -6),
        ("e", "{ i8, i64 }", "i32 0, i32 1", 4),
        ("e-i64:64", "{ i8, i64 }", "i32 1, i32 1", 24),
        ("e-i64:64", "<{ i8, i64 }>", "i32 1, i32 1", 10),
        ("e", "{ i8, [3 x { i16, i8 }] }", "i32 1, i32 1, i64 2, i32 1", 26),
        ("e-p:16:16", "[2 x ptr]", "i64 65537, i64 1", 6),
        ("e", "<3 x i16>", "i32 1, i32 2", 12),
        ("e-a:32", "{ i8 }", "i32 1", 4),
    ] {
        assert_eq!(offset(layout, source, indices), bytes, "{layout}: {source}, {indices}");
    }
}

#[test]
fn each_lane_has_its_own_address() {
    assert_prints(
        "%all = getelementptr { i8, i16 }, ptr null, <4 x i8> <i8 0, i8 1, i8 2, i8 -1>, i32 1
         %bytes = ptrtoint <4 x ptr> %all to <4 x i8>
         call void @show(<4 x i8> %bytes)",
        &[2, 6, 10, 254],
    );
}

/// The tests above would pass with the compiler's layout and evaluators too, for as long as those are right.
#[test]
fn the_interpreter_asks_the_compiler_for_no_answer() {
    const OFFSETS: [&str; 4] = [".size(", ".member(", ".each_leaf(", "store_size"];
    const RESULTS: [&str; 5] = ["codegen", "uniform_integer", "evaluate", ".holds(", ".is_signed()"];
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/interpret")).unwrap();
    let files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        for name in OFFSETS.iter().chain(&RESULTS) {
            assert!(!text.contains(name), "{} uses `{name}`", file.display());
        }
    }
}
