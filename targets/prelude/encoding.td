// The bits of instructions. One description of them serves the encoder and the decoder.
//
// An instruction of fixed layout has a field `bits<N> Inst`. Any other has an `Encoding`, in this grammar:
//
//   0x0F                    a byte, or under `WordAddressing` a word
//   (word FIELD, ...)       whole bytes or words in the target's order, the most significant field first
//   (seq PART, ...)         one after another
//   (alt PART, ...)         the encoder takes the first that can hold the operands, the decoder any
//   (is FIELD, N)           no bits: the field has this value
//   (isnt FIELD, N)         no bits: the field has another value
//   (equal $x, $y)          no bits: the two operands have the same number
//   (signed $x, W, S?)      no bits: the operand is a signed number of W bits above S zeros
//   (unsigned $x, W, S?)    the same, unsigned
//   (fixup FIXUP, $x)       no bits: the operand may be a symbol, for which the word that follows has this field
//   inst                    the instruction's field `Inst`
//   PREDICATE               no bits: the predicate holds
//   (RULE ARGUMENT, ...)    an `EncodingRule`; an operand with sub-operands counts as that many arguments
//
// The sub-operands of `$addr` are also `$addr_0`, `$addr_1` and so on.
//
// A field is one of these, where `$x` is an immediate, the `HWEncoding` of a register, or a number:
//
//   0b0101                  fixed bits
//   (slice $x, HIGH, LOW?)  some of its bits
//   (signed $x, W, S?)      W bits from bit S up, if they are all that there is to it; likewise `unsigned`
//   (inverted FIELD)        the complement
//   (ignored FIELD)         what the encoder writes and the decoder does not look at

def seq;
def alt;
def word;
def is;
def isnt;
def equal;
def inst;
def fixup;
def slice;
def signed;
def unsigned;
def inverted;
def ignored;

// A part of the grammar that has a name: `EncodingRule<(ins $reg), (word 0b11000, (slice $reg, 2, 0))>`.
class EncodingRule<dag parameters, dag body> {
  // The rule's parameters. Each argument is an operand, a number, a `Fixup` or a `Predicate`.
  dag Parameters = parameters;
  // The piece of grammar that the rule expands to.
  dag Body = body;
}

// Says how an operand's sub-operands make up its field of `Inst`. An `EncoderMethod` names a record of this class.
// Declare a `bits` field for each sub-operand, in order, and then `bits<N> Value`, which refers to them.
class OperandLayout;
