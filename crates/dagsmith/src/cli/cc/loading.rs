//! Loads a built-in target while clang runs, which hides a tenth of the time that a small file takes.

use std::cell::LazyCell;
use std::thread;

use base::Result;
use target::Target;

use crate::cli::options::TargetOptions;
use crate::targets::BuiltIn;

/// Whoever first uses it may have to wait.
pub(super) type Coming = LazyCell<Target, Box<dyn FnOnce() -> Target>>;

/// The target, and its [outline](Target::outline) if it is not there yet.
pub(super) fn start(machine: &TargetOptions) -> Result<(Coming, Option<Target>)> {
    let name = machine.target.as_deref().map_or(Some(std::env::consts::ARCH), |name| name.to_str());
    let built_in = name.and_then(|name| BuiltIn::named(name).ok());
    if let Some((built_in, outline)) = built_in.and_then(|it| Some((it, it.hosted_outline()?)))
        && let Ok(loader) = thread::Builder::new().spawn(|| built_in.load())
    {
        let wait = move || loader.join().ok().and_then(Result::ok).expect("this build has stored the target");
        return Ok((LazyCell::new(Box::new(wait)), Some(outline)));
    }
    let target = machine.load(None)?;
    Ok((LazyCell::new(Box::new(|| target)), None))
}
