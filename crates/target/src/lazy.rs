//! A table that stays packed until it is first used, so that a command pays only for those that it needs.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone)]
pub struct Lazy<T> {
    packed: Cow<'static, [u8]>,
    table: OnceLock<T>,
}

thread_local! {
    /// The bytes that are being unpacked, if they stay. Serde has no way to tell a field so.
    static LASTING: Cell<&'static [u8]> = const { Cell::new(&[]) };
}

/// Runs `unpack`, whose lazy tables borrow from `bytes` what they would otherwise copy.
pub(crate) fn borrowing<T>(bytes: &'static [u8], unpack: impl FnOnce(&[u8]) -> T) -> T {
    LASTING.set(bytes);
    unpack(bytes)
}

fn kept(bytes: &[u8]) -> Cow<'static, [u8]> {
    let lasting = LASTING.get();
    let start = bytes.first().and_then(|first| lasting.element_offset(first));
    start.and_then(|start| lasting.get(start..start + bytes.len())).map_or_else(|| bytes.to_vec().into(), Cow::Borrowed)
}

impl<T: Default> Default for Lazy<T> {
    fn default() -> Self {
        Self { packed: Cow::default(), table: T::default().into() }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.table.get_or_init(|| postcard::from_bytes(&self.packed).expect("this build packed the table"))
    }
}

impl<T: DeserializeOwned> DerefMut for Lazy<T> {
    fn deref_mut(&mut self) -> &mut T {
        let _: &T = self;
        self.table.get_mut().expect("the table has just been unpacked")
    }
}

impl<T: DeserializeOwned + fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: DeserializeOwned + Serialize> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_allocvec::<T>(self).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { packed: kept(<&[u8]>::deserialize(deserializer)?), table: OnceLock::new() })
    }
}
