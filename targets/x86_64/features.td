// The extensions of the instruction set, and the CPUs that have them.

// Defines `FeatureNAME`, and `HasNAME` and `NoNAME` to ask about it.
multiclass Extension<string name, string description, list<SubtargetFeature> implies = []> {
  def "Feature"#NAME : SubtargetFeature<name, description, implies>;
  def "Has"#NAME : Predicate<[!cast<SubtargetFeature>("Feature"#NAME)]>;
  def "No"#NAME : Predicate<[], [!cast<SubtargetFeature>("Feature"#NAME)]>;
}

// SSE2 is a part of x86-64 itself.
defm SSE2     : Extension<"sse2", "128-bit vectors">;
defm SSE3     : Extension<"sse3", "Horizontal floating-point arithmetic">;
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
defm POPCNT   : Extension<"popcnt", "Counting of set bits">;
defm LZCNT    : Extension<"lzcnt", "Counting of leading zeros">;
defm BMI      : Extension<"bmi", "Bit manipulation">;
defm BMI2     : Extension<"bmi2", "Shifts without flags, bit deposit and extraction">;
defm MOVBE    : Extension<"movbe", "Big-endian loads and stores">;
defm CX16     : Extension<"cx16", "16-byte compare and exchange">;
defm CRC32    : Extension<"crc32", "CRC-32C">;
defm ADX      : Extension<"adx", "Two chains of carries">;
defm AES      : Extension<"aes", "AES rounds">;
defm PCLMUL   : Extension<"pclmul", "Carry-less multiplication">;
defm SHA      : Extension<"sha", "SHA-1 and SHA-256 rounds">;
defm RDRAND   : Extension<"rdrnd", "Random numbers">;
defm RDSEED   : Extension<"rdseed", "Random seeds">;
defm PRFCHW   : Extension<"prfchw", "Prefetch for writing">;
defm FastGather : Extension<"fast-gather", "A gather is quicker than a load for each lane">;
defm SlowMasks : Extension<"slow-mask-registers", "A mask is ready sooner in a vector than in a mask register">;

// AVX-512 is used only where all of these are there.
def HasV4 : Predicate<[FeatureBWI, FeatureCDI, FeatureDQI, FeatureVLX]>;

defvar Level1 = [FeatureSSE2];
defvar Level2 = Level1 # [FeatureSSE42, FeaturePOPCNT, FeatureCX16, FeatureCRC32];
defvar Level3 = Level2 # [FeatureAVX2, FeatureFMA, FeatureF16C, FeatureBMI, FeatureBMI2, FeatureLZCNT, FeatureMOVBE];
defvar Level4 = Level3 # [FeatureBWI, FeatureCDI, FeatureDQI, FeatureVLX];

defvar Westmere = [FeatureAES, FeaturePCLMUL];
defvar Broadwell = Westmere # [FeatureRDRAND, FeatureRDSEED, FeatureADX, FeaturePRFCHW];

multiclass Processors<list<string> names, list<SubtargetFeature> features> {
  foreach name = names in
    def : Processor<name, features>;
}

defm : Processors<["x86-64", "generic", "k8", "opteron", "athlon64"], Level1>;
defm : Processors<["x86-64-v2", "nehalem", "corei7"], Level2>;
defm : Processors<["x86-64-v3"], Level3>;
defm : Processors<["x86-64-v4"], Level4 # [FeatureFastGather]>;
defm : Processors<["core2"], Level1 # [FeatureSSSE3, FeatureCX16]>;
defm : Processors<["penryn"], Level1 # [FeatureSSE41, FeatureCX16]>;
defm : Processors<["westmere", "silvermont", "goldmont", "tremont"], Level2 # Westmere>;
defm : Processors<["sandybridge", "corei7-avx"], Level2 # Westmere # [FeatureAVX]>;
defm : Processors<["ivybridge", "core-avx-i"], Level2 # Westmere # [FeatureF16C, FeatureRDRAND]>;
defm : Processors<["haswell", "core-avx2"], Level3 # Westmere # [FeatureRDRAND]>;
defm : Processors<["broadwell"], Level3 # Broadwell>;
defm : Processors<["skylake"], Level3 # Broadwell # [FeatureFastGather]>;
defm : Processors<["alderlake", "raptorlake", "meteorlake", "arrowlake", "lunarlake"],
                  Level3 # Broadwell # [FeatureSHA, FeatureFastGather]>;
defm : Processors<["skylake-avx512", "cascadelake", "cooperlake"], Level4 # Broadwell # [FeatureFastGather]>;
defm : Processors<["icelake-client", "icelake-server", "tigerlake", "rocketlake", "sapphirerapids", "emeraldrapids",
                   "graniterapids"],
                  Level4 # Broadwell # [FeatureSHA, FeatureFastGather]>;
defm : Processors<["znver1", "znver2", "znver3"], Level3 # Broadwell # [FeatureSHA]>;
defm : Processors<["znver4", "znver5"], Level4 # Broadwell # [FeatureSHA, FeatureSlowMasks]>;
