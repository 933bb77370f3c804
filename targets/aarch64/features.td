// The extensions of the instruction set, and the CPUs that have them.

// Defines `FeatureNAME`, and `HasNAME` and `NoNAME` to ask about it.
multiclass Extension<string name, string description, list<SubtargetFeature> implies = []> {
  def "Feature"#NAME : SubtargetFeature<name, description, implies>;
  def "Has"#NAME : Predicate<[!cast<SubtargetFeature>("Feature"#NAME)]>;
  def "No"#NAME : Predicate<[], [!cast<SubtargetFeature>("Feature"#NAME)]>;
}

// Every CPU has the first two, but a kernel or firmware may not let code touch their registers.
defm FP          : Extension<"fp-armv8", "Floating point">;
defm NEON        : Extension<"neon", "Vectors of 64 and 128 bits", [FeatureFP]>;
defm CRC         : Extension<"crc", "CRC-32 and CRC-32C">;
defm LSE         : Extension<"lse", "Atomic operations in one instruction">;
defm RCPC        : Extension<"rcpc", "Loads that acquire, and may pass earlier stores">;
defm PAuth       : Extension<"pauth", "Pointer authentication">;
defm JS          : Extension<"jsconv", "JavaScript's conversion to an integer", [FeatureFP]>;
defm FRInt3264   : Extension<"fptoint", "Rounding to the range of an integer", [FeatureFP]>;
defm FullFP16    : Extension<"fullfp16", "Arithmetic in half precision", [FeatureFP]>;
defm FP16FML     : Extension<"fp16fml", "Widening products of halves", [FeatureFullFP16, FeatureNEON]>;
defm BF16        : Extension<"bf16", "Conversions and dot products of bfloats", [FeatureNEON]>;
defm RDM         : Extension<"rdm", "Rounding, doubling multiply-add", [FeatureNEON]>;
defm DotProd     : Extension<"dotprod", "Dot products of bytes", [FeatureNEON]>;
defm MatMulInt8  : Extension<"i8mm", "Products of matrices of bytes", [FeatureNEON]>;
defm ComplxNum   : Extension<"complxnum", "Complex arithmetic", [FeatureNEON]>;
defm AES         : Extension<"aes", "AES rounds and carry-less multiplication", [FeatureNEON]>;
defm SHA2        : Extension<"sha2", "SHA-1 and SHA-256 rounds", [FeatureNEON]>;
defm SHA3        : Extension<"sha3", "SHA-512 and SHA-3 rounds", [FeatureSHA2]>;
defm SM4         : Extension<"sm4", "SM3 and SM4 rounds", [FeatureNEON]>;
defm SVE         : Extension<"sve", "Scalable vectors", [FeatureFullFP16, FeatureNEON]>;
defm SVE2        : Extension<"sve2", "More instructions for scalable vectors", [FeatureSVE]>;
defm StrictAlign : Extension<"strict-align", "Misaligned accesses fault">;

defvar V80 = [FeatureNEON];
defvar V81 = V80 # [FeatureCRC, FeatureLSE, FeatureRDM];
defvar V83 = V81 # [FeatureRCPC, FeaturePAuth, FeatureJS, FeatureComplxNum];
defvar V84 = V83 # [FeatureDotProd];
defvar V85 = V84 # [FeatureFRInt3264];
defvar V86 = V85 # [FeatureBF16, FeatureMatMulInt8];
defvar V90 = V85 # [FeatureSVE2];
defvar V91 = V86 # [FeatureSVE2];
defvar Crypto = [FeatureAES, FeatureSHA2];
defvar AllCrypto = [FeatureAES, FeatureSHA3, FeatureSM4];

// `others` can be named too, but are not listed.
multiclass Processors<list<string> names, list<SubtargetFeature> features, list<string> others = []> {
  foreach name = names in
    def : Processor<name, features>;
  def : UnlistedProcessors<others, features>;
}

defm : Processors<["armv8-a", "generic"], V80>;
defm : Processors<["armv8.1-a", "armv8.2-a"], V81>;
defm : Processors<["armv8.3-a"], V83>;
defm : Processors<["armv8.4-a"], V84>;
defm : Processors<["armv8.5-a"], V85>;
defm : Processors<["armv8.6-a"], V86, ["armv8.7-a", "armv8.8-a", "armv8.9-a"]>;
defm : Processors<["armv9-a"], V90>;
defm : Processors<["armv9.1-a", "armv9.2-a"], V91, !foreach(minor, !range(3, 8), "armv9."#minor#"-a")>;

defm : Processors<["cortex-a53", "cortex-a57", "cortex-a72"], Crypto # [FeatureCRC],
                  ["cortex-a34", "cortex-a35", "cortex-a73", "exynos-m3", "kryo", "falkor", "apple-a10", "thunderx",
                   "thunderxt81", "thunderxt83", "thunderxt88"]>;
defm : Processors<["cortex-a55", "cortex-a76", "cortex-a78", "cortex-x1", "neoverse-n1"],
                  V81 # Crypto # [FeatureRCPC, FeatureDotProd, FeatureFullFP16],
                  ["cortex-a65", "cortex-a65ae", "cortex-a75", "cortex-a76ae", "cortex-a77", "cortex-a78ae", "cortex-a78c",
                   "cortex-x1c", "neoverse-e1"]>;
defm : Processors<["cortex-a510", "cortex-a710", "cortex-x2", "neoverse-n2", "neoverse-v2", "neoverse-v3"],
                  V91 # [FeatureFP16FML],
                  ["cortex-a320", "cortex-a520", "cortex-a520ae", "cortex-a715", "cortex-a720", "cortex-a720ae", "cortex-a725",
                   "cortex-x3", "cortex-x4", "cortex-x925", "c1-nano", "c1-pro", "c1-premium", "c1-ultra", "cobalt-100",
                   "neoverse-n3", "neoverse-v3ae"]>;
defm : Processors<["neoverse-v1"], V84 # AllCrypto # [FeatureFP16FML, FeatureBF16, FeatureMatMulInt8, FeatureSVE],
                  ["neoverse-512tvb"]>;
defm : Processors<["grace"], V91 # AllCrypto # [FeatureFP16FML], ["gb10", "olympus", "ampere1c", "fujitsu-monaka"]>;
defm : Processors<["a64fx"], V81 # Crypto # [FeatureComplxNum, FeatureSVE]>;
defm : Processors<["apple-m1"], V85 # [FeatureAES, FeatureSHA3, FeatureFP16FML], ["apple-a14"]>;
defm : Processors<["apple-m2", "ampere1"], V86 # [FeatureAES, FeatureSHA3, FeatureFP16FML],
                  ["apple-m3", "apple-m4", "apple-m5", "apple-a15", "apple-a16", "apple-a17", "apple-a18", "apple-a19",
                   "apple-s9", "apple-s10", "ampere1a", "ampere1b"]>;
def : UnlistedProcessors<["oryon-1"], V86 # AllCrypto>;
def : UnlistedProcessors<["cortex-r82", "cortex-r82ae"], V84 # [FeatureFP16FML]>;
def : UnlistedProcessors<["apple-a7", "apple-a8", "apple-a9", "cyclone"], Crypto>;
def : UnlistedProcessors<["apple-a11", "carmel", "exynos-m4", "exynos-m5", "saphira", "thunderx2t99", "tsv110"], V81 # Crypto>;
def : UnlistedProcessors<["apple-a12", "apple-a13", "apple-s4", "apple-s5", "apple-s6", "apple-s7", "apple-s8",
                          "thunderx3t110"], V83 # Crypto>;

//===--- The other features that front ends name ---===//

def : UnusedFeatures<["v8.1a", "v8.2a"], V81>;
def : UnusedFeatures<["v8.3a"], V83>;
def : UnusedFeatures<["v8.4a", "v8r"], V84>;
def : UnusedFeatures<["v8.5a", "v9a"], V85>;
def : UnusedFeatures<["v8.6a", "v8.7a", "v8.8a", "v8.9a", "v9.*"], V86>;
def : UnusedFeatures<["crypto"], Crypto>;
def : UnusedFeatures<["lse128"], [FeatureLSE]>;
def : UnusedFeatures<["rcpc-immo", "rcpc3"], [FeatureRCPC]>;
def : UnusedFeatures<["f32mm", "f64mm"], [FeatureSVE]>;
def : UnusedFeatures<["sve2-*", "sve2p*"], [FeatureSVE2]>;

// Conventions and protections. One that is defined as a feature elsewhere is supported.
def : UnsupportedFeatures<["call-saved-*", "execute-only", "harden-sls-*", "reserve-*", "tagged-globals", "tpidr*",
                           "fix-cortex-a53-835769"]>;

// Extensions. Atomic operations are always inline, so `outline-atomics` is among them.
def : UnusedFeatures<[
  "v8a", "CONTEXTIDREL2", "altnzcv", "am", "amvs", "brbe", "bti", "btie", "ccdp", "ccidx", "ccpp", "chk", "clrbhb", "cmh",
  "cmpbr", "cpa", "cssc", "d128", "dit", "ecv", "el2vmsa", "el3", "ete", "f16*", "f8*", "faminmax", "fgt", "flagm", "fmv",
  "fp8*", "fpac", "fprcvt", "gcie", "gcs", "hbc", "hcx", "ite", "lor", "ls64", "lscp", "lse2", "lsfe", "lsui", "lut", "mec",
  "mops*", "mpam*", "mte*", "nmi", "nv", "occmo", "outline-atomics", "pan*", "pauth-lr", "pcdphint", "perfmon", "poe2", "pops",
  "predres", "prfm-slc-target", "rand", "ras*", "rme", "sb", "sel2", "sme*", "spe*", "ssbs", "ssve-*", "sve-*", "tev", "the",
  "tlb*", "tme", "tracev8.4", "trbe", "uaops", "vh", "wfxt", "xs"]>;

// Tunings.
def : UnusedFeatures<[
  "addr-lsl-*", "aggressive-*", "alternate-sextload-cvt-f32-pattern", "alu-lsl-fast", "arith-*", "ascend-store-address",
  "avoid-ldapur", "balance-fp-ops", "cmp-bcc-fusion", "disable-*", "enable-select-opt", "exynos*", "force-32bit-jump-tables",
  "fuse-*", "ldp-aligned-only", "lsl-fast", "max-interleave-factor-4", "no-*", "predictable-select-expensive", "slow-*",
  "store-pair-suppress", "stp-aligned-only", "use-*", "zcm*", "zcz*", "a3*", "a5*", "a6*", "a7*", "ampere*", "apple-*", "c1-*",
  "carmel", "cortex-*", "falkor", "fujitsu-monaka", "kryo", "neoverse*", "olympus", "oryon-1", "saphira", "thunderx*", "tsv110"]>;
