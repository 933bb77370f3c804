; Calls with `nomerge` keep their own return addresses.
;; compile: --target x86_64
;; has apart: (?s)callq\s+report.*callq\s+report
;; lacks merged: (?s)callq\s+report.*callq\s+report

declare void @report()
declare void @after()

define void @apart(i1 %c, ptr %p) {
  br i1 %c, label %a, label %b
a:
  store volatile i32 1, ptr %p
  call void @report() nomerge
  br label %done
b:
  store volatile i32 2, ptr %p
  call void @report() nomerge
  br label %done
done:
  call void @after()
  ret void
}

define void @merged(i1 %c, ptr %p) {
  br i1 %c, label %a, label %b
a:
  store volatile i32 1, ptr %p
  call void @report()
  br label %done
b:
  store volatile i32 2, ptr %p
  call void @report()
  br label %done
done:
  call void @after()
  ret void
}
