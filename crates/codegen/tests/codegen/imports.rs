//! Each module of the crate imports only from those that `lib.rs` lists before it.

use std::path::Path;

/// The modules of this crate that a file names after `crate::`, alone or in braces.
fn imports(text: &str) -> Vec<String> {
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word =
        |path: &str| path.trim_start().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect();
    let heads = |rest: &str| -> Vec<String> {
        let Some(list) = rest.strip_prefix('{') else { return vec![first_word(rest)] };
        let list = list.split(';').next().unwrap();
        let mut depth = 0;
        let at_top = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            letter == ',' && depth == 0
        };
        list.split(at_top).map(first_word).collect()
    };
    code.split("crate::").skip(1).flat_map(heads).filter(|head| !head.is_empty()).collect()
}

/// What a file that is `depth` modules below the crate's root imports against the order.
fn faults(order: &[&str], module: &str, depth: usize, text: &str) -> Vec<String> {
    let own = order.iter().position(|known| *known == module).unwrap();
    let from_root = text.replace(&"super::".repeat(depth), "crate::");
    imports(&from_root).into_iter().filter(|other| !order[..=own].contains(&&**other)).collect()
}

fn visit(path: &Path, depth: usize, check: &mut dyn FnMut(&Path, usize)) {
    match path.read_dir() {
        Ok(entries) => entries.for_each(|entry| visit(&entry.unwrap().path(), depth + 1, check)),
        Err(_) => check(path, depth - usize::from(path.ends_with("mod.rs"))),
    }
}

#[test]
fn imports_point_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    let order: Vec<&str> = lib.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    for module in &order {
        let folder = root.join(module);
        visit(&if folder.is_dir() { folder } else { folder.with_extension("rs") }, 1, &mut |file, depth| {
            let later = faults(&order, module, depth, &std::fs::read_to_string(file).unwrap());
            assert!(later.is_empty(), "{} imports {later:?}, which lib.rs lists after `{module}`", file.display());
        });
    }
}

#[test]
fn an_import_against_the_order_is_found() {
    let found = |depth, text| faults(&["dag", "select", "emit"], "select", depth, text);
    assert_eq!(found(2, "use crate::emit::Emitter;"), ["emit"]);
    assert_eq!(found(2, "use crate::{dag::{Dag, Value},\n emit};"), ["emit"]);
    assert_eq!(found(1, "fn f() { super::emit::run() }"), ["emit"]);
    assert!(found(2, "use super::Selector; use crate::{dag, select::run};\n// crate::emit").is_empty());
}
