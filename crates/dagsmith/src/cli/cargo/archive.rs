//! Libraries whose members are bitcode.

use std::path::Path;

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use base::{Diagnostic, Result, Source};
use object::read::archive::ArchiveFile;
use object::read::{ReadCache, ReadRef};

use super::units::{self, Settings};

/// Reads no more than it must, since the standard library is large, and is linked again and again.
pub(super) fn has_bitcode(path: &Path) -> bool {
    let Ok(file) = std::fs::File::open(path).map(ReadCache::new) else { return false };
    let is_bitcode = |(start, _)| (&file).read_bytes_at(start, 4).is_ok_and(llvm::is_bitcode);
    ArchiveFile::parse(&file).is_ok_and(|archive| archive.members().flatten().map(|it| it.file_range()).any(is_bitcode))
}

/// The library with machine code in their place, or nothing if it has no such member.
pub(super) fn compile(library: &Source, settings: &Settings) -> Result<Option<Vec<u8>>> {
    let damaged = |why: &dyn std::fmt::Display| Diagnostic::error(format!("cannot read {}: {why}", library.name));
    let listed = ArchiveFile::parse(&*library.bytes).and_then(|archive| {
        let members = archive
            .members()
            .map(|it| it.and_then(|it| Ok((String::from_utf8_lossy(it.name()), it.data(&*library.bytes)?))));
        members.collect::<std::result::Result<Vec<_>, _>>()
    });
    let members = listed.map_err(|why| damaged(&why))?;
    let units = members.iter().filter(|(_, bytes)| llvm::is_bitcode(bytes));
    let units: Vec<_> = units.map(|(name, bytes)| Source::new(format!("{}({name})", library.name), *bytes)).collect();
    if units.is_empty() {
        return Ok(None);
    }
    let objects = units::compile(&units, settings)?;
    let mut objects = objects.iter();
    let mut member = |name: &str, bytes| {
        let compiled = llvm::is_bitcode(bytes).then(|| objects.next()).flatten();
        NewArchiveMember::new(compiled.map_or(bytes, Vec::as_slice), &DEFAULT_OBJECT_READER, name.into())
    };
    let members: Vec<_> = members.iter().map(|(name, bytes)| member(name, bytes)).collect();
    let mut written = std::io::Cursor::new(Vec::new());
    write_archive_to_stream(&mut written, &members, ArchiveKind::Gnu, false, None).map_err(|why| damaged(&why))?;
    Ok(Some(written.into_inner()))
}
