; The heap is a row of blocks. Each starts with two words: the next free block, if it is free itself, and its size. The
; free blocks are listed by address, and no two of them touch. `malloc` takes the first that is large enough.

;; $Block = {ptr,$size}

; The address after the last block, or zero before the first call. The simulator keeps the stack above it.
@__heap_break = global $size 0
; The head of the list, as an empty block.
@__dagsmith_free_blocks = global $Block zeroinitializer

; The size of the block for some bytes. One that would overflow becomes too large for any heap.
define $size @__dagsmith_block_size($size %bytes) {
  %header = add $size $word, $word
  %mask = sub $size 0, %header
  %slack = add $size %header, -1
  %extra = add $size %header, %slack
  %padded = call $size @llvm.uadd.sat($size %bytes, $size %extra)
  %wanted = and $size %padded, %mask
  ret $size %wanted
}

define ptr @malloc($size %bytes) {
entry:
  %wanted = call $size @__dagsmith_block_size($size %bytes)
  %known = load $size, ptr @__heap_break
  %top = call $size @llvm.umax($size %known, $size ptrtoint (ptr @__dagsmith_first_block to $size))
  br label %scan
scan:
  %previous = phi ptr [ @__dagsmith_free_blocks, %entry ], [ %block, %small ]
  %block = load ptr, ptr %previous
  %ends = icmp eq ptr %block, null
  br i1 %ends, label %grow, label %look
look:
  %size.at = getelementptr $Block, ptr %block, i32 0, i32 1
  %size = load $size, ptr %size.at
  %fits = icmp uge $size %size, %wanted
  br i1 %fits, label %found, label %small
small:
  %address = ptrtoint ptr %block to $size
  %end = add $size %address, %size
  %is.last = icmp eq $size %end, %top
  br i1 %is.last, label %grow, label %scan
found:
  %next = load ptr, ptr %block
  %spare = sub $size %size, %wanted
  %is.exact = icmp eq $size %spare, 0
  br i1 %is.exact, label %take, label %split
split:
  %rest = getelementptr i8, ptr %block, $size %wanted
  %rest.size.at = getelementptr $Block, ptr %rest, i32 0, i32 1
  store ptr %next, ptr %rest
  store $size %spare, ptr %rest.size.at
  br label %take
grow:
  %start = phi $size [ %top, %scan ], [ %address, %small ]
  %room = call $size @llvm.usub.sat($size ptrtoint (ptr @__heap_end to $size), $size %start)
  %has.room = icmp ule $size %wanted, %room
  br i1 %has.room, label %extend, label %fail
extend:
  %break = add $size %start, %wanted
  store $size %break, ptr @__heap_break
  %fresh = inttoptr $size %start to ptr
  br label %take
take:
  %taken = phi ptr [ %block, %found ], [ %block, %split ], [ %fresh, %extend ]
  %successor = phi ptr [ %next, %found ], [ %rest, %split ], [ null, %extend ]
  store ptr %successor, ptr %previous
  %taken.size.at = getelementptr $Block, ptr %taken, i32 0, i32 1
  store $size %wanted, ptr %taken.size.at
  %memory = getelementptr $Block, ptr %taken, i32 1
  ret ptr %memory
fail:
  ; 12 is ENOMEM.
  store $int 12, ptr @errno  ; if errno
  ret ptr null
}

; Makes `next` follow a free block in the list, or become part of it if they touch.
define void @__dagsmith_chain_blocks(ptr %block, ptr %next) {
entry:
  %size.at = getelementptr $Block, ptr %block, i32 0, i32 1
  %size = load $size, ptr %size.at
  %end = getelementptr i8, ptr %block, $size %size
  %touch = icmp eq ptr %end, %next
  br i1 %touch, label %join, label %done
join:
  %more.at = getelementptr $Block, ptr %next, i32 0, i32 1
  %more = load $size, ptr %more.at
  %sum = add $size %size, %more
  store $size %sum, ptr %size.at
  %after = load ptr, ptr %next
  br label %done
done:
  %successor = phi ptr [ %next, %entry ], [ %after, %join ]
  store ptr %successor, ptr %block
  ret void
}

define void @free(ptr %memory) {
entry:
  %block = getelementptr $Block, ptr %memory, i32 -1
  %nothing = icmp eq ptr %memory, null
  br i1 %nothing, label %done, label %scan
scan:
  %previous = phi ptr [ @__dagsmith_free_blocks, %entry ], [ %next, %scan ]
  %next = load ptr, ptr %previous
  ; The null pointer that ends the list wraps around.
  %before = getelementptr i8, ptr %next, i32 -1
  %is.earlier = icmp ult ptr %before, %block
  br i1 %is.earlier, label %scan, label %insert
insert:
  call void @__dagsmith_chain_blocks(ptr %block, ptr %next)
  call void @__dagsmith_chain_blocks(ptr %previous, ptr %block)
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
  %nothing = icmp eq ptr %old, null
  br i1 %nothing, label %fresh, label %measure
fresh:
  %first = tail call ptr @malloc($size %bytes)
  ret ptr %first
measure:
  %wanted = call $size @__dagsmith_block_size($size %bytes)
  %size.at = getelementptr $size, ptr %old, i32 -1
  %size = load $size, ptr %size.at
  %grows = icmp ugt $size %wanted, %size
  br i1 %grows, label %allocate, label %stay
stay:
  %is.same = icmp eq $size %wanted, %size
  br i1 %is.same, label %done, label %shrink
shrink:
  %spare = sub $size %size, %wanted
  %rest = getelementptr i8, ptr %old, $size %wanted
  %rest.size.at = getelementptr $size, ptr %rest, i32 -1
  store $size %wanted, ptr %size.at
  store $size %spare, ptr %rest.size.at
  br label %release
allocate:
  %new = call ptr @malloc($size %bytes)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %done, label %move
move:
  %header = add $size $word, $word
  %held = sub $size %size, %header
  call ptr @memcpy(ptr %new, ptr %old, $size %held)
  br label %release
release:
  %unused = phi ptr [ %rest, %shrink ], [ %old, %move ]
  %kept = phi ptr [ %old, %shrink ], [ %new, %move ]
  call void @free(ptr %unused)
  br label %done
done:
  %result = phi ptr [ %old, %stay ], [ %new, %allocate ], [ %kept, %release ]
  ret ptr %result
}

define ptr @aligned_alloc($size %alignment, $size %bytes) {
entry:
  %padded = call $size @llvm.uadd.sat($size %bytes, $size %alignment)
  %low = add $size %alignment, -1
  %changed = xor $size %alignment, %low
  %is.power = icmp ugt $size %changed, %low
  %asked = select i1 %is.power, $size %padded, $size -1
  %memory = call ptr @malloc($size %asked)
  %address = ptrtoint ptr %memory to $size
  %negated = sub $size 0, %address
  %gap = and $size %negated, %low
  %is.aligned = icmp eq $size %gap, 0
  br i1 %is.aligned, label %done, label %skip
skip:
  %size.at = getelementptr $size, ptr %memory, i32 -1
  %size = load $size, ptr %size.at
  %left = sub $size %size, %gap
  %rest = getelementptr i8, ptr %memory, $size %gap
  %rest.size.at = getelementptr $size, ptr %rest, i32 -1
  store $size %gap, ptr %size.at
  store $size %left, ptr %rest.size.at
  call void @free(ptr %memory)
  br label %done
done:
  %result = phi ptr [ %memory, %entry ], [ %rest, %skip ]
  ret ptr %result
}
