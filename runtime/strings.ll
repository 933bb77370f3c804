; <string.h>, a byte at a time.

define ptr @memcpy(ptr %to, ptr %from, $size %count) {
entry:
  %end = getelementptr i8, ptr %from, $size %count
  br label %test
test:
  %source = phi ptr [ %from, %entry ], [ %source.next, %copy ]
  %target = phi ptr [ %to, %entry ], [ %target.next, %copy ]
  %more = icmp ne ptr %source, %end
  br i1 %more, label %copy, label %done
copy:
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %source.next = getelementptr i8, ptr %source, i32 1
  %target.next = getelementptr i8, ptr %target, i32 1
  br label %test
done:
  ret ptr %to
}

; A program may bring a `memcpy` that cannot take any overlap, so both directions are here.
define ptr @memmove(ptr %to, ptr %from, $size %count) {
entry:
  %forward = icmp ult ptr %to, %from
  %last = add $size %count, -1
  %first = select i1 %forward, $size 0, $size %last
  %end = select i1 %forward, $size %count, $size -1
  %step = select i1 %forward, $size 1, $size -1
  br label %test
test:
  %at = phi $size [ %first, %entry ], [ %next, %copy ]
  %more = icmp ne $size %at, %end
  br i1 %more, label %copy, label %done
copy:
  %source = getelementptr i8, ptr %from, $size %at
  %target = getelementptr i8, ptr %to, $size %at
  %byte = load i8, ptr %source
  store i8 %byte, ptr %target
  %next = add $size %at, %step
  br label %test
done:
  ret ptr %to
}

define ptr @memset(ptr %to, $int %value, $size %count) {
entry:
  %byte = trunc $int %value to i8
  %end = getelementptr i8, ptr %to, $size %count
  br label %test
test:
  %at = phi ptr [ %to, %entry ], [ %next, %fill ]
  %more = icmp ne ptr %at, %end
  br i1 %more, label %fill, label %done
fill:
  store i8 %byte, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  br label %test
done:
  ret ptr %to
}

define ptr @memchr(ptr %start, $int %value, $size %count) {
entry:
  %wanted = trunc $int %value to i8
  %end = getelementptr i8, ptr %start, $size %count
  br label %test
test:
  %at = phi ptr [ %start, %entry ], [ %next, %look ]
  %more = icmp ne ptr %at, %end
  br i1 %more, label %look, label %done
look:
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %found = icmp eq i8 %byte, %wanted
  br i1 %found, label %done, label %test
done:
  %result = phi ptr [ null, %test ], [ %at, %look ]
  ret ptr %result
}

;; $name $stops = memcmp false | bcmp false | strncmp true

define signext $int @$name(ptr %left, ptr %right, $size %count) {
entry:
  br label %test
test:
  %at = phi $size [ 0, %entry ], [ %next, %look ]
  %more = icmp ne $size %at, %count
  br i1 %more, label %look, label %done
look:
  %p = getelementptr i8, ptr %left, $size %at
  %q = getelementptr i8, ptr %right, $size %at
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %wide.a = zext i8 %a to $int
  %wide.b = zext i8 %b to $int
  %difference = sub $int %wide.a, %wide.b
  %next = add $size %at, 1
  %differ = icmp ne $int %difference, 0
  %zero = icmp eq $int %wide.a, 0
  %ends = and i1 %zero, $stops
  %stop = or i1 %differ, %ends
  br i1 %stop, label %done, label %test
done:
  %result = phi $int [ 0, %test ], [ %difference, %look ]
  ret $int %result
}

;;

define signext $int @strcmp(ptr %left, ptr %right) {
  %result = tail call signext $int @strncmp(ptr %left, ptr %right, $size -1)
  ret $int %result
}

define $size @strnlen(ptr %text, $size %most) {
entry:
  br label %test
test:
  %length = phi $size [ 0, %entry ], [ %next, %look ]
  %more = icmp ne $size %length, %most
  br i1 %more, label %look, label %done
look:
  %at = getelementptr i8, ptr %text, $size %length
  %byte = load i8, ptr %at
  %next = add $size %length, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %test
done:
  ret $size %length
}

define $size @strlen(ptr %text) {
  %length = tail call $size @strnlen(ptr %text, $size -1)
  ret $size %length
}

; Copies at most `most` characters and a zero, and returns the address of that.
define ptr @__dagsmith_copy_string(ptr %to, ptr %from, $size %most) {
  %length = call $size @strnlen(ptr %from, $size %most)
  call ptr @memcpy(ptr %to, ptr %from, $size %length)
  %end = getelementptr i8, ptr %to, $size %length
  store i8 0, ptr %end
  ret ptr %end
}

define ptr @stpcpy(ptr %to, ptr %from) {
  %end = tail call ptr @__dagsmith_copy_string(ptr %to, ptr %from, $size -1)
  ret ptr %end
}

define ptr @strcpy(ptr %to, ptr %from) {
  call ptr @__dagsmith_copy_string(ptr %to, ptr %from, $size -1)
  ret ptr %to
}

define ptr @strncpy(ptr %to, ptr %from, $size %count) {
  %length = call $size @strnlen(ptr %from, $size %count)
  %end = getelementptr i8, ptr %to, $size %length
  %rest = sub $size %count, %length
  call ptr @memset(ptr %end, $int 0, $size %rest)
  call ptr @memcpy(ptr %to, ptr %from, $size %length)
  ret ptr %to
}

define ptr @strncat(ptr %to, ptr %from, $size %most) {
  %length = call $size @strnlen(ptr %to, $size -1)
  %end = getelementptr i8, ptr %to, $size %length
  call ptr @__dagsmith_copy_string(ptr %end, ptr %from, $size %most)
  ret ptr %to
}

define ptr @strcat(ptr %to, ptr %from) {
  %result = tail call ptr @strncat(ptr %to, ptr %from, $size -1)
  ret ptr %result
}

define ptr @strchr(ptr %text, $int %value) {
  %length = call $size @strnlen(ptr %text, $size -1)
  %count = add $size %length, 1
  %found = tail call ptr @memchr(ptr %text, $int %value, $size %count)
  ret ptr %found
}

define ptr @strrchr(ptr %text, $int %value) {
entry:
  %wanted = trunc $int %value to i8
  br label %look
look:
  %at = phi ptr [ %text, %entry ], [ %next, %look ]
  %earlier = phi ptr [ null, %entry ], [ %last, %look ]
  %byte = load i8, ptr %at
  %found = icmp eq i8 %byte, %wanted
  %last = select i1 %found, ptr %at, ptr %earlier
  %next = getelementptr i8, ptr %at, i32 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %look
done:
  ret ptr %last
}

define ptr @strstr(ptr %text, ptr %wanted) {
entry:
  %length = call $size @strnlen(ptr %wanted, $size -1)
  br label %try
try:
  %at = phi ptr [ %text, %entry ], [ %next, %advance ]
  %order = call signext $int @strncmp(ptr %at, ptr %wanted, $size %length)
  %found = icmp eq $int %order, 0
  br i1 %found, label %done, label %advance
advance:
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i32 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %try
done:
  %result = phi ptr [ %at, %try ], [ null, %advance ]
  ret ptr %result
}
