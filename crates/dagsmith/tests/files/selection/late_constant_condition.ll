; A condition may turn out constant while it is legalized.
;; run: m16

define i16 @main() {
  %bits = load volatile i96, ptr @bits
  %shifted = lshr i96 %bits, 32
  %nothing = and i96 %bits, 18446744073709551616
  %low = trunc i96 %nothing to i16
  %is = icmp eq i16 %low, 0
  br i1 %is, label %yes, label %no
yes:
  %half = lshr i96 %shifted, 1
  %answer = trunc i96 %half to i16
  %status = sub i16 %answer, 42
  ret i16 %status
no:
  ret i16 1
}
@bits = global i96 360777252864
