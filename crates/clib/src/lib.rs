//! The source of picolibc, as it is in its crate: `HEADERS`, `SOURCES` and `NOTICES`.
//!
//! Internal to dagsmith: nothing here is stable.

#![forbid(unsafe_code)]

include!(concat!(env!("OUT_DIR"), "/packs.rs"));

/// Files of text, compressed together. Each is its path and its contents, both ended by a zero.
pub struct Pack {
    /// It changes whenever a file does.
    pub hash: u64,
    bytes: &'static [u8],
}

impl Pack {
    /// The paths, with `/` between their parts, and the contents.
    pub fn unpack(&self) -> Vec<(String, Vec<u8>)> {
        let bytes = miniz_oxide::inflate::decompress_to_vec(self.bytes).expect("the build script has packed it");
        let mut fields = bytes.split(|&byte| byte == 0);
        std::iter::from_fn(|| Some((String::from_utf8_lossy(fields.next()?).into(), fields.next()?.into()))).collect()
    }
}
