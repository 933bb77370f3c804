class Base { int n = 1; }
class Derived : Base { string s = "d"; }
def op; def other;
def B : Base; def D10 : Derived; def D2 : Derived { let n = 2; }

def Numbers {
  list<int> sums = [!add(1, 2, 3), !sub(1, 3), !mul(2, 3, 4), !div(-7, 2), !logtwo(1025)];
  list<int> logic = [!and(12, 10), !or(12, 10), !xor(12, 10, 1), !not(3), !not(0)];
  list<int> shifts = [!shl(1, 63), !sra(-8, 1), !srl(-8, 60)];
  list<bit> order = [!eq(1, 0b1), !ne("a", "b"), !lt("a", "b"), !le(2, 2), !gt(1, 2), !ge(-1, 0), !eq(B, B)];
  int hex = 0xffffffffffffffff;
  int chosen = !cond(!eq(hex, 0): 1, !lt(hex, 0): 2, true: 3);
}

def Strings {
  string joined = !strconcat("a", "b" "c", [{d}]) # 12 # op # "\t\"";
  string list_ = !interleave([1, 2, 3], ", ") # !interleave(["x", "y"], "");
  list<string> parts = [!substr("abcdef", 2), !substr("abcdef", 1, 2), !subst("a", "xy", "banana")];
  list<int> found = [!find("banana", "an"), !find("banana", "an", 2), !find("banana", "z"), !size("abc"), !empty("")];
  string cases = !tolower("AbC") # !toupper("AbC");
  list<bit> matches = [!match("R12", "^R[0-9]+$"), !match("R1x", "^R[0-9]+$")];
  list<string> shown = [!repr([1, 2]), !repr((op 1:$a, "s")), !repr(0b10), !repr(D2), !cast<string>(0b11)];
}

def Lists {
  list<int> all = !listconcat([1], [2], !listsplat(3, 2)) # [4];
  list<list<int>> ranges = [!range(3), !range(2, 5), !range(5, 0, -2), !range(all), !range(3, 1)];
  list<int> flat = !listflatten([[1, 2], []<int>, [3]]);
  list<int> rest = !listremove(!tail(all), [3]);
  list<list<int>> slices = [all[0, ], all[1...3], all[3-1, 0], all[!head(all)...2], all[[4, 0]]];
  int item = all[4];
  list<int> odd = !filter(x, all, !and(x, 1));
  list<string> names = !foreach(x, all, "r" # x);
  int total = !foldl(0, all, sum, x, !add(sum, x));
  list<list<int>> table = !foreach(x, [1, 2], !foreach(y, [10, 20], !add(x, y)));
}

def Dags {
  dag d = (op:$top 1:$a, $b, (other B), "s");
  dag joined = !con((op 1), (op 2:$x), (? 3));
  dag built = !dag(op, [1, 2], ["a", ?]);
  dag unnamed = !dag(op, [1, 2], ?);
  dag changed = !setdagname(!setdagarg(!setdagop(d, other), "a", 5), 2, "c");
  dag renamed = !setdagopname(d, "new");
  dag mapped = !foreach(x, (op B, (op B)), !subst(B, D2, x));
  list<string> names = [!getdagname(d, 0), !getdagopname(d), !cast<string>(!getdagop(d))];
  list<int> facts = [!size(d), !empty((op)), !getdagarg<int>(d, "a")];
  int mismatched = !getdagarg<int>(d, 3);
}

def Types {
  list<bit> kinds = [!isa<Derived>(D2), !isa<Derived>(B), !isa<int>(1), !isa<string>(1)];
  list<bit> there = [!exists<Base>("D2"), !exists<Derived>("B"), !exists<Base>("none")];
  list<bit> set = [!initialized(?), !initialized(1)];
  int through = !cast<Derived>("D" # 2).n;
  list<Base> every = !instances<Base>();
  list<Base> some = !instances<Base>("^D");
}
