//! Builds the IR of a masked kernel, compiles it into this process and calls it. The kernel calls back.
//!
//! It looks up eight indices in a table. Those that are out of range are masked off, and so are never loaded.

#![allow(unsafe_code)]

use dagsmith::{Module, Options, Target};

const LANES: usize = 8;

type Lookup = unsafe extern "C" fn(table: *const i32, len: u32, indices: *const [u32; LANES], out: *mut [i32; LANES]);

extern "C" fn report(active: u32) {
    println!("active lanes: {active:0LANES$b}");
}

fn kernel() -> String {
    let [ints, mask, pointers] = ["i32", "i1", "ptr"].map(|element| format!("<{LANES} x {element}>"));
    format!(
        "declare void @report(i32)

        define void @lookup(ptr %table, i32 %len, ptr %indices, ptr %out) {{
          %index = load {ints}, ptr %indices, align 4
          %first = insertelement {ints} poison, i32 %len, i32 0
          %limit = shufflevector {ints} %first, {ints} poison, {ints} zeroinitializer
          %in_range = icmp ult {ints} %index, %limit
          %safe = applymask {ints} %index, {mask} %in_range
          %addresses = getelementptr i32, ptr %table, {ints} %safe
          %found = load {ints}, {pointers} %addresses, align 4
          store {ints} %found, ptr %out, align 4
          %bits = bitcast {mask} %in_range to i{LANES}
          %active = zext i{LANES} %bits to i32
          call void @report(i32 %active)
          ret void
        }}"
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (module, options) = (Module::new("lookup.ll", kernel()), Options::default().cpu("native"));
    let program = Target::host()?.load(&[module], &options, &[("report", report as *const ())])?;
    let address = program.address("lookup").ok_or("the module defines it")?;

    let (squares, indices, mut found) = ([0, 1, 4, 9, 16], [4, 1_000_000, 2, 3, 5, 0, 1, 77], [-1; LANES]);
    // SAFETY: `Lookup` is the kernel's signature, it reads only within `squares`, and `program` is still alive.
    unsafe {
        std::mem::transmute::<*const (), Lookup>(address)(squares.as_ptr(), squares.len() as u32, &indices, &mut found)
    };
    println!("{found:?}");
    assert_eq!(found, [16, -1, 4, 9, -1, 0, 1, -1]);
    Ok(())
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn runs() {
    main().unwrap();
}
