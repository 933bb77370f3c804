//! The passes, as `--print-after` and `--time-passes` show them.

use codegen::pipeline::PASSES;

use crate::{Place, project};

const COMPILE: &str = "compile first.ll --target m16 -o first.o";

fn place() -> Place {
    Place::with(&[("first.ll", &std::fs::read_to_string(project("examples/first.ll")).unwrap())])
}

#[test]
fn every_pass_prints_its_result_and_changes_nothing_by_that() {
    let place = place();
    place.ok(COMPILE);
    let object = place.read("first.o");
    for (name, _) in PASSES {
        let printed = place.run(&format!("{COMPILE} --print-after {name}")).err;
        assert!(printed.starts_with(&format!("; @f after {name}\n")) && printed.lines().count() > 2, "{printed}");
        assert_eq!(place.read("first.o"), object);
    }
    assert!(place.error(&format!("{COMPILE} --print-after legalise")).contains("legalize"));
}

#[test]
fn the_passes_are_timed_in_the_order_of_their_list() {
    let printed = place().run(&format!("{COMPILE} --time-passes")).err;
    let names = printed.lines().filter_map(|line| Some(line.split_once("%  ")?.1));
    let timed: Vec<&str> = names.filter(|name| !name.starts_with('(') && *name != "total").collect();
    assert_eq!(timed, PASSES.map(|pass| pass.0));
}

#[test]
fn the_architecture_has_every_pass() {
    let page = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    for (name, purpose) in PASSES {
        assert!(
            page.lines().any(|line| line.starts_with(&format!("| `{name}` |")) && line.contains(purpose)),
            "{name}"
        );
    }
}
