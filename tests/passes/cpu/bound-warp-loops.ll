; RUN: heddle-opt bound-warp-loops %s | FileCheck %s

; CHECK-LABEL: @first_warps(
; CHECK: br i1 %works, label %work, label %done
define void @first_warps(ptr %p, i32 %active) {
entry:
  br label %warp
warp:
  %thread = phi i32 [0, %entry], [%next, %latch]
  %works = icmp ult i32 %thread, %active
  br i1 %works, label %work, label %latch
work:
  store i32 %thread, ptr %p
  br label %latch
latch:
  %next = add nuw nsw i32 %thread, 32
  %more = icmp ult i32 %next, 256
  br i1 %more, label %warp, label %done
done:
  ret void
}

; CHECK-LABEL: @last_warps(
; CHECK: br i1 %works, label %work, label %latch
define void @last_warps(ptr %p, i32 %idle) {
entry:
  br label %warp
warp:
  %thread = phi i32 [0, %entry], [%next, %latch]
  %works = icmp uge i32 %thread, %idle
  br i1 %works, label %work, label %latch
work:
  store i32 %thread, ptr %p
  br label %latch
latch:
  %next = add nuw nsw i32 %thread, 32
  %more = icmp ult i32 %next, 256
  br i1 %more, label %warp, label %done
done:
  ret void
}

; CHECK-LABEL: @every_warp_stores(
; CHECK: br i1 %works, label %work, label %latch
define void @every_warp_stores(ptr %p, ptr %q, i32 %active) {
entry:
  br label %warp
warp:
  %thread = phi i32 [0, %entry], [%next, %latch]
  %works = icmp ult i32 %thread, %active
  br i1 %works, label %work, label %latch
work:
  store i32 %thread, ptr %p
  br label %latch
latch:
  store i32 %thread, ptr %q
  %next = add nuw nsw i32 %thread, 32
  %more = icmp ult i32 %next, 256
  br i1 %more, label %warp, label %done
done:
  ret void
}
