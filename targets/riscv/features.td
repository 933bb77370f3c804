// The extensions, the ABIs, and the CPUs that front ends name.

def RVZicsr : SubtargetFeature<"zicsr", "Control and status registers">;
def RVZifencei : SubtargetFeature<"zifencei", "The fence for instructions">;
def RVZtso : SubtargetFeature<"ztso", "Total store ordering">;
def RVForcedAtomics : SubtargetFeature<"forced-atomics", "The routines for atomic operations take no lock">;

// No instruction of these is used, but they change how values are passed.
def RVZve32x : SubtargetFeature<"zve32x", "Vectors for embedded CPUs", [RVZicsr]>;
def RVZvl256b : SubtargetFeature<"zvl256b", "Vector registers of at least 256 bits">;

def FeatureM : SubtargetFeature<"m", "Multiplication and division">;
def FeatureA : SubtargetFeature<"a", "Atomic operations">;
def FeatureF : SubtargetFeature<"f", "Single precision", [RVZicsr]>;
def FeatureD : SubtargetFeature<"d", "Double precision", [FeatureF]>;
def FeatureC : SubtargetFeature<"c", "Compressed instructions">;
def FeatureV : SubtargetFeature<"v", "Vectors", [FeatureD, RVZve32x]>;

def RVZba : SubtargetFeature<"zba", "Address generation">;
def RVZbb : SubtargetFeature<"zbb", "Basic bit manipulation">;
def RVZbs : SubtargetFeature<"zbs", "Single bits">;
def RVZicond : SubtargetFeature<"zicond", "Conditional zeroing">;

// These too only change how values are passed.
def RVZfhmin : SubtargetFeature<"zfhmin", "Half precision", [FeatureF]>;
def RVZfbfmin : SubtargetFeature<"zfbfmin", "The bfloat format", [FeatureF]>;
def RVZvfhmin : SubtargetFeature<"zvfhmin", "Vectors of half precision", [FeatureF, RVZve32x]>;
def RVZvfbfmin : SubtargetFeature<"zvfbfmin", "Vectors of the bfloat format", [FeatureF, RVZve32x]>;

def HasM : Predicate<[FeatureM]>;
def HasA : Predicate<[FeatureA]>;
def HasF : Predicate<[FeatureF]>;
def HasD : Predicate<[FeatureD]>;
def HasC : Predicate<[FeatureC]>;
def HasV : Predicate<[FeatureV]>;
def RVHasZba : Predicate<[RVZba]>;
def RVHasZbb : Predicate<[RVZbb]>;
def RVHasZbs : Predicate<[RVZbs]>;
def RVHasZicond : Predicate<[RVZicond]>;
def NoV  : Predicate<[], [FeatureV]>;

//===--- ABIs. They differ in which floats travel, and are preserved, in floating-point registers. ---===//

defvar ABIStem = !if(Is64, "lp64", "ilp32");
def RVDoubleABI : TargetABI<ABIStem#"d", [FeatureD]>;
def RVSingleABI : TargetABI<ABIStem#"f", [FeatureF]>;
def RVSoftABI : TargetABI<ABIStem>;

def InDoubleABI : Predicate<[RVDoubleABI]>;
def InSingleABI : Predicate<[RVSingleABI]>;
def InSoftABI : Predicate<[RVSoftABI]>;
def InHardABI : Predicate<[], [RVSoftABI]>;

//===--- CPUs ---===//

defvar RVSystem = [RVZicsr, RVZifencei];
defvar RVIMAC = RVSystem # [FeatureM, FeatureA, FeatureC];
defvar RVGC = RVIMAC # [FeatureD];
defvar RVGCV = RVGC # [FeatureV];
defvar RVB = [RVZba, RVZbb, RVZbs];

def : UnlistedProcessors<["generic", "generic-rv"#!cast<string>(XLen)], []>;
def : UnlistedProcessors<["rocket-rv"#!cast<string>(XLen)], RVSystem>;
if Is64 then {
  def : UnlistedProcessors<["sifive-s21", "sifive-s51", "syntacore-scr3-rv64"], RVIMAC>;
  def : UnlistedProcessors<[
    "andes-ax25", "andes-ax45", "andes-nx45", "mips-p8700", "sifive-p550", "sifive-s54", "sifive-s76", "sifive-u54",
    "syntacore-scr4-rv64", "syntacore-scr5-rv64", "veyron-v1", "xiangshan-nanhu"
  ], RVGC>;
  def : UnlistedProcessors<["sifive-p450"], RVGC # [RVZfhmin]>;
  def : UnlistedProcessors<["andes-ax45mpv", "syntacore-scr7"], RVGCV>;
  def : UnlistedProcessors<["sifive-p470", "sifive-p670"], RVGCV # [RVZfhmin]>;
  def : UnlistedProcessors<["xiangshan-kunminghu"], RVGCV # [RVZfhmin, RVZvfhmin]>;
  def : UnlistedProcessors<["sifive-p870"], RVGCV # [RVZfhmin, RVZfbfmin, RVZvfhmin, RVZvfbfmin]>;
  def : UnlistedProcessors<["sifive-x280", "spacemit-x60"], RVGCV # [RVZfhmin, RVZvfhmin, RVZvl256b]>;
  def : UnlistedProcessors<[
    "sifive-x390", "tt-ascalon-d8"
  ], RVGCV # [RVZfhmin, RVZfbfmin, RVZvfhmin, RVZvfbfmin, RVZvl256b]>;
} else {
  def : UnlistedProcessors<["syntacore-scr1-base"], RVSystem # [FeatureC]>;
  def : UnlistedProcessors<["sifive-e20", "syntacore-scr1-max", "syntacore-scr3-rv32"], RVSystem # [FeatureM, FeatureC]>;
  def : UnlistedProcessors<["syntacore-scr4-rv32"], RVSystem # [FeatureM, FeatureD, FeatureC]>;
  def : UnlistedProcessors<["rp2350-hazard3", "sifive-e21", "sifive-e31"], RVIMAC>;
  def : UnlistedProcessors<["sifive-e24", "sifive-e34", "sifive-e76"], RVIMAC # [FeatureF]>;
  def : UnlistedProcessors<["andes-a25", "andes-a45", "andes-n45", "syntacore-scr5-rv32"], RVGC>;
}

//===--- The other features that front ends name ---===//

def : InherentFeatures<["i", !if(Is64, "64bit", "32bit")]>;
// The wildcards let a newer front end turn off the extensions that it knows.
def : UnsupportedFeatures<[!if(Is64, "32bit", "64bit"), "e", "exact-asm", "tagged-globals", "experimental-p",
                           "experimental-zicfilp", "experimental-*", "reserve-*", "s*", "x*", "z*"]>;

// Profiles.
def : UnusedFeatures<["rvi20u32", "rvi20u64"]>;
def : UnusedFeatures<["g"], RVSystem # [FeatureM, FeatureA, FeatureD]>;
def : UnusedFeatures<["experimental-rvm23u32"], [FeatureM, FeatureC, RVZicsr]>;
def : UnusedFeatures<["rva20u64", "rva20s64"], RVGC>;
def : UnusedFeatures<["rvb23u64", "rvb23s64"], RVGC # RVB # [RVZicond]>;
def : UnusedFeatures<["rva22u64", "rva22s64"], RVGC # RVB # [RVZfhmin]>;
def : UnusedFeatures<["rva23u64", "rva23s64"], RVGCV # RVB # [RVZicond, RVZfhmin, RVZvfhmin]>;

// Parts of the extensions that are used.
def : UnusedFeatures<["zmmul"]> { let NeededBy = [FeatureM]; }
def : UnusedFeatures<["zaamo", "zalrsc"]> { let NeededBy = [FeatureA]; }
def : UnusedFeatures<["zca"]> { let NeededBy = [FeatureC]; }
def : UnusedFeatures<["zvl32b", "zvl64b", "zvl128b"]> { let NeededBy = [FeatureV]; }
def : UnusedFeatures<["zve64x"], [RVZve32x]> { let NeededBy = [FeatureV]; }
def : UnusedFeatures<["zve32f", "zve64f"], [FeatureF, RVZve32x]> { let NeededBy = [FeatureV]; }
def : UnusedFeatures<["zve64d"], [FeatureD, RVZve32x]> { let NeededBy = [FeatureV]; }

// Other extensions.
def : UnusedFeatures<["b"], RVB>;
def : UnusedFeatures<[
  "h", "experimental", "experimental-smpmpmt", "experimental-svukte", "experimental-xrivosvisni",
  "experimental-xrivosvizip", "experimental-xsfmclic", "experimental-xsfsclic", "experimental-zibi", "sdext",
  "sdtrig", "sha", "shcounterenw", "shgatpa", "shlcofideleg", "shtvala", "shvsatpa", "shvstvala", "shvstvecd",
  "sm*", "ss*", "supm", "sv*", "xandesperf", "xcv*", "xmips*", "xqc*", "xsfcease", "xsifive*", "xthead*",
  "xventanacondops", "xwchc", "za128rs", "za64rs", "zabha", "zacas", "zalasr", "zama16b", "zawrs",
  "zbc", "zbkb", "zbkc", "zbkx", "zcb", "zce", "zclsd", "zcmop", "zcmp", "zcmt", "zic64b", "zicbom",
  "zicbop", "zicboz", "ziccamoa", "ziccamoc", "ziccif", "zicclsm", "ziccrse", "zihintntl", "zihintpause",
  "zilsd", "zilsd-4byte-align", "zimop", "zk", "zkn", "zknd", "zkne", "zknh", "zkr", "zks", "zksed", "zksh", "zkt",
  "zvkt"
]>;
def : UnusedFeatures<["experimental-zicfiss", "zdinx", "zfinx", "zhinx", "zhinxmin", "zicntr", "zihpm"], [RVZicsr]>;
def : UnusedFeatures<["xandesbfhcvt", "xandesvpackfph", "zcf", "zfa"], [FeatureF]>;
def : UnusedFeatures<["q", "zcd"], [FeatureD]>;
def : UnusedFeatures<["zfh"], [RVZfhmin]>;
def : UnusedFeatures<["xtheadvdot"], [FeatureV]>;
def : UnusedFeatures<[
  "experimental-zvbc32e", "experimental-zvfbfa", "experimental-zvfofp8min", "experimental-zvkgs",
  "experimental-zvqdotq", "xandesv*", "xsfmm*", "xsfv*", "xsmtvdot", "zvbb", "zvbc", "zvkb", "zvkg", "zvkn",
  "zvknc", "zvkned", "zvkng", "zvknha", "zvknhb", "zvks", "zvksc", "zvksed", "zvksg", "zvksh"
], [RVZve32x]>;
def : UnusedFeatures<["zvfh"], [RVZfhmin, RVZvfhmin]>;
def : UnusedFeatures<["zvfbfwma"], [RVZfbfmin, RVZvfbfmin]>;
def : UnusedFeatures<["zvl*"], [RVZvl256b]>;

// Tunings, and freedoms that are not taken.
def : UnusedFeatures<[
  "add-load-fusion", "addi-load-fusion", "andes45", "auipc-addi-fusion", "auipc-load-fusion", "bfext-fusion",
  "conditional-cmv-fusion", "disable-*", "dlen-factor-2", "enable-vsetvli-sched-heuristic", "fast-unaligned-access",
  "ld-add-fusion", "log-vrgather", "lui-addi-fusion", "lui-load-fusion", "mips-p8700", "no-default-unroll",
  "no-sink-splat-operands", "no-trailing-seq-cst-fence", "optimized-*", "permissive-zalrsc",
  "predictable-select-expensive", "prefer-vsetvli-over-read-vlenb", "prefer-w-inst", "relax", "save-restore",
  "shifted-zextw-fusion", "short-forward-branch-*", "shxadd-load-fusion", "sifive7", "single-element-vec-fp64",
  "unaligned-scalar-mem", "unaligned-vector-mem", "use-postra-scheduler", "ventana-veyron", "vl-dependent-latency",
  "vxrm-pipeline-flush", "zexth-fusion", "zextw-fusion"
]>;
