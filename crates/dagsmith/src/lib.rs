//! A retargetable compiler back end for LLVM IR, whose targets are TableGen files.
