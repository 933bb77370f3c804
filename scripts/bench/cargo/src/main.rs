//! Writes records as JSON, and then compresses, parses, searches and hashes them.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Serialize, Deserialize, PartialEq)]
struct Parcel {
    address: String,
    grams: u32,
    stops: Vec<u16>,
}

fn main() {
    let parcel = |n: u32| Parcel {
        address: format!("{} Road {}", n * 7919 % 1000, n % 37),
        grams: n * 104_729 % 30_000,
        stops: (0..n % 9).map(|stop| (n * stop % 500) as u16).collect(),
    };
    let parcels: Vec<_> = (0..20_000).map(parcel).collect();
    let text = serde_json::to_string(&parcels).unwrap();
    let packed = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 6);
    let unpacked = miniz_oxide::inflate::decompress_to_vec(&packed).unwrap();
    assert!(serde_json::from_slice::<Vec<Parcel>>(&unpacked).unwrap() == parcels);
    let matches = regex_lite::Regex::new(r"\d+5 Road [12]\d").unwrap().find_iter(&text).count();
    println!("{matches} {:x}", Sha256::digest(&text));
}
