//! docs/prelude.md is made from the comments of the prelude. `UPDATE_DOCS=1 cargo test prelude` writes it anew.

use std::fmt::Write;

use crate::project;

const OPENING: &str = "# The classes of the prelude

Every class that `include \"prelude.td\"` defines, with its fields and their defaults. The other pages say how they work
together. This page is made from the comments in [`targets/prelude/`](../targets/prelude) by
`UPDATE_DOCS=1 cargo test prelude`.
";

/// A class or a field, with the comment above it.
struct Entry<'t> {
    comment: String,
    code: String,
    is_field: bool,
    first_line: &'t str,
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    const NOT_FIELDS: [&str; 2] = ["let ", "defvar "];
    let (mut entries, mut comment, mut is_in_class) = (Vec::<Entry<'_>>::new(), Vec::new(), false);
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        if let Some(words) = line.trim_start().strip_prefix("//") {
            comment.push(words.trim());
            continue;
        }
        let is_field =
            is_in_class && line.starts_with("  ") && !NOT_FIELDS.iter().any(|word| line.trim_start().starts_with(word));
        if line.starts_with("class ") || is_field {
            let mut code = line.trim().to_owned();
            while !code.ends_with([';', '{', '}']) {
                code = format!("{code} {}", lines.next().unwrap().trim());
            }
            is_in_class = is_field || code.ends_with('{');
            let code = code.trim_end_matches([';', '{', ' ']).to_owned();
            entries.push(Entry { comment: comment.join(" "), code, is_field, first_line: line });
        }
        is_in_class &= line != "}";
        comment.clear();
    }
    // A class that is only announced here is defined elsewhere.
    entries.retain(|entry| entry.first_line != "class Fixup;");
    entries
}

fn section(page: &mut String, file: &str) {
    let text = std::fs::read_to_string(project(&format!("targets/{file}"))).unwrap();
    let summary = text.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join(" ");
    writeln!(page, "\n## [{file}](../targets/{file})\n\n{summary}").unwrap();
    let mut has_table = false;
    for Entry { comment, code, is_field, .. } in entries(&text) {
        if is_field {
            page.push_str(if has_table { "" } else { "\n| field | meaning |\n|---|---|\n" });
            writeln!(page, "| `{}` | {} |", code.replace('|', "\\|"), comment.replace('|', "\\|")).unwrap();
        } else {
            let name = code["class ".len()..].split(['<', ' ']).next().unwrap();
            writeln!(page, "\n### {name}\n\n{}", format!("`{code}`\n\n{comment}").trim_end()).unwrap();
        }
        has_table = is_field;
    }
}

#[test]
fn the_reference_has_every_class() {
    let (mut page, path) = (OPENING.to_owned(), project("docs/prelude.md"));
    let prelude = std::fs::read_to_string(project("targets/prelude.td")).unwrap();
    for file in prelude.lines().filter_map(|line| line.strip_prefix("include \"")?.strip_suffix('"')) {
        section(&mut page, file);
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run `UPDATE_DOCS=1 cargo test prelude`");
}
