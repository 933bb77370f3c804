//! A small SPMD language: a program says what one pixel is, and runs for a row of them at once on the vector unit.
//!
//! Usage: `cargo run --release --example spmd -- [PROGRAM [PICTURE.ppm]]`

#![allow(unsafe_code)]

mod compile;
mod tokens;

use std::error::Error;

use dagsmith::{Jit, Options, Target};

use compile::LANES;

const SAMPLE: &str = include_str!("mandelbrot.spmd");
const WIDTH: usize = 768;
const HEIGHT: usize = 512;

/// Fills a row, each pixel as `0x00BBGGRR`.
type Render = unsafe extern "C" fn(pixels: *mut u32, width: i32, y: f32);

fn render(source: &str, options: &Options, width: usize, height: usize) -> Result<Vec<u32>, Box<dyn Error>> {
    let target = Target::host()?;
    let mut jit = Jit::new(&target, options)?;
    jit.add(&compile::module(source, &target)?)?;
    // SAFETY: the compiler gives `render` this signature.
    let render = unsafe { std::mem::transmute::<*const (), Render>(jit.address("render").ok_or("no `render`")?) };
    let mut pixels = vec![0; width * height];
    for (y, row) in pixels.chunks_mut(width).enumerate() {
        // SAFETY: it writes `width` pixels, and `jit` is still alive.
        unsafe { render(row.as_mut_ptr(), width as i32, (y as f32 + 0.5) / height as f32) };
    }
    Ok(pixels)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().map_or(Ok(SAMPLE.into()), std::fs::read_to_string)?;
    let path = arguments.next().unwrap_or("picture.ppm".into());
    let pixels = render(&source, &Options::default().optimize(true), WIDTH, HEIGHT)?;
    let colours = pixels.iter().flat_map(|pixel| pixel.to_le_bytes().into_iter().take(3));
    std::fs::write(&path, format!("P6 {WIDTH} {HEIGHT} 255\n").bytes().chain(colours).collect::<Vec<_>>())?;
    println!("wrote {path}, {LANES} pixels at a time");
    Ok(())
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn each_pixel_is_what_scalar_code_gives() {
    let source =
        "fn steps(n) { let count = 0; while n > 1 { if floor(n / 2) * 2 == n { n = n / 2; } else { n = 3 * n + 1; }
                                count = count + 1; } count }
                  fn pixel(x, y) { let n = floor(x * 37) + 1; if n < 30 { red = steps(n) / 255; } blue = y; }";
    let steps =
        |n: u32| std::iter::successors(Some(n), |&n| (n > 1).then_some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 }));
    let expected: Vec<_> =
        (1..=37).map(|n| (128 << 16) + if n < 30 { steps(n).count() as u32 - 1 } else { 0 }).collect();
    for (cpu, optimizes) in [("x86-64", false), ("native", false), ("native", true)] {
        assert_eq!(render(source, &Options::default().cpu(cpu).optimize(optimizes), 37, 1).unwrap(), expected);
    }
    let colours: std::collections::HashSet<_> =
        render(SAMPLE, &Options::default(), 60, 40).unwrap().into_iter().collect();
    assert!(colours.len() > 50);
    assert_eq!(
        render("fn pixel(x, y) {\n red = z; }", &Options::default(), 1, 1).unwrap_err().to_string(),
        "line 2: `z` is unknown"
    );
}
