#define SEEN
#ifdef SEEN
  #ifndef SEEN
  this is left out
  #else
  defvar width = 4; /* comments /* nest */ */
  #endif
#endif

deftype Nibble = bits<4>;
class Later;
class Later { int late = 1; }
class Tag<string text = NAME> { string tag = text; }

class Format<Nibble opcode, int size = !add(width, 12), bit wide = false> {
  bits<16> Inst;
  bits<3> rd;
  bit flag;
  int Size = size;
  int Double = !mul(Size, 2);
  let Inst{15-12} = opcode;
  let Inst{11...9} = rd;
  let Inst{0-2, 8} = { rd{0}, 0b10, wide };
  let Inst{7} = flag;
  field int loose = !add(rd, 1);
  assert !lt(size, 100), "too big";
}

def 8bit : Format<1, wide = true> { let Size = 8; }
let rd = 5, Inst<6-5> = 3 in def fixed : Format<size = 2, opcode = 0b0110>, Tag;

multiclass Pair<int base> {
  defvar next = !add(base, 1);
  def rr : Format<base>;
  def X#NAME#ri : Format<next> { Format twin = !cast<Format>(NAME # "rr"); }
  if !eq(base, 2) then def two : Later; else { def other : Later { let late = base; } }
  foreach i = !range(base) in def _#i : Later { let late = i; }
}
multiclass Quad<int base> : Pair<base> { defm W : Pair<!add(base, 1)>, Tag<"wide">; }

defset list<Later> Collected = {
  foreach i = {0-1, 5} in def L#i : Later;
  foreach i = 3...2 in let late = i in def L#i : Later;
}
defm ADD : Quad<2>;
foreach name = ["P", "Q"] in defm name : Pair<1>, Tag;

class Factorial<int n> { int result = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.result)); }
def Facts {
  int five = Factorial<5>.result;
  bit shared = !eq(Factorial<3>, Factorial<!add(1, 2)>);
  list<Later> collected = Collected;
}
class Link { Link next = ?; }
def loop : Link { let next = loop; }
