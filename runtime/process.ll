; How a program starts and ends. The linker defines the addresses.

@__dagsmith_arguments = global [1 x ptr] zeroinitializer

define void @__start() noreturn {
  %data = sub $size ptrtoint (ptr @__data_end to $size), ptrtoint (ptr @__data_start to $size)
  %zeros = sub $size ptrtoint (ptr @__bss_end to $size), ptrtoint (ptr @__bss_start to $size)
  call void @__dagsmith_initialize(ptr @__data_start, ptr @__data_load, $size %data, $size 1)
  call void @__dagsmith_initialize(ptr @__bss_start, ptr @__dagsmith_zero, $size %zeros, $size 0)
  call void @__dagsmith_call_each(ptr @__preinit_array_start, ptr @__init_array_end, $size 1)
  %status = call $int @main($int 0, ptr @__dagsmith_arguments)
  call void @exit($int %status)
  unreachable
}

@__dagsmith_zero = constant i8 0

; Not `memcpy` and `memset`: a program may have its own, which may use its variables.
define void @__dagsmith_initialize(ptr %to, ptr %from, $size %count, $size %stride) {
entry:
  %end = getelementptr i8, ptr %to, $size %count
  br label %test
test:
  %source = phi ptr [ %from, %entry ], [ %source.next, %copy ]
  %target = phi ptr [ %to, %entry ], [ %target.next, %copy ]
  %more = icmp ne ptr %target, %end
  br i1 %more, label %copy, label %done
copy:
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %source.next = getelementptr i8, ptr %source, $size %stride
  %target.next = getelementptr i8, ptr %target, i32 1
  br label %test
done:
  ret void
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
  %last = getelementptr ptr, ptr @__fini_array_end, i32 -1
  %before = getelementptr ptr, ptr @__fini_array_start, i32 -1
  call void @__dagsmith_call_each(ptr %last, ptr %before, $size -1)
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

; 134 is what a shell reports for SIGABRT.
define void @$name() noreturn {
  call void @_Exit($int 134)
  unreachable
}

;;

@__stack_chk_guard = constant $size -246

; One processor sees its own accesses in order.
define void @__sync_synchronize() {
  ret void
}
