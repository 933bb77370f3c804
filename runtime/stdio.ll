; The functions of the `printf` family. printing.ll does their work.
;
; A `va_list` is a pointer, or an array, which is passed by its address.

define signext $int @printf(ptr %format, ...) {
  %list = alloca { i32, i32, ptr, ptr, ptr }
  call void @llvm.va_start(ptr %list)
  %total = call $int @__dagsmith_format(ptr null, $size 0, ptr %format, ptr %list)
  ret $int %total
}

define signext $int @vprintf(ptr %format, ptr %arguments) {
  %copy = alloca ptr
  store ptr %arguments, ptr %copy
  %list = select i1 $list.is.array, ptr %arguments, ptr %copy
  %total = call $int @__dagsmith_format(ptr null, $size 0, ptr %format, ptr %list)
  ret $int %total
}

define signext $int @sprintf(ptr %out, ptr %format, ...) {
  %list = alloca { i32, i32, ptr, ptr, ptr }
  call void @llvm.va_start(ptr %list)
  %total = call $int @__dagsmith_format(ptr %out, $size -1, ptr %format, ptr %list)
  ret $int %total
}

define signext $int @vsprintf(ptr %out, ptr %format, ptr %arguments) {
  %copy = alloca ptr
  store ptr %arguments, ptr %copy
  %list = select i1 $list.is.array, ptr %arguments, ptr %copy
  %total = call $int @__dagsmith_format(ptr %out, $size -1, ptr %format, ptr %list)
  ret $int %total
}

define signext $int @snprintf(ptr %out, $size %size, ptr %format, ...) {
  %list = alloca { i32, i32, ptr, ptr, ptr }
  call void @llvm.va_start(ptr %list)
  %total = call $int @__dagsmith_format_string(ptr %out, $size %size, ptr %format, ptr %list)
  ret $int %total
}

define signext $int @vsnprintf(ptr %out, $size %size, ptr %format, ptr %arguments) {
  %copy = alloca ptr
  store ptr %arguments, ptr %copy
  %list = select i1 $list.is.array, ptr %arguments, ptr %copy
  %total = call $int @__dagsmith_format_string(ptr %out, $size %size, ptr %format, ptr %list)
  ret $int %total
}
