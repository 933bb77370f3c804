; An expansion is shared whole or not at all, since the linker rewrites it as one.
;; code: --target x86_64
;; count: 2 __tls_get_addr

@one = external thread_local global i32
@two = external thread_local global i32

define i32 @f(i1 %which) {
  br i1 %which, label %a, label %b
a:
  %x = load i32, ptr @one
  br label %out
b:
  %y = load i32, ptr @two
  br label %out
out:
  %z = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %z
}
