// Value types. Pointers are integers.

// The type of a DAG node's value.
class ValueType<string kind, int elementBits, int lanes = 0> {
  // "int", "float" or "bfloat"; "pointer" for the integer that is as wide as an address; "none" for no value.
  string Kind = kind;
  // The width of one element.
  int ElementBits = elementBits;
  // The number of elements of a vector; 0 for a scalar.
  int Lanes = lanes;
  // Whether the running CPU has the lanes and the size `vscale` times over.
  bit Scalable = false;
  // The width of the whole value, in bits.
  int Size = !mul(elementBits, !if(lanes, lanes, 1));
}

def OtherVT : ValueType<"none", 0>;
def untyped : ValueType<"none", 0>;
def iPTR : ValueType<"pointer", 0>;

foreach width = [1, 8, 16, 32, 64, 128] in
  def "i"#width : ValueType<"int", width>;
foreach width = [16, 32, 64, 80, 128] in
  def "f"#width : ValueType<"float", width>;
def bf16 : ValueType<"bfloat", 16>;

foreach lanes = [1, 2, 4, 8, 16, 32, 64, 128] in {
  foreach width = [1, 8, 16, 32, 64] in
    def "v"#lanes#"i"#width : ValueType<"int", width, lanes>;
  foreach width = [16, 32, 64] in
    def "v"#lanes#"f"#width : ValueType<"float", width, lanes>;
  def "v"#lanes#"bf16" : ValueType<"bfloat", 16, lanes>;
}
