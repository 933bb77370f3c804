; How a program starts and ends. The linker defines the addresses.

@__dagsmith_arguments = global [1 x ptr] zeroinitializer

; The linker makes it as long as it needs to be, and fills it.
@__dagsmith_ranges = constant [1 x ptr] zeroinitializer

; Not `memcpy` and `memset`: a program may have its own, which may use its variables.
define void @__dagsmith_copy(ptr %start, ptr %end, ptr %image) {
entry:
  br label %test
test:
  %source = phi ptr [ %image, %entry ], [ %source.next, %copy ]
  %target = phi ptr [ %start, %entry ], [ %target.next, %copy ]
  %more = icmp ne ptr %target, %end
  br i1 %more, label %copy, label %done
copy:
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %source.next = getelementptr i8, ptr %source, i32 1
  %target.next = getelementptr i8, ptr %target, i32 1
  br label %test
done:
  ret void
}

; An entry is a start, an end, and the image to copy. If that is the start itself, the range is cleared.
define void @__dagsmith_prepare_ranges() {
entry:
  br label %test
test:
  %range = phi ptr [ @__dagsmith_ranges, %entry ], [ %next, %copy ], [ %next, %clear ]
  %end.at = getelementptr ptr, ptr %range, i32 1
  %image.at = getelementptr ptr, ptr %range, i32 2
  %next = getelementptr ptr, ptr %range, i32 3
  %start = load volatile ptr, ptr %range
  %end = load volatile ptr, ptr %end.at
  %image = load volatile ptr, ptr %image.at
  %more = icmp ne ptr %start, %end
  br i1 %more, label %choose, label %done
choose:
  %has.image = icmp ne ptr %image, %start
  br i1 %has.image, label %copy, label %clear
copy:
  call void @__dagsmith_copy(ptr %start, ptr %end, ptr %image)
  br label %test
clear:
  %zero = phi ptr [ %start, %choose ], [ %zero.next, %clear ]
  store i8 0, ptr %zero
  %zero.next = getelementptr i8, ptr %zero, i32 1
  %clears = icmp ne ptr %zero.next, %end
  br i1 %clears, label %clear, label %test
done:
  ret void
}

define void @__start() noreturn {
entry:
  call void @__dagsmith_prepare_ranges()                                           ; if start.by.table
  call void @__dagsmith_copy(ptr @__data_start, ptr @__data_end, ptr @__data_load) ; if start.by.copy
  br label %test                                                                   ; unless start.by.table
test:                                                                              ; unless start.by.table
  %zero = phi ptr [ @__bss_start, %entry ], [ %zero.next, %clear ]                 ; unless start.by.table
  %clears = icmp ne ptr %zero, @__bss_end                                          ; unless start.by.table
  br i1 %clears, label %clear, label %run                                          ; unless start.by.table
clear:                                                                             ; unless start.by.table
  store i8 0, ptr %zero                                                            ; unless start.by.table
  %zero.next = getelementptr i8, ptr %zero, i32 1                                  ; unless start.by.table
  br label %test                                                                   ; unless start.by.table
run:                                                                               ; unless start.by.table
  call void @__dagsmith_call_each(ptr @__preinit_array_start, ptr @__preinit_array_end, $size 1) ; if .preinit_array
  call void @__dagsmith_call_each(ptr @__init_array_start, ptr @__init_array_end, $size 1)       ; if .init_array
  %status = call $int @main($int 0, ptr @__dagsmith_arguments)
  call void @exit($int %status)
  unreachable
}

define void @__dagsmith_call_each(ptr %first, ptr %end, $size %step) {
entry:
  br label %test
test:
  %at = phi ptr [ %first, %entry ], [ %next, %call ]
  %more = icmp ne ptr %at, %end
  br i1 %more, label %call, label %done
call:
  %routine = load ptr, ptr %at
  call void %routine()
  %next = getelementptr ptr, ptr %at, $size %step
  br label %test
done:
  ret void
}

define void @exit($int %status) noreturn {
  call void @__call_exitprocs($int %status, ptr null)                ; if __call_exitprocs
  %last = getelementptr ptr, ptr @__fini_array_end, i32 -1
  %before = getelementptr ptr, ptr @__fini_array_start, i32 -1
  call void @__dagsmith_call_each(ptr %last, ptr %before, $size -1)  ; if .fini_array
  call $int @__dagsmith_flush_files()                                ; if __dagsmith_flush_files
  call void @_Exit($int %status)
  unreachable
}

;; $name = _Exit | _exit

define void @$name($int %status) noreturn {
entry:
  %wide = zext $int %status to i128
  %stored = trunc i128 %wide to $exit
  store volatile $exit %stored, ptr @__exit_port
  br label %halt
halt:
  br label %halt
}

;; $name = abort | __stack_chk_fail

; SIGABRT is 6, for which a shell reports 134.
define void @$name() noreturn {
  call $int @raise($int 6)  ; if raise
  call void @_Exit($int 134)
  unreachable
}

;;

@__stack_chk_guard = constant $size -246
