//! The builder. Its types, values, functions, blocks and variables are numbers, which index tables here.

// A step without a result reads like the others.
#![allow(clippy::unit_arg)]

mod code;
mod control;
mod declarations;
mod operations;

use engine::builder as rust;

use crate::boundary::{Result, attempt, caught, given, items};
use crate::module::Module;
use crate::target::Target;

// 0 is no handle, and is what a step gives after an error.
pub type Type = u32;
pub type Value = u32;
pub type Function = u32;
pub type Block = u32;
pub type Variable = u32;

struct Table<T>(Vec<T>);

impl<T: Copy> Table<T> {
    fn add(&mut self, item: T) -> u32 {
        self.0.push(item);
        self.0.len() as u32
    }

    fn get(&self, handle: u32) -> Result<T> {
        let item = self.0.get((handle as usize).wrapping_sub(1));
        Ok(*item.ok_or_else(|| format!("{handle} is no handle of this kind in this builder"))?)
    }

    fn optional(&self, handle: u32) -> Result<Option<T>> {
        (handle != 0).then(|| self.get(handle)).transpose()
    }

    unsafe fn all(&self, handles: *const u32, count: usize) -> Result<Vec<T>> {
        unsafe { items(handles, count) }?.iter().map(|&handle| self.get(handle)).collect()
    }
}

/// Builds one module, a function at a time. It keeps its first error for `dagsmith_builder_finish`, so no step need be
/// checked. Each step is the method of that name in Rust's `dagsmith::builder::Builder`, which has the details.
pub struct Builder {
    b: rust::Builder,
    types: Table<rust::Type>,
    values: Table<rust::Value>,
    functions: Table<rust::Function>,
    blocks: Table<rust::Block>,
    variables: Table<rust::Variable>,
    error: Option<String>,
}

/// What a step gives, and the handle for it.
trait Made {
    fn handle(self, builder: &mut Builder) -> u32;
}

impl Made for () {
    fn handle(self, _: &mut Builder) -> u32 {
        0
    }
}

/// Equal types have equal handles.
impl Made for rust::Type {
    fn handle(self, builder: &mut Builder) -> u32 {
        let known = builder.types.0.iter().position(|&it| it == self);
        known.map_or_else(|| builder.types.add(self), |index| index as u32 + 1)
    }
}

macro_rules! made {
    ($($kind:ident in $table:ident),*) => {$(
        impl Made for rust::$kind {
            fn handle(self, builder: &mut Builder) -> u32 {
                builder.$table.add(self)
            }
        }
    )*};
}
made!(Value in values, Function in functions, Block in blocks, Variable in variables);

fn step<T: Made>(builder: Option<&mut Builder>, step: impl FnOnce(&mut Builder) -> Result<T>) -> u32 {
    let Some(builder) = builder.filter(|builder| builder.error.is_none()) else { return 0 };
    match caught(|| step(builder)) {
        Ok(made) => made.handle(builder),
        Err(why) => {
            builder.error = Some(builder.b.error().map_or(why.to_string(), |earlier| earlier.to_string()));
            0
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_builder_new(target: Option<&Target>) -> Option<Box<Builder>> {
    let builder = |b| Builder {
        b,
        types: Table(Vec::new()),
        values: Table(Vec::new()),
        functions: Table(Vec::new()),
        blocks: Table(Vec::new()),
        variables: Table(Vec::new()),
        error: None,
    };
    attempt(|| Ok(Box::new(builder(rust::Builder::new(&given(target)?.0)))))
}

/// Frees the builder, and gives its module, verified. It fails if any step did.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_builder_finish(builder: Option<Box<Builder>>) -> Option<Box<Module>> {
    attempt(|| match *given(builder)? {
        Builder { error: Some(error), .. } => Err(error.into()),
        Builder { b, .. } => Ok(Box::new(Module(b.finish()?))),
    })
}

/// For a builder that is not to be finished.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_builder_free(builder: Option<Box<Builder>>) {
    drop(builder);
}
