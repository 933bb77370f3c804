; How a program starts and ends. The linker defines the addresses.

@__dagsmith_arguments = global [1 x ptr] zeroinitializer

; Not `memcpy` and `memset`: a program may have its own, which may use its variables.
define void @__start() noreturn {
entry:
  br label %copy.test
copy.test:
  %source = phi ptr [ @__data_load, %entry ], [ %source.next, %copy ]
  %target = phi ptr [ @__data_start, %entry ], [ %target.next, %copy ]
  %copies = icmp ne ptr %target, @__data_end
  br i1 %copies, label %copy, label %clear.test
copy:
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %source.next = getelementptr i8, ptr %source, i32 1
  %target.next = getelementptr i8, ptr %target, i32 1
  br label %copy.test
clear.test:
  %zero = phi ptr [ @__bss_start, %copy.test ], [ %zero.next, %clear ]
  %clears = icmp ne ptr %zero, @__bss_end
  br i1 %clears, label %clear, label %run
clear:
  store i8 0, ptr %zero
  %zero.next = getelementptr i8, ptr %zero, i32 1
  br label %clear.test
run:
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
  call void @_Exit($int %status)
  unreachable
}

;; $name = _Exit | _exit

define void @$name($int %status) noreturn {
entry:
  store volatile $int %status, ptr @__exit_port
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
