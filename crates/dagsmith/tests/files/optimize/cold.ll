; A callee of middling size is inlined only where speed matters.
;; ir: --optimize --target x86_64
;; lacks usual: @work
;; has failing: call void @work
;; has unlikely: call void @work
;; count cleaning: 1 call void @work

@sink = global i32 0

declare void @abort() noreturn
declare void @risky()
declare i32 @personality(...)

define dso_local void @work() {
  %a = load volatile i32, ptr @sink  %b = load volatile i32, ptr @sink  %c = load volatile i32, ptr @sink
  %d = mul i32 %a, %b  %e = mul i32 %d, %c  %f = xor i32 %e, %a  %g = mul i32 %f, %b
  store volatile i32 %d, ptr @sink  store volatile i32 %e, ptr @sink
  store volatile i32 %f, ptr @sink  store volatile i32 %g, ptr @sink
  ret void
}

define void @usual(i1 %c) {
  br i1 %c, label %then, label %done
then:
  call void @work()
  br label %done
done:
  ret void
}

define void @failing(i1 %c, i1 %d) {
  br i1 %c, label %then, label %done
then:
  call void @work()
  br i1 %d, label %more, label %fail
more:
  call void @risky()
  br label %fail
fail:
  call void @abort()
  unreachable
done:
  ret void
}

define void @unlikely(i1 %c) {
  br i1 %c, label %then, label %done, !prof !{!"branch_weights", i32 1, i32 2000}
then:
  call void @work()
  br label %done
done:
  ret void
}

define void @cleaning() personality ptr @personality {
  invoke void @risky() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  call void @work()
  br label %done
done:
  call void @work()
  ret void
}
