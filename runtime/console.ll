; The console. All output goes through `putchar`, and all input through `__dagsmith_read_console`.

define signext $int @putchar($int %character) {
  %stream = load ptr, ptr @stdout                            ; if own.stdout
  %written = call $int @fputc($int %character, ptr %stream)  ; if own.stdout
  %byte = trunc $int %character to i8
  %wide = zext i8 %byte to i128
  %stored = trunc i128 %wide to $port
  store volatile $port %stored, ptr @__console_port          ; unless own.stdout
  %written = zext i8 %byte to $int                           ; unless own.stdout
  ret $int %written
}

define signext $int @__dagsmith_read_console() {
  %character = tail call $int @getchar()               ; if own.getchar
  %character = tail call $int @__dagsmith_read_port()  ; unless own.getchar
  ret $int %character
}

; At the end of the input, the console gives 255 and the other port says so.
define signext $int @__dagsmith_read_port() {
entry:
  %loaded = load volatile $port, ptr @__console_port
  %wide = zext $port %loaded to i128
  %byte = trunc i128 %wide to i8
  %character = zext i8 %byte to $int
  %is.doubtful = icmp eq $int %character, 255
  br i1 %is.doubtful, label %ask, label %done
ask:
  %answer = load volatile $exit, ptr @__exit_port
  %has.ended = icmp ne $exit %answer, 0
  br i1 %has.ended, label %end, label %done
end:
  ret $int -1
done:
  ret $int %character
}
