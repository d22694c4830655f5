//! `minijinja-driver SECONDS TEMPLATE DATA` times MiniJinja by the method of `cantrip bench`, and
//! prints the same fields.
//!
//! MiniJinja is used in its fastest way. The data is converted to its values once, the template is
//! fetched once, and the faster of its two ways to render is the one that counts.

#[cfg(feature = "release2")]
use {contrib2 as contrib, minijinja2 as minijinja};
#[cfg(feature = "release3")]
use {contrib3 as contrib, minijinja3 as minijinja};

use minijinja::{Environment, Value};
use std::{env, error::Error, fs, hint::black_box, time::Instant};

const BATCHES: usize = 21;

/// The time for one call, in the median batch.
fn nanoseconds(seconds: f64, mut call: impl FnMut()) -> f64 {
    let mut batch = |calls: u64| {
        let start = Instant::now();
        for _ in 0..calls {
            call();
        }
        start.elapsed().as_secs_f64()
    };
    let mut calls = 1;
    while batch(calls) < seconds / BATCHES as f64 / 2.0 {
        calls *= 2;
    }
    let mut times: Vec<f64> = (0..BATCHES).map(|_| batch(calls)).collect();
    times.sort_by(f64::total_cmp);
    times[BATCHES / 2] / calls as f64 * 1e9
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut sum = u32::MAX;
    for &byte in bytes {
        sum ^= u32::from(byte);
        for _ in 0..8 {
            sum = (sum >> 1) ^ ((sum & 1) * 0xedb8_8320);
        }
    }
    !sum
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = env::args().skip(1).collect();
    let [seconds, template_path, data_path] = &words[..] else {
        return Err("usage: minijinja-driver SECONDS TEMPLATE DATA".into());
    };
    let seconds: f64 = seconds.parse()?;
    let source = fs::read_to_string(template_path)?;
    let data: Value = serde_json::from_slice(&fs::read(data_path)?)?;

    let mut environment = Environment::new();
    environment.set_unknown_method_callback(contrib::pycompat::unknown_method_callback);
    let template = environment.template_from_str(&source)?;
    let text = template.render(data.clone())?;

    let compile = nanoseconds(seconds, || {
        black_box(environment.template_from_str(black_box(&source)).unwrap());
    });
    let to_string = nanoseconds(seconds, || {
        black_box(template.render(data.clone()).unwrap());
    });
    let mut buffer = Vec::new();
    let to_buffer = nanoseconds(seconds, || {
        buffer.clear();
        template.render_captured_to(data.clone(), &mut buffer).unwrap();
        black_box(&buffer);
    });
    let figures = serde_json::json!({
        "compile_ns": compile,
        "render_ns": to_string.min(to_buffer),
        "bytes": text.len(),
        "crc32": crc32(text.as_bytes()),
    });
    println!("{figures}");
    Ok(())
}
