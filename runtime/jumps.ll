; `setjmp` and `longjmp`, for any CPU.
;
; Both claim to overwrite every register that a callee preserves, and need no other room. So they get the same frame,
; which holds those registers and the return address. `setjmp` copies its frame to the buffer, after its bounds.
; `longjmp` moves the stack pointer back there and puts the copy in place. Its epilogue then returns from `setjmp`.

define signext $int @setjmp(ptr %buffer) noredzone {
entry:
  call void asm sideeffect "", "$preserved"()
  %pointer = call $size @llvm.read_register(metadata !{!"$sp"})
  %stack = inttoptr $size %pointer to ptr
  %bottom = getelementptr i8, ptr %stack, i32 $stack.bias
  %top = call ptr @llvm.eh.dwarf.cfa(i32 0)
  %top.at = getelementptr ptr, ptr %buffer, i32 1
  %first = getelementptr ptr, ptr %buffer, i32 2
  store ptr %bottom, ptr %buffer
  store ptr %top, ptr %top.at
  br label %copy
copy:
  %from = phi ptr [ %bottom, %entry ], [ %from.next, %copy ]
  %to = phi ptr [ %first, %entry ], [ %to.next, %copy ]
  %cell = load volatile $cell, ptr %from
  store $cell %cell, ptr %to
  %from.next = getelementptr $cell, ptr %from, i32 1
  %to.next = getelementptr $cell, ptr %to, i32 1
  %more = icmp ne ptr %from.next, %top
  br i1 %more, label %copy, label %done
done:
  ret $int 0
}

define signext $int @longjmp(ptr %buffer, $int %value) noredzone {
entry:
  call void asm sideeffect "", "$preserved"()
  ; Few values are live at once, since a spill would make this frame the larger.
  %own.pointer = call $size @llvm.read_register(metadata !{!"$sp"})
  %own.top = call ptr @llvm.eh.dwarf.cfa(i32 0)
  %own.end = ptrtoint ptr %own.top to $size
  %own.size = sub $size %own.end, %own.pointer
  br label %compare
compare:
  %top.at = getelementptr ptr, ptr %buffer, i32 1
  %top = load ptr, ptr %top.at
  %bottom = load ptr, ptr %buffer
  %lowest = ptrtoint ptr %bottom to $size
  %pointer = sub $size %lowest, $stack.bias
  %moved.end = add $size %pointer, %own.size
  %end = ptrtoint ptr %top to $size
  %is.alike = icmp eq $size %moved.end, %end
  br i1 %is.alike, label %move, label %damaged
damaged:
  br label %damaged
move:
  %first = getelementptr ptr, ptr %buffer, i32 2
  call void @llvm.write_register(metadata !{!"$sp"}, $size %pointer)
  br label %copy
copy:
  %from = phi ptr [ %first, %move ], [ %from.next, %copy ]
  %to = phi ptr [ %bottom, %move ], [ %to.next, %copy ]
  %cell = load $cell, ptr %from
  store volatile $cell %cell, ptr %to
  %from.next = getelementptr $cell, ptr %from, i32 1
  %to.next = getelementptr $cell, ptr %to, i32 1
  %more = icmp ne ptr %to.next, %top
  br i1 %more, label %copy, label %done
done:
  %result = call $int @llvm.umax($int %value, $int 1)
  ret $int %result
}
