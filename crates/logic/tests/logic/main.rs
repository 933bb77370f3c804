mod normal;
mod proofs;
