//! A table that stays packed until it is first used, so that a command pays only for those that it needs.

use std::borrow::Cow;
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

impl<T> Lazy<T> {
    pub(crate) fn packed(packed: Cow<'static, [u8]>) -> Self {
        Self { packed, table: OnceLock::new() }
    }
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
        Ok(Self::packed(<&[u8]>::deserialize(deserializer)?.to_vec().into()))
    }
}
