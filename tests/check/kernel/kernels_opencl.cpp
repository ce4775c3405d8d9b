// Each kind of a kernel's bugs, from OpenCL C.
// options:
// options: --engine reference
// options: --seed 1
// options: --seed 2 --engine reference

#include "opencl.h"

int main() {
  const OpenCl cl(R"(
constant int weights[4] = {1, 2, 3, 4};

kernel void fill(global int *out, int n) {
  if (get_global_id(0) < n)
    out[get_global_id(0)] = 1; // expect: out-of-bounds object=out offset=256
}

kernel void inLocal(global int *out, local int *first, local int *second) {
  const int i = get_local_id(0);
  second[i] = 1;
  first[i + FAULTY(1, 0)] = 1; // expect: out-of-bounds object=first offset=128
  int own[2] = {0, 1};
  out[i] = own[i % FAULTY(3, 2)];      // expect: out-of-bounds object=own
  out[i] += weights[i % FAULTY(5, 4)]; // expect: out-of-bounds object=weights
}

kernel void cast(global float4 *out, global float *in) {
  *out = FAULTY(*(global float4 *)(in + 1), vload4(0, in + 1)); // expect: misaligned object=in
}

kernel void unset(global float4 *out, global const float4 *in) {
  float4 sum;
  sum.xyz = in[0].xyz;
  sum.w = FAULTY(in[1].w, 0); // expect: uninitialized object=in
  *out = sum * 2;
}

kernel void reverse(global int *out) {
  local int tile[64];
  const int i = get_local_id(0);
  tile[i] = i; // expect: race object=tile
  FAULTY(mem_fence, barrier)(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[63 - i];
}

kernel void wrongFence(global int *data) {
  const int i = get_local_id(0);
  const int other = data[63 - i]; // expect: race kernel=wrongFence
  barrier(FAULTY(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE));
  data[i] = other + 1;
}

kernel void count(global int *total) {
  FAULTY(++*total, atomic_inc(total)); // expect: race object=total
}

kernel void leaves(global int *out) {
  if (get_local_id(0) >= FAULTY(40, 64))
    return;
  barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence kernel=leaves
  out[get_local_id(0)] = 1;
}

kernel void components(global int2 *pairs) {
  const int i = get_global_id(0);
  if (i % 2 == 0)
    pairs[i / 2].x += i;
  else
    pairs[i / 2].FAULTY(x, y) = i; // expect: race object=pairs
}

kernel void together(global int *out) {
  local int copy[64];
  event_t done = async_work_group_copy(copy, out, 64, 0);
  wait_group_events(1, &done);
  out[get_local_id(0)] = work_group_reduce_add(copy[63 - get_local_id(0)]);
})",
                  "-cl-std=CL2.0");
  const int zeros[64] = {};
  cl_mem data = cl.buffer(sizeof zeros, zeros);
  cl_mem partly = cl.buffer(32);
  clEnqueueWriteBuffer(cl.queue, partly, CL_TRUE, 0, 28, zeros, 0, nullptr, nullptr);
  cl.launch("fill", {128, 32}, data, FAULTY(65, 64));
  cl.launch("inLocal", {32, 32}, data, Local{128}, Local{128});
  cl.launch("cast", {1}, data, partly);
  cl.launch("unset", {1}, data, partly);
  cl.launch("reverse", {64, 64}, data);
  cl.launch("wrongFence", {64, 64}, data);
  cl.launch("count", {2, 1}, data);
  cl.launch("leaves", {64, 64}, data);
  cl.launch("components", {64, 64}, data);
  cl.launch("together", {64, 64}, data);
  clReleaseMemObject(data);
  clReleaseMemObject(partly);
}
