;; compile: --target x86_64
;; has characters: %fs:40
;; lacks short: %fs:40
;; has shorter_limit: %fs:40
;; lacks integers: %fs:40
;; lacks few: %fs:40
;; has strong_array: %fs:40
;; lacks strong_fields: %fs:40
;; has strong_beyond: %fs:40
;; has tail: (?s)%fs:40.*%fs:40.*jmp\s+use
;; has throws: (?s)%fs:40.*%fs:40.*call\w*\s+throw

declare void @use(ptr)
declare void @throw(ptr) noreturn

define void @characters() ssp {
  %room = alloca { i32, [8 x i8] }
  call void @use(ptr %room)
  ret void
}

define void @short() ssp {
  %room = alloca [7 x i8]
  call void @use(ptr %room)
  ret void
}

define void @shorter_limit() ssp "stack-protector-buffer-size"="4" {
  %room = alloca [4 x i8]
  call void @use(ptr %room)
  ret void
}

define void @integers() ssp {
  %room = alloca [100 x i32]
  call void @use(ptr %room)
  ret void
}

define void @few() ssp {
  %room = alloca i8, i32 3
  call void @use(ptr %room)
  ret void
}

define void @strong_array() sspstrong {
  %room = alloca [1 x i32]
  store volatile i32 1, ptr %room
  ret void
}

define void @strong_fields() sspstrong {
  %pair = alloca { i32, i32 }
  %second = getelementptr i8, ptr %pair, i64 4
  store volatile i32 1, ptr %second
  ret void
}

define void @strong_beyond() sspstrong {
  %pair = alloca { i32, i32 }
  %second = getelementptr i8, ptr %pair, i64 4
  store volatile i64 1, ptr %second
  ret void
}

define void @tail() sspreq {
  tail call void @use(ptr null)
  ret void
}

define void @throws() ssp {
  %room = alloca [64 x i8]
  call void @throw(ptr %room)
  unreachable
}
