//! The deepest stack that a call graph allows.

use target::Target;

use super::graph::Graph;
use crate::program::{Meaning, Piece, Program};

/// The most names that a sentence lists.
const MOST_NAMES: usize = 8;

/// The calls that take the most of the stack, from one root.
#[derive(Default)]
struct Chain {
    bytes: u64,
    names: Vec<String>,
}

#[derive(Default)]
pub struct Deepest {
    main: Chain,
    /// That of the worst handler, which may come on top of the other.
    interrupt: Option<Chain>,
    /// The functions that make the depth unknown, by their reason.
    recursive: Vec<String>,
    growing: Vec<String>,
    unknown: Vec<String>,
}

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    /// The bytes from the call on, and the callee that takes the most.
    Done(u64, Option<usize>),
}

struct Search<'g> {
    graph: &'g Graph,
    visits: Vec<Visit>,
    found: Deepest,
}

impl Deepest {
    pub(crate) fn find(target: &Target, program: &Program<'_>, kept: &[Piece], entry: Option<Meaning<'_>>) -> Self {
        let graph = &Graph::new(target, program, kept);
        let mut search = Search { graph, visits: vec![Visit::Unseen; graph.functions.len()], found: Self::default() };
        let main = entry.and_then(|entry| graph.starting_at(entry, 0)).map(|root| search.chain(root));
        let handlers = (0..graph.functions.len()).filter(|&index| graph.functions[index].handles_interrupts);
        let interrupt = handlers.map(|handler| search.chain(handler)).max_by_key(|chain| chain.bytes);
        Self { main: main.unwrap_or_default(), interrupt, ..search.found }
    }

    /// `room` is what the stack has.
    pub(super) fn describe(&self, room: Option<u64>) -> String {
        if self.main.names.is_empty() {
            return "The deepest stack is not known, since the program has no entry.\n".into();
        }
        let bytes = self.main.bytes + self.interrupt.as_ref().map_or(0, |chain| chain.bytes);
        let doubts = [
            (&self.recursive, "Recursion may take more"),
            (&self.growing, "Arrays of variable length and `alloca` may take more"),
            (&self.unknown, "Frames that are not known may take more"),
        ];
        let bound = if doubts.iter().all(|it| it.0.is_empty()) { "" } else { "at least " };
        let mut text = format!("The deepest stack takes {bound}{bytes} bytes");
        text += &match room {
            Some(room) if room < bytes => format!(", but only {room} are free"),
            Some(room) => format!(" of the {room} that are free"),
            None => String::new(),
        };
        text += &format!(":\n  {}\n", self.main.names.join(" > "));
        if let Some(Chain { bytes, names }) = &self.interrupt {
            text += &format!("  and {bytes} of them in an interrupt: {}\n", names.join(" > "));
        }
        for (names, doubt) in doubts.into_iter().filter(|it| !it.0.is_empty()) {
            let more = if names.len() > MOST_NAMES { ", ..." } else { "" };
            text += &format!("{doubt}: {}{more}\n", names[..names.len().min(MOST_NAMES)].join(", "));
        }
        text
    }
}

impl Search<'_> {
    fn chain(&mut self, root: usize) -> Chain {
        self.explore(root);
        let next = |&function: &usize| if let Visit::Done(_, next) = self.visits[function] { next } else { None };
        let named = std::iter::successors(Some(root), next).map(|function| &self.graph.functions[function]);
        let names = named.filter(|it| !it.name.is_empty()).map(|it| match it.frame {
            Some(bytes) => format!("{} ({bytes})", it.name),
            None => it.name.clone(),
        });
        Chain { bytes: self.depth(root).unwrap_or(0), names: names.collect() }
    }

    fn depth(&self, function: usize) -> Option<u64> {
        if let Visit::Done(bytes, _) = self.visits[function] { Some(bytes) } else { None }
    }

    /// Depth first, and without the calls that close a cycle.
    fn explore(&mut self, root: usize) {
        let mut path = Vec::from_iter(self.depth(root).is_none().then_some((root, 0)));
        while let Some((function, position)) = path.pop() {
            self.visits[function] = Visit::Open;
            let Some(&(callee, _)) = self.graph.functions[function].calls.get(position) else {
                self.finish(function, function == root);
                continue;
            };
            path.push((function, position + 1));
            match self.visits[callee] {
                Visit::Unseen => path.push((callee, 0)),
                Visit::Open => {
                    let names = [callee, function].map(|it| &self.graph.functions[it].name);
                    let name = names.into_iter().find(|name| !name.is_empty());
                    let known = &mut self.found.recursive;
                    if known.len() <= MOST_NAMES {
                        known.extend(name.filter(|name| !known.contains(name)).cloned());
                    }
                }
                Visit::Done(..) => {}
            }
        }
    }

    /// The start-up code is assembly, and makes no frame.
    fn finish(&mut self, index: usize, is_root: bool) {
        let function = &self.graph.functions[index];
        let own = u64::from(function.frame.unwrap_or(0));
        let calls = function.calls.iter();
        let through =
            calls.filter_map(|&(callee, is_tail)| Some((self.depth(callee)? + if is_tail { 0 } else { own }, callee)));
        let deepest = through.max().filter(|it| it.0 > own);
        self.visits[index] = Visit::Done(deepest.map_or(own, |it| it.0), deepest.map(|it| it.1));
        self.found.growing.extend(function.grows.then(|| function.name.clone()));
        self.found.unknown.extend((function.frame.is_none() && !is_root).then(|| function.name.clone()));
    }
}
