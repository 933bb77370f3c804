; The heap is a row of blocks. Each starts with two words, of which the first is its size, plus one while it is in use.
; `malloc` takes the first free one that is large enough, and joins free neighbours on its way.

; The address after the last block, or zero before the first call.
@__dagsmith_heap_top = global $size 0

define ptr @malloc($size %bytes) {
entry:
  %header = add $size $word, $word
  %mask = sub $size 0, %header
  %slack = add $size %header, -1
  %extra = add $size %header, %slack
  %padded = add $size %bytes, %extra
  %wanted = and $size %padded, %mask
  %unaligned = add $size ptrtoint (ptr @__heap_start to $size), %slack
  %first = and $size %unaligned, %mask
  %known = load $size, ptr @__dagsmith_heap_top
  %top = call $size @llvm.umax($size %known, $size %first)
  %wraps = icmp ult $size %padded, %bytes
  br i1 %wraps, label %fail, label %scan
scan:
  ; Everything from `start` up to `at` is free.
  %start = phi $size [ %first, %entry ], [ %start.next, %step ]
  %at = phi $size [ %first, %entry ], [ %next, %step ]
  %free = sub $size %at, %start
  %enough = icmp uge $size %free, %wanted
  br i1 %enough, label %split, label %look
look:
  %ends = icmp eq $size %at, %top
  br i1 %ends, label %grow, label %step
step:
  %block = inttoptr $size %at to ptr
  %tag = load $size, ptr %block
  %length = and $size %tag, -2
  %next = add $size %at, %length
  %in.use = trunc $size %tag to i1
  %start.next = select i1 %in.use, $size %next, $size %start
  br label %scan
split:
  %spare = sub $size %free, %wanted
  %exact = icmp eq $size %spare, 0
  br i1 %exact, label %take, label %keep
keep:
  %after = add $size %start, %wanted
  %rest = inttoptr $size %after to ptr
  store $size %spare, ptr %rest
  br label %take
grow:
  %room = call $size @llvm.usub.sat($size ptrtoint (ptr @__heap_end to $size), $size %start)
  %fits = icmp ule $size %wanted, %room
  br i1 %fits, label %extend, label %fail
extend:
  %top.next = add $size %start, %wanted
  store $size %top.next, ptr @__dagsmith_heap_top
  br label %take
take:
  %taken = inttoptr $size %start to ptr
  %marked = or $size %wanted, 1
  store $size %marked, ptr %taken
  %result = getelementptr $size, ptr %taken, i32 2
  ret ptr %result
fail:
  ret ptr null
}

define void @free(ptr %memory) {
entry:
  %nothing = icmp eq ptr %memory, null
  br i1 %nothing, label %done, label %release
release:
  %block = getelementptr $size, ptr %memory, i32 -2
  %tag = load $size, ptr %block
  %length = and $size %tag, -2
  store $size %length, ptr %block
  br label %done
done:
  ret void
}

define ptr @calloc($size %count, $size %each) {
entry:
  %product = call { $size, i1 } @llvm.umul.with.overflow($size %count, $size %each)
  %exact = extractvalue { $size, i1 } %product, 0
  %overflows = extractvalue { $size, i1 } %product, 1
  %bytes = select i1 %overflows, $size -1, $size %exact
  %memory = call ptr @malloc($size %bytes)
  %failed = icmp eq ptr %memory, null
  %cleared = select i1 %failed, $size 0, $size %bytes
  %result = tail call ptr @memset(ptr %memory, $int 0, $size %cleared)
  ret ptr %result
}

define ptr @realloc(ptr %old, $size %bytes) {
entry:
  %new = call ptr @malloc($size %bytes)
  %failed = icmp eq ptr %new, null
  %nothing = icmp eq ptr %old, null
  %skips = or i1 %failed, %nothing
  br i1 %skips, label %done, label %move
move:
  %block = getelementptr $size, ptr %old, i32 -2
  %tag = load $size, ptr %block
  %header = add $size $word, $word
  %overhead = or $size %header, 1
  %held = sub $size %tag, %overhead
  %count = call $size @llvm.umin($size %held, $size %bytes)
  call ptr @memcpy(ptr %new, ptr %old, $size %count)
  call void @free(ptr %old)
  br label %done
done:
  ret ptr %new
}
