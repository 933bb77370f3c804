//! Records in the JSON format of `llvm-tblgen --dump-json`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::store::Store;
use crate::term::{Node, Term};
use crate::{Place, Record, Records};

impl Records {
    /// Writes one object, with the defs sorted by name.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut defs: Vec<_> = self.defs().collect();
        defs.sort_unstable_by_key(|def| def.name());
        let mut instances: BTreeMap<_, _> =
            self.store.classes.keys().map(|&class| (self.store.text(class), Vec::new())).collect();
        for def in &defs {
            def.superclasses().for_each(|class| instances.entry(class.name()).or_default().push(def.name()));
        }
        write!(out, "{{\"!instanceof\":{},\"!tablegen_json_version\":1", json!(instances))?;
        for def in defs {
            write!(out, ",{}:{}", Json::from(def.name()), record(def))?;
        }
        writeln!(out, "}}")
    }
}

fn record(def: Record<'_>) -> Json {
    let (store, fields) = (def.store, &def.body().fields);
    let locate = |place: Place<'_>| {
        format!("{}:{}", Path::new(place.file()).file_name().unwrap_or_default().display(), place.line())
    };
    let lenient = fields.iter().filter(|field| field.is_lenient).map(|field| store.text(field.name));
    let about = [
        ("!anonymous", def.is_anonymous().into()),
        ("!fields", lenient.collect()),
        ("!locs", def.places().map(locate).collect()),
        ("!name", def.name().into()),
        ("!superclasses", def.superclasses().map(Record::name).collect()),
    ];
    about.into_iter().chain(fields.iter().map(|field| (store.text(field.name), value(store, field.value)))).collect()
}

fn value(store: &Store, term: Term) -> Json {
    let mut object = match store.node(term) {
        Node::Unset => return Json::Null,
        Node::Bit(_) | Node::Int(_) => return store.as_int(term).into(),
        Node::Str { text, .. } => return store.text(text).into(),
        Node::Bits(items) | Node::List(items) => {
            return store.items(items).iter().map(|&it| value(store, it)).collect();
        }
        Node::Def(id) => json!({"kind": "def", "def": store.name(id)}),
        Node::Var(name) => json!({"kind": "var", "var": store.text(name)}),
        Node::BitOf(whole, index) if matches!(store.node(whole), Node::Var(_)) => {
            json!({"kind": "varbit", "var": store.show(whole), "index": index})
        }
        Node::Dag(parts) => dag(store, store.items(parts)),
        _ => json!({"kind": "complex"}),
    };
    object["printable"] = store.show(term).into();
    object
}

fn dag(store: &Store, parts: &[Term]) -> Json {
    let arguments = parts[2..].chunks_exact(2).map(|pair| pair.iter().map(|&it| value(store, it)).collect::<Json>());
    let mut object = json!({"kind": "dag"});
    object["operator"] = value(store, parts[0]);
    object["args"] = arguments.collect();
    if let Some(name) = store.as_str(parts[1]) {
        object["name"] = name.into();
    }
    object
}
