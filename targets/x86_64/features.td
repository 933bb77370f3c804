// The extensions of the instruction set, and the CPUs that have them.

// Defines `FeatureNAME`, and `HasNAME` and `NoNAME` to ask about it.
multiclass Extension<string name, string description, list<SubtargetFeature> implies = []> {
  def "Feature"#NAME : SubtargetFeature<name, description, implies>;
  def "Has"#NAME : Predicate<[!cast<SubtargetFeature>("Feature"#NAME)]>;
  def "No"#NAME : Predicate<[], [!cast<SubtargetFeature>("Feature"#NAME)]>;
}

// Every CPU has the x87, SSE and SSE2, but a kernel or firmware may not let code touch their registers.
def FeatureX87 : BaselineFeature<"x87", "The floating-point stack">;
def HasX87 : Predicate<[FeatureX87]>;
defm SSE1     : Extension<"sse", "Single precision in vector registers">;
defm SSE2     : Extension<"sse2", "128-bit vectors", [FeatureSSE1]>;
defm SoftFloat : Extension<"soft-float", "Floating point in integer registers, computed by the runtime">;
def : FeaturesByAttribute<"use-soft-float", [FeatureSoftFloat]> { let Values = ["true"]; }

defm SSE3     : Extension<"sse3", "Horizontal floating-point arithmetic", [FeatureSSE2]>;
defm SSSE3    : Extension<"ssse3", "Byte shuffles", [FeatureSSE3]>;
defm SSE41    : Extension<"sse4.1", "Blends, rounding, lane moves and extensions", [FeatureSSSE3]>;
defm SSE42    : Extension<"sse4.2", "String and 64-bit comparisons", [FeatureSSE41]>;
defm AVX      : Extension<"avx", "Three-operand forms and 256-bit floating-point vectors", [FeatureSSE42]>;
defm AVX2     : Extension<"avx2", "256-bit integer vectors and gathers", [FeatureAVX]>;
defm FMA      : Extension<"fma", "Fused multiply-add", [FeatureAVX]>;
defm F16C     : Extension<"f16c", "Conversions of half-precision numbers", [FeatureAVX]>;
defm AVX512   : Extension<"avx512f", "512-bit vectors and mask registers", [FeatureAVX2, FeatureFMA, FeatureF16C]>;
defm BWI      : Extension<"avx512bw", "AVX-512 for bytes and words", [FeatureAVX512]>;
defm CDI      : Extension<"avx512cd", "AVX-512 conflict detection", [FeatureAVX512]>;
defm DQI      : Extension<"avx512dq", "More AVX-512 for doublewords and quadwords", [FeatureAVX512]>;
defm VLX      : Extension<"avx512vl", "AVX-512 on 128 and 256 bits", [FeatureAVX512]>;
defm IFMA     : Extension<"avx512ifma", "AVX-512 products of 52 bits", [FeatureAVX512]>;
defm VBMI     : Extension<"avx512vbmi", "AVX-512 permutations of bytes", [FeatureBWI]>;
defm VBMI2    : Extension<"avx512vbmi2", "AVX-512 double shifts, and packing of bytes and words", [FeatureBWI]>;
defm VNNI     : Extension<"avx512vnni", "AVX-512 dot products of bytes and words", [FeatureAVX512]>;
defm BITALG   : Extension<"avx512bitalg", "AVX-512 counting of bits in bytes and words", [FeatureBWI]>;
defm VPOPCNTDQ : Extension<"avx512vpopcntdq", "AVX-512 counting of bits in wider lanes", [FeatureAVX512]>;
defm BF16     : Extension<"avx512bf16", "AVX-512 conversions and dot products of bfloats", [FeatureBWI]>;
defm AVXVNNI  : Extension<"avxvnni", "Dot products of bytes and words", [FeatureAVX2]>;
defm AVXIFMA  : Extension<"avxifma", "Products of 52 bits", [FeatureAVX2]>;
defm POPCNT   : Extension<"popcnt", "Counting of set bits">;
defm LZCNT    : Extension<"lzcnt", "Counting of leading zeros">;
defm BMI      : Extension<"bmi", "Bit manipulation">;
defm BMI2     : Extension<"bmi2", "Shifts without flags, bit deposit and extraction">;
defm MOVBE    : Extension<"movbe", "Big-endian loads and stores">;
defm CX16     : Extension<"cx16", "16-byte compare and exchange">;
defm CRC32    : Extension<"crc32", "CRC-32C">;
defm ADX      : Extension<"adx", "Two chains of carries">;
defm AES      : Extension<"aes", "AES rounds", [FeatureSSE2]>;
defm PCLMUL   : Extension<"pclmul", "Carry-less multiplication", [FeatureSSE2]>;
defm VAES     : Extension<"vaes", "AES rounds on wide vectors", [FeatureAVX2, FeatureAES]>;
defm VPCLMULQDQ : Extension<"vpclmulqdq", "Carry-less multiplication on wide vectors", [FeatureAVX, FeaturePCLMUL]>;
defm GFNI     : Extension<"gfni", "Arithmetic in the field of 256 elements", [FeatureSSE2]>;
defm SHA      : Extension<"sha", "SHA-1 and SHA-256 rounds", [FeatureSSE2]>;
defm RDRAND   : Extension<"rdrnd", "Random numbers">;
defm RDSEED   : Extension<"rdseed", "Random seeds">;
defm PRFCHW   : Extension<"prfchw", "Prefetch for writing">;
defm FastGather : Extension<"fast-gather", "A gather is quicker than a load for each lane">;
defm SlowMasks : Extension<"slow-mask-registers", "A mask is ready sooner in a vector than in a mask register">;
defm GatherAvoided  : Extension<"prefer-no-gather", "Gathers are not used">;
defm SlowMaskedStores : Extension<"slow-masked-stores", "A masked store of AVX takes as long as a store for each lane">;
defm ScatterAvoided : Extension<"prefer-no-scatter", "Scatters are not used">;
def FeatureZeroUpper : BaselineFeature<"vzeroupper", "The upper halves of vector registers are cleared before calls">;

// A function that is tuned for 256 bits, and says that it needs no more, passes wider vectors in halves.
defm Prefer256 : Extension<"prefer-256-bit", "Vectors of 512 bits slow the clock">;
defm NarrowCalls : Extension<"narrow-vector-calls", "No argument takes a 512-bit register">;
defvar ThrottledCPUs = [
  "x86-64-v4", "skylake-avx512", "skx", "cascadelake", "cooperlake", "cannonlake", "icelake-client", "icelake-server",
  "tigerlake", "rocketlake", "sapphirerapids", "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids"];
let Predicates = [HasVLX] in {
  def : FeaturesByAttribute<"tune-cpu", [], [FeaturePrefer256]>;
  def : FeaturesByAttribute<"tune-cpu", [FeaturePrefer256]> { let Values = ThrottledCPUs; }
  def : FeaturesByAttribute<"prefer-vector-width", [], [FeaturePrefer256]>;
  def : FeaturesByAttribute<"prefer-vector-width", [FeaturePrefer256]> { let AtMost = 511; }
}
def : FeaturesByAttribute<"min-legal-vector-width", [FeatureNarrowCalls]>, Requires<[HasVLX, HasPrefer256]> {
  let AtMost = 256;
}

// Most of AVX-512 is used only where all of these are there.
def HasV4 : Predicate<[FeatureBWI, FeatureCDI, FeatureDQI, FeatureVLX]>;

defvar Level1 = [FeatureSSE2];
defvar Level2 = Level1 # [FeatureSSE42, FeaturePOPCNT, FeatureCX16, FeatureCRC32];
defvar Level3 = Level2 # [FeatureAVX2, FeatureFMA, FeatureF16C, FeatureBMI, FeatureBMI2, FeatureLZCNT, FeatureMOVBE];
defvar Level4 = Level3 # [FeatureBWI, FeatureCDI, FeatureDQI, FeatureVLX];

defvar Westmere = [FeatureAES, FeaturePCLMUL];
defvar Broadwell = Westmere # [FeatureRDRAND, FeatureRDSEED, FeatureADX, FeaturePRFCHW];
defvar SkylakeServer = Level4 # Broadwell # [FeatureFastGather, FeaturePrefer256];
defvar WideCrypto = [FeatureSHA, FeatureVAES, FeatureVPCLMULQDQ];
defvar CannonLake = [FeatureSHA, FeatureIFMA, FeatureVBMI];
defvar IceLake = CannonLake # WideCrypto # [FeatureGFNI, FeatureVBMI2, FeatureVNNI, FeatureBITALG, FeatureVPOPCNTDQ];
defvar SapphireRapids = SkylakeServer # IceLake # [FeatureBF16, FeatureAVXVNNI];
defvar AlderLake = Level3 # Broadwell # WideCrypto # [FeatureGFNI, FeatureAVXVNNI, FeatureFastGather];
defvar Zen4 = Level4 # Broadwell # IceLake # [FeatureBF16, FeatureSlowMasks];

multiclass Processors<list<string> names, list<SubtargetFeature> features> {
  foreach name = names in
    def : Processor<name, features>;
}

defm : Processors<["x86-64", "generic", "k8", "opteron", "athlon64"], Level1>;
defm : Processors<["x86-64-v2", "nehalem", "corei7"], Level2>;
defm : Processors<["x86-64-v3"], Level3>;
defm : Processors<["x86-64-v4"], Level4 # [FeatureFastGather, FeaturePrefer256]>;
defm : Processors<["core2"], Level1 # [FeatureSSSE3, FeatureCX16]>;
defm : Processors<["penryn"], Level1 # [FeatureSSE41, FeatureCX16]>;
defm : Processors<["westmere", "silvermont", "goldmont", "tremont"], Level2 # Westmere>;
defm : Processors<["sandybridge", "corei7-avx"], Level2 # Westmere # [FeatureAVX]>;
defm : Processors<["ivybridge", "core-avx-i"], Level2 # Westmere # [FeatureF16C, FeatureRDRAND]>;
defm : Processors<["haswell", "core-avx2"], Level3 # Westmere # [FeatureRDRAND]>;
defm : Processors<["broadwell"], Level3 # Broadwell>;
defm : Processors<["skylake"], Level3 # Broadwell # [FeatureFastGather]>;
defm : Processors<["alderlake", "raptorlake", "meteorlake"], AlderLake>;
defm : Processors<["arrowlake", "lunarlake"], AlderLake # [FeatureAVXIFMA]>;
defm : Processors<["skylake-avx512"], SkylakeServer>;
defm : Processors<["cascadelake"], SkylakeServer # [FeatureVNNI]>;
defm : Processors<["cooperlake"], SkylakeServer # [FeatureVNNI, FeatureBF16]>;
defm : Processors<["icelake-client", "icelake-server", "tigerlake", "rocketlake"], SkylakeServer # IceLake>;
defm : Processors<["sapphirerapids", "emeraldrapids", "graniterapids"], SapphireRapids>;
defm : Processors<["znver1", "znver2"], Level3 # Broadwell # [FeatureSHA, FeatureSlowMaskedStores]>;
defm : Processors<["znver3"], Level3 # Broadwell # WideCrypto # [FeatureSlowMaskedStores]>;
defm : Processors<["znver4"], Zen4>;
defm : Processors<["znver5"], Zen4 # [FeatureAVXVNNI]>;

defvar Barcelona = [FeatureSSE3, FeaturePOPCNT, FeatureLZCNT, FeatureCX16, FeaturePRFCHW];
defvar Bulldozer = Barcelona # Westmere # [FeatureAVX, FeatureCRC32];
def : UnlistedProcessors<["athlon-fx"], Level1>;
def : UnlistedProcessors<["athlon64-sse3", "k8-sse3", "opteron-sse3"], [FeatureSSE3]>;
def : UnlistedProcessors<["amdfam10", "barcelona"], Barcelona>;
def : UnlistedProcessors<["btver1"], Barcelona # [FeatureSSSE3]>;
def : UnlistedProcessors<["btver2"], Bulldozer # [FeatureF16C, FeatureBMI, FeatureMOVBE]>;
def : UnlistedProcessors<["bdver1"], Bulldozer>;
def : UnlistedProcessors<["bdver2", "bdver3"], Bulldozer # [FeatureFMA, FeatureF16C, FeatureBMI]>;
def : UnlistedProcessors<["bdver4"], Level3 # Bulldozer # [FeatureRDRAND]>;
def : UnlistedProcessors<["nocona"], [FeatureSSE3, FeatureCX16]>;
def : UnlistedProcessors<["core_2_duo_ssse3"], [FeatureSSSE3, FeatureCX16]>;
def : UnlistedProcessors<["core_2_duo_sse4_1"], [FeatureSSE41, FeatureCX16]>;
def : UnlistedProcessors<["atom", "bonnell"], [FeatureSSSE3, FeatureCX16, FeatureMOVBE]>;
def : UnlistedProcessors<["core_i7_sse4_2"], Level2>;
def : UnlistedProcessors<["core_aes_pclmulqdq"], Level2 # [FeaturePCLMUL]>;
def : UnlistedProcessors<["slm", "atom_sse4_2"], Level2 # [FeatureMOVBE, FeaturePCLMUL, FeatureRDRAND, FeaturePRFCHW]>;
def : UnlistedProcessors<[
  "goldmont-plus", "goldmont_plus", "atom_sse4_2_movbe"
], Level2 # Westmere # [FeatureMOVBE, FeatureSHA, FeatureRDRAND, FeatureRDSEED, FeaturePRFCHW]>;
def : UnlistedProcessors<["core_2nd_gen_avx"], Level2 # [FeatureAVX, FeaturePCLMUL]>;
def : UnlistedProcessors<["core_3rd_gen_avx"], Level2 # [FeatureF16C, FeaturePCLMUL, FeatureRDRAND]>;
def : UnlistedProcessors<["core_4th_gen_avx", "core_4th_gen_avx_tsx"], Level3 # [FeaturePCLMUL, FeatureRDRAND]>;
def : UnlistedProcessors<["core_5th_gen_avx", "core_5th_gen_avx_tsx"], Level3 # Broadwell>;
def : UnlistedProcessors<[
  "arrowlake-s", "arrowlake_s", "clearwaterforest", "gracemont", "grandridge", "pantherlake", "sierraforest",
  "wildcatlake"
], AlderLake # [FeatureAVXIFMA]>;
def : UnlistedProcessors<["knl", "knm", "mic_avx512"], Level3 # Broadwell # [FeatureCDI, FeatureFastGather]>;
def : UnlistedProcessors<["skx", "skylake_avx512"], SkylakeServer>;
def : UnlistedProcessors<["cannonlake"], SkylakeServer # CannonLake>;
def : UnlistedProcessors<["icelake_client", "icelake_server"], SkylakeServer # IceLake>;
def : UnlistedProcessors<["graniterapids-d", "graniterapids_d", "diamondrapids"], SapphireRapids>;
def : UnlistedProcessors<["novalake"], Level4 # AlderLake # IceLake # [FeatureBF16, FeatureAVXIFMA]>;

//===--- The other features that front ends name ---===//

def : InherentFeatures<["64bit", "64bit-mode", "cmov", "cx8", "nopl"]>;

// Other modes of the CPU, and protections. One that is defined as a feature elsewhere is supported.
def : UnsupportedFeatures<[
  "16bit-mode", "32bit-mode", "x32", "tagged-globals", "seses", "lvi-cfi", "lvi-load-hardening", "harden-sls-ijmp",
  "harden-sls-ret", "retpoline", "retpoline-external-thunk", "retpoline-indirect-branches",
  "retpoline-indirect-calls"
]>;

// Extensions.
def : UnusedFeatures<[
  "3dnow", "3dnowa", "amx-*", "ccmp", "cf", "cldemote", "clflushopt", "clwb", "clzero", "cmpccxadd", "egpr",
  "enqcmd", "evex512", "fsgsbase", "fxsr", "hle", "hreset", "inline-asm-use-gpr32", "invpcid", "lwp", "mmx",
  "movdir64b", "movdiri", "movrs", "mpx", "mwaitx", "ndd", "nf", "pcommit", "pconfig", "pku", "ppx", "prefetchi",
  "prefetchwt1", "ptwrite", "push2pop2", "raoint", "rdpid", "rdpru", "rtm", "sahf", "serialize", "sgx", "shstk",
  "sse-unaligned-mem", "tbm", "tsxldtrk", "uintr", "usermsr", "waitpkg", "wbnoinvd", "xsave", "xsavec", "xsaveopt",
  "xsaves", "zu"
]>;
def : UnusedFeatures<["kl", "widekl"], [FeatureSSE2]>;
def : UnusedFeatures<["sse4a"], [FeatureSSE3]>;
def : UnusedFeatures<["fma4", "xop", "sm3"], [FeatureAVX]>;
def : UnusedFeatures<["avxneconvert", "avxvnniint8", "avxvnniint16", "sha512", "sm4"], [FeatureAVX2]>;
def : UnusedFeatures<["avx512er", "avx512pf", "avx512vp2intersect"], [FeatureAVX512]>;
def : UnusedFeatures<["avx512fp16"], [FeatureBWI]>;
def : UnusedFeatures<["avx10.*"], [FeatureCDI, FeatureDQI, FeatureVLX, FeatureIFMA, FeatureVBMI, FeatureVBMI2,
                                   FeatureVNNI, FeatureBITALG, FeatureVPOPCNTDQ, FeatureBF16]>;

// Tunings.
def : UnusedFeatures<[
  "allow-light-256-bit", "branch-hint", "branchfusion", "ermsb", "false-deps-*", "fast-*",
  "faster-shift-than-shuffle", "fsrm", "idivl-to-divb", "idivq-to-divl", "lea-sp", "lea-uses-ag", "macrofusion",
  "no-bypass-delay*", "pad-short-functions", "prefer-legacy-setcc", "prefer-mask-registers",
  "prefer-movmsk-over-vtest", "sbb-dep-breaking", "slow-*", "tuning-fast-imm-vector-shift",
  "use-glm-div-sqrt-costs", "use-slm-arith-costs"
]>;
def : UnusedFeatures<["prefer-128-bit"], [FeaturePrefer256]>;
