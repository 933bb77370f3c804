//! `explain` says nothing false about machine code, and loses none of it.

use serde_json::Value;

use crate::{Place, project};

const CASES: &str = "crates/dagsmith/tests/dagsmith/explained.ll";
const MACHINES: [&str; 3] = ["--target x86_64", "--target riscv64", "--target m16"];
const IR: usize = 0;
const SELECTED: usize = 4;
const CODE: usize = 5;

fn place(file: &str) -> Place {
    Place::with(&[("f.ll", &std::fs::read_to_string(project(file)).unwrap())])
}

/// The data of the page.
fn stories(file: &str, options: &str) -> Vec<Value> {
    let place = place(file);
    place.ok(&format!("explain f.ll {options} -o f.html"));
    let page = String::from_utf8(place.read("f.html")).unwrap();
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()["stories"].as_array().unwrap().clone()
}

/// Plain, masked and protected code, each with its file and options.
fn programs() -> Vec<(&'static str, &'static str)> {
    let vectors =
        ["--target x86_64 --cpu x86-64-v3", "--target x86_64 --cpu x86-64-v4", "--target riscv64 --cpu rv64gcv"];
    let masked = vectors.into_iter().flat_map(|it| [("examples/mandelbrot.ll", it), ("examples/lookup.ll", it)]);
    let protected = ("crates/dagsmith/tests/files/hardening/speculation.ll", "--target x86_64");
    MACHINES.map(|it| (CASES, it)).into_iter().chain(masked).chain([protected]).collect()
}

fn lines(story: &Value, stage: usize) -> impl Iterator<Item = &Value> {
    story["stages"][stage]["lines"].as_array().unwrap().iter()
}

fn instructions(story: &Value, stage: usize) -> impl Iterator<Item = &Value> {
    lines(story, stage).filter(|line| line["is_heading"] == false && !text(line).starts_with("->"))
}

fn text(line: &Value) -> &str {
    line["text"].as_str().unwrap()
}

fn words<'a>(line: &'a Value, key: &str) -> Vec<&'a str> {
    line[key].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

fn origins(line: &Value) -> &[Value] {
    line["origins"].as_array().unwrap()
}

/// The machine code that a click on the IR with this text lights.
fn code_of<'a>(story: &'a Value, ir: &str) -> Vec<&'a Value> {
    let clicked = lines(story, IR).find(|line| text(line).contains(ir)).unwrap();
    lines(story, CODE).filter(|line| origins(line).contains(&origins(clicked)[0])).collect()
}

#[test]
fn every_selected_instruction_has_a_counterpart_or_a_reason() {
    for (file, options) in programs() {
        for story in stories(file, options) {
            for line in instructions(&story, SELECTED) {
                let fate = words(line, "notes").concat();
                let is_there = |part: &str| {
                    lines(&story, CODE)
                        .any(|it| text(it) == part && origins(line).iter().all(|origin| origins(it).contains(origin)))
                };
                let is_told = match fate.strip_prefix("becomes ") {
                    Some(parts) => parts.split('`').skip(1).step_by(2).all(is_there),
                    None => fate.starts_with("has no code: "),
                };
                assert!(is_told, "{file} {options}: {line}");
            }
        }
    }
}

#[test]
fn frame_code_spills_and_copies_say_what_they_are_and_cite_no_pattern() {
    let mut unseen = vec!["prologue", "epilogue", "spill", "reload", "copy", "jump", "protection"];
    let kinds = unseen.clone();
    for (file, options) in programs() {
        for line in stories(file, options).iter().flat_map(|story| instructions(story, CODE)) {
            let (tags, notes) = (words(line, "tags"), words(line, "notes"));
            assert!(!notes.is_empty(), "{file} {options}: {line}");
            if tags.iter().any(|tag| kinds.contains(tag)) {
                assert!(!notes.concat().contains(".td:"), "{file} {options}: {line}");
            }
            unseen.retain(|kind| !tags.contains(kind));
        }
    }
    assert_eq!(unseen, [""; 0]);
}

#[test]
fn the_machine_code_is_that_of_the_assembly_with_its_labels() {
    for options in MACHINES {
        let assembly = place(CASES).ok(&format!("compile f.ll {options} --emit asm -o -")).replace('\t', " ");
        let is_code = |line: &&str| line.starts_with(' ') && !line.trim().starts_with('.');
        let written: Vec<&str> = assembly.lines().filter(is_code).map(str::trim).collect();
        let stories = stories(CASES, options);
        let shown: Vec<&str> = stories.iter().flat_map(|story| instructions(story, CODE)).map(text).collect();
        assert_eq!(shown.iter().copied().filter(|&line| line != "INLINEASM").collect::<Vec<_>>(), written);
        assert_eq!(code_of(&stories[3], "call void asm").len(), 1);
        let labels: Vec<&str> = shown.iter().filter_map(|line| Some(&line[line.find(".LBB")?..])).collect();
        let is_defined =
            |label| stories.iter().flat_map(|it| lines(it, CODE)).any(|it| text(it).ends_with(&format!(" {label}:")));
        assert!(shown.iter().any(|line| line.contains(".LBB")) && labels.iter().all(is_defined), "{labels:?}");
    }
}

#[test]
fn a_merged_call_belongs_to_each_arm() {
    for options in MACHINES {
        let story = &stories(CASES, options)[0];
        for arm in ["i16 11", "i16 22", "i16 33"] {
            let call = code_of(story, arm).into_iter().find(|line| text(line).contains("note"));
            let call = call.unwrap_or_else(|| panic!("{options}: no call for {arm}"));
            assert!(words(call, "notes").concat().contains("merged: 3 blocks"), "{call}");
        }
    }
}

#[test]
fn a_copied_latch_belongs_to_its_origin_and_a_dropped_test_says_why() {
    let story = &stories(CASES, "--target x86_64")[1];
    let steps = code_of(story, "%j = add");
    assert!(steps.len() == 2 && steps.iter().all(|step| words(step, "tags") == ["repeated"]), "{steps:?}");
    let reason = "has no code: the flags already hold its outcome";
    assert!(lines(story, SELECTED).any(|line| words(line, "notes") == [reason]));
}

#[test]
fn the_epilogue_belongs_to_the_return_and_its_registers_have_a_field_each() {
    let story = &stories("examples/first.ll", "--target m16")[0];
    let step = code_of(story, "ret void")[0];
    assert_eq!((text(step), words(step, "tags")), ("addi sp, sp, #2", vec!["epilogue"]));
    let fields = step["fields"].as_array().unwrap().iter().filter(|field| field["meaning"] == "GPR sp");
    assert_eq!(fields.map(|field| field["bits"].as_str().unwrap().len()).collect::<Vec<_>>(), [3, 3]);
}

#[test]
fn a_scattered_operand_says_which_of_its_bits_are_where() {
    let place = Place::with(&[(
        "f.ll",
        "define void @f(ptr %p) { %q = getelementptr i8, ptr %p, i64 97 store i8 0, ptr %q ret void }",
    )]);
    let story = place.ok("explain f.ll --target riscv64");
    let fields =
        regex_lite::Regex::new(r"0000011 \(\w+ 97, bits 11-5\) .* 00001 \(\w+ 97, bits 4-0\) 0100011 \(fixed\)");
    assert!(fields.unwrap().is_match(&story), "{story}");
}

#[test]
fn headings_and_masks_have_the_names_of_the_source() {
    let story = &stories(CASES, "--target m16")[0];
    let headings: Vec<&str> = lines(story, IR).filter(|line| line["is_heading"] == true).map(text).collect();
    assert_eq!(headings[..3], [r#"define void @"arms;"(ptr %p, i16 %n) {"#, "entry:", r#""loop;head":"#]);
    let story = &stories("examples/lookup.ll", "--target x86_64")[0];
    assert_eq!(lines(story, IR).find(|line| text(line).starts_with("%found")).unwrap()["mask"], "%valid");
}

#[test]
fn no_pattern_is_cited_by_a_made_up_name() {
    for (file, options) in programs() {
        let story = place(file).ok(&format!("explain f.ll {options}"));
        assert_eq!(story.lines().find(|line| line.contains("anonymous_")), None, "{file} {options}");
    }
}
