//! The stories of functions, as text and as a page.

use base::{Diagnostic, Result};
use codegen::explain::{Line, Story};

pub fn text(stories: &[Story]) -> String {
    let mut out = String::new();
    for (story, stage) in stories.iter().flat_map(|story| story.stages.iter().map(move |stage| (story, stage))) {
        out += &format!("=== {}: {} ===\n", story.function, stage.title);
        stage.lines.iter().for_each(|line| write_line(&mut out, line));
        out.push('\n');
    }
    out
}

fn write_line(out: &mut String, line: &Line) {
    *out += &format!("{}{}\n", if line.is_heading { "" } else { "  " }, line.text);
    let mask = line.mask.iter().map(|mask| format!("under the mask {mask}"));
    let fields: Vec<String> = line.fields.iter().map(|field| format!("{} ({})", field.bits, field.meaning)).collect();
    let bits = (!fields.is_empty()).then(|| fields.join(" "));
    let misses = line.misses.iter().map(|miss| format!("why not {miss}"));
    mask.chain(line.notes.iter().cloned())
        .chain(misses)
        .chain(bits)
        .for_each(|detail| *out += &format!("      {detail}\n"));
}

/// One file that needs nothing else.
pub fn page(stories: &[Story], input: &str, target: &str) -> Result<String> {
    let data = serde_json::to_value(stories)
        .map(|stories| serde_json::json!({ "input": input, "target": target, "stories": stories }));
    let data = data.map_err(|why| Diagnostic::error(format!("cannot describe the functions: {why}")))?;
    // Names are data: with no `<` in it, none can end the script.
    let data = data.to_string().replace('<', "\\u003c");
    let page = include_str!("page.html")
        .replace("/*style*/", include_str!("page.css"))
        .replace("/*script*/", concat!(include_str!("graph.js"), include_str!("page.js")));
    Ok(page.replacen("/*data*/", &data, 1))
}
