//! What crosses to C and back: errors, strings and bytes.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
}

/// Why the last call of this thread failed. The text lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_error() -> *const c_char {
    ERROR.try_with(|error| error.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// What `step` gives, with a panic as its error.
pub fn caught<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err("internal error in dagsmith; please report it".into()))
}

/// Nothing if `step` fails, and then the thread's error says why.
pub fn attempt<T>(step: impl FnOnce() -> Result<T>) -> Option<T> {
    caught(step).map_err(|why| ERROR.try_with(|error| error.replace(c_string(&why.to_string())))).ok()
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

pub fn given<T>(object: Option<T>) -> Result<T> {
    Ok(object.ok_or("an argument is a null pointer")?)
}

pub unsafe fn text<'c>(pointer: *const c_char) -> Result<&'c str> {
    given((!pointer.is_null()).then_some(()))?;
    // SAFETY: the caller gives a string that ends in a zero.
    Ok(unsafe { CStr::from_ptr(pointer) }.to_str()?)
}

pub unsafe fn items<'c, T>(pointer: *const T, count: usize) -> Result<&'c [T]> {
    // SAFETY: the caller gives as many items.
    given(if count == 0 {
        Some(&[])
    } else {
        (!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) })
    })
}

/// An object file or a text.
pub struct Bytes(Vec<u8>);

impl Bytes {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Box<Self> {
        let mut bytes = bytes.into();
        bytes.push(0);
        Box::new(Self(bytes))
    }
}

/// A zero follows the bytes, so a text is a string.
#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_bytes_data(bytes: Option<&Bytes>) -> *const c_char {
    bytes.map_or(std::ptr::null(), |bytes| bytes.0.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_bytes_size(bytes: Option<&Bytes>) -> usize {
    bytes.map_or(0, |bytes| bytes.0.len() - 1)
}

#[unsafe(no_mangle)]
pub extern "C" fn dagsmith_bytes_free(bytes: Option<Box<Bytes>>) {
    drop(bytes);
}
