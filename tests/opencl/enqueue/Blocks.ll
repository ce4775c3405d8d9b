; Blocks and pipes as SPIR 2.0 spells them: handles are pointers, and functions bind the captures.

target triple = "spir64-unknown-unknown"

%range = type { i32, [3 x i64], [3 x i64], [3 x i64] }

define internal spir_func void @count(ptr %captures) {
  %r = load ptr addrspace(1), ptr %captures
  %old = atomicrmw add ptr addrspace(1) %r, i32 1 monotonic
  ret void
}

define internal spir_func void @copy(ptr %captures, ptr addrspace(3) %tile) {
  %r = load ptr addrspace(1), ptr %captures
  %count = load i32, ptr addrspace(1) %r
  store volatile i32 %count, ptr addrspace(3) %tile
  %back = load volatile i32, ptr addrspace(3) %tile
  %r1 = getelementptr i32, ptr addrspace(1) %r, i64 1
  store i32 %back, ptr addrspace(1) %r1
  ret void
}

define spir_kernel void @put(ptr addrspace(1) %pipe) {
  %value = alloca i32
  store i32 42, ptr %value
  %packet = addrspacecast ptr %value to ptr addrspace(4)
  %id = call spir_func ptr @_Z18reserve_write_pipePU3AS18ocl_pipejjj(ptr addrspace(1) %pipe, i32 1, i32 4, i32 4)
  %wrote = call spir_func i32 @_Z10write_pipePU3AS18ocl_pipe13ocl_reserveidjPU3AS4vjj(ptr addrspace(1) %pipe, ptr %id, i32 0, ptr addrspace(4) %packet, i32 4, i32 4)
  call spir_func void @_Z17commit_write_pipePU3AS18ocl_pipe13ocl_reserveidjj(ptr addrspace(1) %pipe, ptr %id, i32 4, i32 4)
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %r, ptr addrspace(1) %pipe) {
  %captures = alloca ptr addrspace(1)
  %three = alloca %range
  %event = alloca ptr
  store ptr addrspace(1) %r, ptr %captures
  %counter = call spir_func ptr @spir_block_bind(ptr @count, i32 8, i32 8, ptr %captures)
  %copier = call spir_func ptr @spir_block_bind(ptr @copy, i32 8, i32 8, ptr %captures)

  %function = call spir_func ptr @spir_get_block_invoke(ptr %counter)
  %context = call spir_func ptr @spir_get_block_context(ptr %counter)
  call spir_func void %function(ptr %context)

  %queue = call spir_func ptr @_Z17get_default_queuev()
  call spir_func void @_Z10ndrange_1Dm(ptr sret(%range) %three, i64 3)
  %events = addrspacecast ptr %event to ptr addrspace(4)
  %first = call spir_func i32 @_Z14enqueue_kernel9ocl_queuei9ndrange_tjPKU3AS412ocl_clkeventPU3AS412ocl_clkeventU13block_pointerFvvE(ptr %queue, i32 1, ptr byval(%range) %three, i32 0, ptr addrspace(4) null, ptr addrspace(4) %events, ptr %counter)
  %second = call spir_func i32 (ptr, i32, ptr, i32, ptr addrspace(4), ptr addrspace(4), ptr, i32, ...) @_Z14enqueue_kernel9ocl_queuei9ndrange_tjPKU3AS412ocl_clkeventPU3AS412ocl_clkeventU13block_pointerFvPU3AS3vzEjz(ptr %queue, i32 0, ptr byval(%range) %three, i32 1, ptr addrspace(4) %events, ptr addrspace(4) null, ptr %copier, i32 4)
  %done = load ptr, ptr %event
  call spir_func void @_Z13release_event12ocl_clkevent(ptr %done)

  %size = call spir_func i32 @_Z26get_kernel_work_group_sizeU13block_pointerFvvE(ptr %counter)
  %r2 = getelementptr i32, ptr addrspace(1) %r, i64 2
  store i32 %size, ptr addrspace(1) %r2
  %r3 = getelementptr i32, ptr addrspace(1) %r, i64 3
  %packet = addrspacecast ptr addrspace(1) %r3 to ptr addrspace(4)
  %read = call spir_func i32 @_Z9read_pipePU3AS18ocl_pipePU3AS4vjj(ptr addrspace(1) %pipe, ptr addrspace(4) %packet, i32 4, i32 4)
  ret void
}

declare spir_func ptr @spir_block_bind(ptr, i32, i32, ptr)
declare spir_func ptr @spir_get_block_invoke(ptr)
declare spir_func ptr @spir_get_block_context(ptr)
declare spir_func ptr @_Z17get_default_queuev()
declare spir_func void @_Z10ndrange_1Dm(ptr sret(%range), i64)
declare spir_func i32 @_Z14enqueue_kernel9ocl_queuei9ndrange_tjPKU3AS412ocl_clkeventPU3AS412ocl_clkeventU13block_pointerFvvE(ptr, i32, ptr byval(%range), i32, ptr addrspace(4), ptr addrspace(4), ptr)
declare spir_func i32 @_Z14enqueue_kernel9ocl_queuei9ndrange_tjPKU3AS412ocl_clkeventPU3AS412ocl_clkeventU13block_pointerFvPU3AS3vzEjz(ptr, i32, ptr byval(%range), i32, ptr addrspace(4), ptr addrspace(4), ptr, i32, ...)
declare spir_func void @_Z13release_event12ocl_clkevent(ptr)
declare spir_func i32 @_Z26get_kernel_work_group_sizeU13block_pointerFvvE(ptr)
declare spir_func i32 @_Z9read_pipePU3AS18ocl_pipePU3AS4vjj(ptr addrspace(1), ptr addrspace(4), i32, i32)
declare spir_func ptr @_Z18reserve_write_pipePU3AS18ocl_pipejjj(ptr addrspace(1), i32, i32, i32)
declare spir_func i32 @_Z10write_pipePU3AS18ocl_pipe13ocl_reserveidjPU3AS4vjj(ptr addrspace(1), ptr, i32, ptr addrspace(4), i32, i32)
declare spir_func void @_Z17commit_write_pipePU3AS18ocl_pipe13ocl_reserveidjj(ptr addrspace(1), ptr, i32, i32)

!opencl.kernels = !{!0, !1}
!0 = !{ptr @put, !2}
!1 = !{ptr @k, !3}
!2 = !{!"kernel_arg_type_qual", !"pipe"}
!3 = !{!"kernel_arg_type_qual", !"", !"pipe"}
