//! The last steps from the back end's output to files, which `cc` and `llc` share.

use std::path::{Path, PathBuf};

use base::{Diagnostic, Result};
use mc::{Object, Output};
use target::Target;

use super::files;

#[derive(Default)]
pub(super) struct Finishing {
    pub has_plain_relocations: bool,
    pub compresses: bool,
    pub split_debug_output: Option<PathBuf>,
    pub stack_usage_file: Option<PathBuf>,
}

impl Finishing {
    /// Writes the files that go beside `product`, and leaves in `output` what belongs into that itself.
    pub fn apply(&self, output: &mut Output, stack_usage: &str, product: &Path, target: &Target) -> Result<()> {
        let side_files = || self.split_debug_output.iter().chain(&self.stack_usage_file).map(PathBuf::as_path);
        side_files().chain([product]).try_for_each(files::protect_inputs)?;
        if side_files().any(|path| files::collide(path, product)) {
            return Err(Diagnostic::error(format!("{} is also the name of a side file", product.display())));
        }
        if let Output::Object(object) = output {
            self.edit(object, target)?;
        }
        self.stack_usage_file.iter().try_for_each(|path| files::write(path, stack_usage.as_bytes()))
    }

    fn edit(&self, object: &mut Object, target: &Target) -> Result<()> {
        if self.has_plain_relocations {
            object.use_plain_relocations(target);
        }
        if self.compresses {
            object.compress_debug(target);
        }
        self.split_debug_output
            .iter()
            .try_for_each(|path| files::write(path, &object.take_split_debug().to_elf(target)?))
    }
}
