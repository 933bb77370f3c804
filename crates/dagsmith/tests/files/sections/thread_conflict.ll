;; error: --target x86_64
;; has: the section `both` cannot hold both thread-local variables and others
;; has: conflict.ll:5:
@mine = thread_local global i32 1, section "both"
@ours = global i32 2, section "both"
