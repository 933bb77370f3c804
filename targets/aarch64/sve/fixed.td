// SVE for vectors of a fixed length, which are the low bits of its registers: what NEON lacks.

// The predicate for the lanes of a vector, and for those in which a mask of that shape is on.
class FirstLanes<Arrangement a> {
  LaneSize Size = ZSizes[a.Log];
  dag All = (Z<"PTRUE", Size>.I !if(!eq(a.Lanes, 16), 9, a.Lanes));
  dag On = (Z<"CMPNE", Size, "_imm">.I All, $m, 0);
}

// A base and an index of whole lanes.
foreach s = ZSizes in {
  def "SelectIndexed"#s.Unit : Selector<[!if(s.Log, Case<(add i64:$base, (shl $index, s.Log)), (ops $base, $index)>,
                                                    Case<(add i64:$base, $index), (ops $base, $index)>)]>;
  def "indexed_"#s.Letter : ComplexPattern<i64, 2, "SelectIndexed"#s.Unit>;
}

// `memory` is the size of the lanes there. The operands of the nodes but for the address are `before` and `after`, and those of
// the instruction are `given`.
multiclass Consecutive<ValueType type, SDPatternOperator node, dag before, dag after, string name, LaneSize memory, dag given> {
  foreach isIndexed = [false, true] in {
    defvar matched = !setdagop(!con(before, !if(isIndexed, (ops !cast<ComplexPattern>("indexed_"#memory.Letter):$at), (ops i64:$at)), after), node);
    def : Pat<!if(!empty(before), (type matched), matched),
              !setdagop(!con(given, !if(isIndexed, (ops $at), (ops $at, 0))), !cast<Instruction>(name#!if(isIndexed, "_index", "")))>;
  }
}

foreach a = [v16b, v8h, v4s, v2d, f8h, f4s, f2d] in {
  defvar type = a.VT;
  defvar mask = IntegersLike<a>.A.VT;
  defvar size = FirstLanes<a>.Size;
  defvar on = FirstLanes<a>.On;
  defvar own = size.Unit#"z"#size.Letter;
  foreach fill = [(ops undef), (ops 0)] in
    defm : Consecutive<type, masked_load, (ops), !con((ops mask:$m), fill), "LD1"#own, size, (ops on)>;
  def : Pat<(masked_load i64:$at, mask:$m, type:$fill), (BIFv16b (FPR128 (!cast<Instruction>("LD1"#own) on, $at, 0)), $fill, $m)>;
  defm : Consecutive<type, masked_store, (ops type:$x), (ops mask:$m), "ST1"#own, size, (ops $x, on)>;
}

// Gathers and scatters. Where the indices are wider than the data, the data and the mask are brought to their width.
foreach a = [v4s, v2d, v2s, f4s, f2d, f2s] in
foreach scales = [false, true] in {
  defvar type = a.VT;
  defvar mask = IntegersLike<a>.A.VT;
  defvar indices = !if(!eq(a.Lanes, 4), v4s, v2d);
  defvar size = FirstLanes<indices>.Size;
  defvar all = FirstLanes<indices>.All;
  defvar on = !if(a.IsFull, FirstLanes<a>.On, (CMPNEzd_imm all, (USHLLv2s_imm $m, 0), 0));
  defvar own = ZSizes[a.Log].Unit#"z"#size.Letter#!if(!eq(size, zs), "_sxtw", "_lsl")#!if(scales, "_scaled", "");
  defvar scale = !if(scales, !div(a.Bits, 8), 1);
  defvar narrowed = OutPatFrag<(ops node:$v), !if(a.IsFull, (same $v), (XTNv2s $v))>;
  defvar data = !if(a.IsFull, (same $x), (USHLLv2s_imm $x, 0));
  defvar gather = !cast<Instruction>("LD1"#own);
  defvar scatter = !cast<Instruction>("ST1"#own);
  foreach fill = [(type undef), (type 0)] in
    def : Pat<(masked_gather i64:$at, indices.VT:$i, mask:$m, fill, scale), (narrowed (gather on, $at, $i))>;
  def : Pat<(masked_gather i64:$at, indices.VT:$i, mask:$m, type:$fill, scale), (V<"BIF", Bytes<a>.A>.I (narrowed (gather on, $at, $i)), $fill, $m)>;
  def : Pat<(masked_scatter type:$x, i64:$at, indices.VT:$i, mask:$m, scale), (scatter data, on, $at, $i)>;
  let AddedComplexity = 9 in {
    def : Pat<(masked_gather i64:$at, indices.VT:$i, (mask -1), type:$fill, scale), (narrowed (gather all, $at, $i))>;
    def : Pat<(masked_scatter type:$x, i64:$at, indices.VT:$i, (mask -1), scale), (scatter data, all, $at, $i)>;
  }
}

class NodeAs<SDPatternOperator node, string name> {
  SDPatternOperator Node = node;
  string Name = name;
}
foreach a = [v4s, v2d] in
foreach row = [NodeAs<sdiv, "SDIV">, NodeAs<udiv, "UDIV">]
            # !if(!eq(a, v4s), []<NodeAs>, [NodeAs<mul, "MUL">, NodeAs<mulhs, "SMULH">, NodeAs<mulhu, "UMULH">, NodeAs<smax, "SMAX">,
                                           NodeAs<smin, "SMIN">, NodeAs<umax, "UMAX">, NodeAs<umin, "UMIN">]) in
  def : Pat<(row.Node a.VT:$n, $m), (Z<row.Name, FirstLanes<a>.Size, "_merge">.I FirstLanes<a>.All, $n, $m)>;
def : Pat<(mul v2i64:$n, $m), (MULzd $n, $m)>;
