; An interrupt handler copies the static frames that it may overwrite to its stack, and back. The linker gathers them.

;; $name $from $to = save frame copy | restore copy frame

define void @__$name$_frames(ptr %buffer) {
entry:
  br label %test
test:
  %frame = phi ptr [ @__shared_frames_start, %entry ], [ %frame.next, %step ]
  %copy = phi ptr [ %buffer, %entry ], [ %copy.next, %step ]
  %more = icmp ult ptr %frame, @__shared_frames_end
  br i1 %more, label %step, label %done
step:
  %byte = load volatile i8, ptr %$from
  store volatile i8 %byte, ptr %$to
  %frame.next = getelementptr i8, ptr %frame, i32 1
  %copy.next = getelementptr i8, ptr %copy, i32 1
  br label %test
done:
  ret void
}
