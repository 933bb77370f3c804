//! What happens after selection: frames, the order of blocks, and what is dropped on the way.

use crate::{Place, project};

/// The instructions and labels that `text` compiles to, one a line, with single blanks.
fn assembly(options: &str, text: &str) -> Vec<String> {
    let printed = Place::with(&[("input.ll", text)]).ok(&format!("compile input.ll {options} --emit asm -o -"));
    let lines = printed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty() && (!line.starts_with('.') || line.ends_with(':'))).collect()
}

fn count(lines: &[String], start: &str) -> usize {
    lines.iter().filter(|line| line.starts_with(start)).count()
}

#[test]
fn an_early_exit_has_no_frame() {
    let lines = assembly(
        "--target x86_64",
        "declare void @use(ptr)
        define void @f(ptr %p) {
          %slot = alloca i64  %none = icmp eq ptr %p, null  br i1 %none, label %out, label %work
        work: call void @use(ptr %slot)  br label %out
        out: ret void }",
    );
    assert!(lines[1].starts_with("test") && lines[2].starts_with('j'), "{lines:#?}");
}

#[test]
fn blocks_that_end_alike_share_their_end() {
    let lines = assembly(
        "--target x86_64",
        "declare void @report(i32)
        define void @f(i1 %which, ptr %p) { br i1 %which, label %a, label %b
        a: store i32 1, ptr %p  call void @report(i32 7)  br label %out
        b: store i64 2, ptr %p  call void @report(i32 7)  br label %out
        out: call void @report(i32 8)  ret void }",
    );
    assert_eq!(count(&lines, "call"), 2, "{lines:#?}");
}

#[test]
fn an_expansion_is_shared_whole_or_not_at_all() {
    let lines = assembly(
        "--target x86_64",
        "@one = external thread_local global i32
        @two = external thread_local global i32
        define i32 @f(i1 %which) { br i1 %which, label %a, label %b
        a: %x = load i32, ptr @one  br label %out
        b: %y = load i32, ptr @two  br label %out
        out: %z = phi i32 [ %x, %a ], [ %y, %b ]  ret i32 %z }",
    );
    assert_eq!(lines.iter().filter(|line| line.contains("__tls_get_addr")).count(), 2, "{lines:#?}");
}

#[test]
fn a_test_is_dropped_only_where_the_flags_agree() {
    let tests = |condition| {
        let text = format!(
            "define i32 @f(i32 %a, i32 %b, ptr %p) {{
              %sum = sub i32 %a, %b  store i32 %sum, ptr %p  %c = icmp {condition} i32 %sum, 0  br i1 %c, label %x, label %y
            x: ret i32 %sum
            y: ret i32 %b }}"
        );
        count(&assembly("--target x86_64", &text), "test")
    };
    assert_eq!((tests("eq"), tests("sgt")), (0, 1));
}

#[test]
fn a_loop_that_tests_at_its_top_is_rotated_and_needs_no_copy() {
    let lines = assembly(
        "--target x86_64",
        "define void @f(ptr %start, ptr %end) { entry: br label %test
        test: %p = phi ptr [ %start, %entry ], [ %next, %body ]  %done = icmp eq ptr %p, %end  br i1 %done, label %out, label %body
        body: %next = getelementptr i32, ptr %p, i64 1  store i32 5, ptr %p  br label %test
        out: ret void }",
    );
    let mnemonics = lines.iter().filter(|line| !line.ends_with(':')).filter_map(|line| line.split(' ').next());
    assert_eq!(mnemonics.collect::<Vec<_>>(), ["jmp", "movl", "addq", "cmpq", "jne", "retq"]);
}

#[test]
fn objects_share_memory_only_if_their_lifetimes_are_apart() {
    let addresses = |order: [&str; 2]| {
        let [first, second] = order.map(|step| format!("call void @llvm.lifetime.{step}"));
        let text = format!(
            "declare void @use(ptr)
            define void @f() {{ %a = alloca [64 x i8]  %b = alloca [64 x i8]
              call void @llvm.lifetime.start.p0(ptr %a)  call void @use(ptr %a)  {first}  {second}  call void @use(ptr %b)  ret void }}"
        );
        let mut lines = assembly("--target x86_64", &text);
        lines.retain(|line| line.ends_with("%rdi"));
        lines.dedup();
        lines.len()
    };
    assert_eq!(addresses(["end.p0(ptr %a)", "start.p0(ptr %b)"]), 1);
    assert_eq!(addresses(["start.p0(ptr %b)", "end.p0(ptr %a)"]), 2);
}

#[test]
fn a_vector_mode_is_set_once_and_again_after_a_call() {
    let lines = assembly(
        "--target riscv64 --cpu rv64gcv",
        "declare void @other()
        define void @f(ptr %p) {
          %a = load <8 x i32>, ptr %p  %b = mul <8 x i32> %a, %a  store <8 x i32> %b, ptr %p
          call void @other()  store <8 x i32> zeroinitializer, ptr %p  ret void }",
    );
    assert_eq!(count(&lines, "vsetivli"), 2, "{lines:#?}");
}

/// More values than there are registers live across a call, in a frame that is beyond the reach of an offset.
#[test]
fn far_spills_and_aligned_dynamic_frames_keep_their_values() {
    let numbers = || 0..40;
    let loads = numbers().map(|n| format!("store volatile i32 {n}, ptr %last  %v{n} = load volatile i32, ptr %last\n"));
    let sums = numbers().map(|n| format!("%s{} = add i32 %s{n}, %v{n}\n", n + 1));
    let (loads, sums) = (loads.collect::<String>(), sums.collect::<String>());
    let program = |extra: &str| {
        format!(
            "define i32 @touch(ptr %p) noinline {{ store i8 1, ptr %p  ret i32 -780 }}
            define i32 @main() {{
              %one = alloca [1500 x i32]  %two = alloca [1500 x i32]  %last = getelementptr i32, ptr %two, i32 1499
              {loads} {extra}  %s0 = call i32 @touch(ptr %one)  {sums}  ret i32 %s40 }}"
        )
    };
    let moving = "%aligned = alloca i8, align 256  %grown = alloca i8, i32 %v39  call i32 @touch(ptr %grown)
        call i32 @touch(ptr %aligned)  %address = ptrtoint ptr %aligned to i32  %low = and i32 %address, 255
        %exact = icmp eq i32 %low, 0  br i1 %exact, label %fine, label %wrong  wrong: ret i32 1  fine:";
    let rv32im = project("examples/rv32im.td").display().to_string();
    for (target, extra) in [("m16", ""), (&rv32im, ""), (&rv32im, moving)] {
        Place::with(&[("far.ll", &program(extra))]).ok(&format!("run --target {target} far.ll"));
    }
}
