// Conditional compares.

// The cases for an `and` and an `or` of two conditions, on a CPU with an instruction that compares only if a condition
// holds, and otherwise sets the flags to a constant. Add them to the `Selector` that gives conditions. `holds` matches the
// first of the two and gives its condition, and `fails` gives the opposite. `comparison` matches the second, and names its
// condition `$cc`. `compare` is the instruction without its last two inputs, which are the constant and the condition.
// The two transforms give a constant under which the second condition is false, and one under which it is true.
class ConditionalCompare<ComplexPattern holds, ComplexPattern fails, dag comparison, dag compare, SDNodeXForm ifFalse,
                         SDNodeXForm ifTrue> {
  // The two cases.
  list<Case> Cases = [
    Case<(and holds:$first, comparison:$second),
         (seq !con(compare, !setdagop((ops (ifFalse $second), $first), !getdagop(compare))), (ops $cc))>,
    Case<(or fails:$first, comparison:$second),
         (seq !con(compare, !setdagop((ops (ifTrue $second), $first), !getdagop(compare))), (ops $cc))>];
}
