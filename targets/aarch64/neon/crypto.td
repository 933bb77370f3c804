// The extensions for ciphers and hashes.

// A whole register that is written as `q0`.
def vq : Arrangement<2, 64> { let Spellings = []; }
def vqOfWords : Arrangement<4, 32> { let Spellings = []; }

// `sources` are those of the intrinsic, in order. With `keeps`, the first is the register of the result too.
multiclass Cipher<int word, Predicate needs, Arrangement result, list<Arrangement> sources, bit keeps, code value = "",
                  list<string> intrinsics = [!tolower(NAME)]> {
  defvar count = !sub(!size(sources), keeps);
  defvar own = !foreach(k, !range(count), ["n", "m", "a"][k]);
  defvar names = !if(keeps, ["old"], []<string>) # own;
  defvar types = !foreach(a, [result] # sources, !if(a.IsScalar, a.Plain, a.VT));
  def NAME : Simd1<!tolower(NAME)#"\t$d, $"#!interleave(own, ", $"), word, result, !dag(ins, !if(keeps, !tail(sources), sources), own),
                   Lanewise<Form<result>, 1, value>.Text, keeps>, Requires<[needs]> {
    bits<5> m = !if(!ge(count, 2), ?, !and(!srl(word, 16), 31));
    bits<5> a = !if(!ge(count, 3), ?, !and(!srl(word, 10), 31));
    let Inst{20-16} = m;
    let Inst{14-10} = a;
  }
  defvar given = !foreach(k, !range(names), !dag(Crossing<types[!add(k, 1)], false>.F, ?, [names[k]]));
  foreach name = intrinsics in
    def : Pat<(types[0] !dag(NeonIntrinsic<"crypto."#name, !size(sources)>, !tail(types), names)),
              (Crossing<types[0], true>.F !dag(!cast<Instruction>(NAME), given, ?))>;
}

defm AESE   : Cipher<0x4E284800, HasAES, v16b, [v16b, v16b], true>;
defm AESD   : Cipher<0x4E285800, HasAES, v16b, [v16b, v16b], true>;
defm AESMC  : Cipher<0x4E286800, HasAES, v16b, [v16b], false>;
defm AESIMC : Cipher<0x4E287800, HasAES, v16b, [v16b], false>;

defm PMULL : SimdOp<ThreeMixed<0, 0b1110>, [Mixed<"wnn", v1d, v1q>, Mixed<"wnn", v2d, v1q>], "carryless($a, $b)", needs = [HasAES]>;
defvar LongCarryless = NeonIntrinsic<"pmull64", 2>;
def : Pat<(v16i8 (LongCarryless i64:$n, i64:$m)), (PMULLv1d (FMOVDXr $n), (FMOVDXr $m))>;
foreach row = [(ops 0, PMULLv1d), (ops 1, PMULLv2d)] in {
  defvar lane = !getdagarg<int>(row, 0);
  def : Pat<(v16i8 (LongCarryless (extractelt v2i64:$n, lane), (extractelt v2i64:$m, lane))), (!getdagarg<Instruction>(row, 1) $n, $m)>;
}

defm SHA1C     : Cipher<0x5E000000, HasSHA2, vqOfWords, [vqOfWords, vs, v4s], true>;
defm SHA1P     : Cipher<0x5E001000, HasSHA2, vqOfWords, [vqOfWords, vs, v4s], true>;
defm SHA1M     : Cipher<0x5E002000, HasSHA2, vqOfWords, [vqOfWords, vs, v4s], true>;
defm SHA1H     : Cipher<0x5E280800, HasSHA2, vs, [vs], false, "rotl($a, 30)">;
defm SHA1SU0   : Cipher<0x5E003000, HasSHA2, v4s, [v4s, v4s, v4s], true>;
defm SHA1SU1   : Cipher<0x5E281800, HasSHA2, v4s, [v4s, v4s], true>;
defm SHA256H   : Cipher<0x5E004000, HasSHA2, vqOfWords, [vqOfWords, vqOfWords, v4s], true>;
defm SHA256H2  : Cipher<0x5E005000, HasSHA2, vqOfWords, [vqOfWords, vqOfWords, v4s], true>;
defm SHA256SU0 : Cipher<0x5E282800, HasSHA2, v4s, [v4s, v4s], true>;
defm SHA256SU1 : Cipher<0x5E006000, HasSHA2, v4s, [v4s, v4s, v4s], true>;

defm SHA512H   : Cipher<0xCE608000, HasSHA3, vq, [vq, vq, v2d], true>;
defm SHA512H2  : Cipher<0xCE608400, HasSHA3, vq, [vq, vq, v2d], true>;
defm SHA512SU0 : Cipher<0xCEC08000, HasSHA3, v2d, [v2d, v2d], true>;
defm SHA512SU1 : Cipher<0xCE608800, HasSHA3, v2d, [v2d, v2d, v2d], true>;
defm RAX1      : Cipher<0xCE608C00, HasSHA3, v2d, [v2d, v2d], false, "$a ^ rotl($b, 1)">;
defm EOR3      : Cipher<0xCE000000, HasSHA3, v16b, [v16b, v16b, v16b], false, "$a ^ $b ^ lane(a, 8, i)", []>;
defm BCAX      : Cipher<0xCE200000, HasSHA3, v16b, [v16b, v16b, v16b], false, "$a ^ $b & ~lane(a, 8, i)", []>;
foreach type = [v16i8, v8i16, v4i32, v2i64] in {
  foreach sign = ["s", "u"] in
  foreach inst = [EOR3, BCAX] in
    def : Pat<(type (NeonIntrinsic<"crypto."#!tolower(!cast<string>(inst))#sign, 3> type:$n, type:$m, type:$a)), (inst $n, $m, $a)>;
  def : Pat<(xor (xor type:$n, $m), $a), (EOR3 $n, $m, $a)>;
  def : Pat<(xor type:$n, (and $m, (not $a))), (BCAX $n, $m, $a)>;
}
def XAR : Simd1<"xar\t$d, $n, $m, $by", 0xCE800000, v2d, (ins v2d:$n, v2d:$m, A64Imm<6>:$by), Lanewise<Form<v2d>, 1, "rotr($a ^ $b, by)">.Text>,
          Requires<[HasSHA3]> {
  bits<5> m;
  bits<6> by;
  let Inst{20-10} = {m, by};
}
def : Pat<(v2i64 (NeonIntrinsic<"crypto.xar", 3> v2i64:$n, v2i64:$m, (i64 A64Imm<6>:$by))), (XAR $n, $m, $by)>;

defm SM3SS1    : Cipher<0xCE400000, HasSM4, v4s, [v4s, v4s, v4s], false>;
defm SM3PARTW1 : Cipher<0xCE60C000, HasSM4, v4s, [v4s, v4s, v4s], true>;
defm SM3PARTW2 : Cipher<0xCE60C400, HasSM4, v4s, [v4s, v4s, v4s], true>;
defm SM4E      : Cipher<0xCEC08400, HasSM4, v4s, [v4s, v4s], true>;
defm SM4EKEY   : Cipher<0xCE60C800, HasSM4, v4s, [v4s, v4s], false>;
foreach opcode = 0...3 in {
  defvar name = "sm3tt"#["1a", "1b", "2a", "2b"][opcode];
  defvar lane = LaneOf<vs>.E;
  def !toupper(name) : Simd1<name#"\t$d, $n, $m[$index]", !or(0xCE408000, !shl(opcode, 10)), v4s, (ins v4s:$n, lane:$m, lane.Index:$index), "", true>,
                       Requires<[HasSM4]> {
    bits<5> m;
    bits<2> index;
    let Inst{20-16} = m;
    let Inst{13-12} = index;
  }
  def : Pat<(v4i32 (NeonIntrinsic<"crypto."#name, 4> v4i32:$old, v4i32:$n, v4i32:$m, (i64 lane.Index:$index))),
            (!cast<Instruction>(!toupper(name)) $old, $n, $m, $index)>;
}
