// A release's opencl.bin is `heddle compile --target host` of this.

constant float weights[] = {10, 20};

kernel void reverse(global float *values, local float *tile) {
  const size_t index = get_local_id(0);
  tile[index] = fabs(values[index]);
  barrier(CLK_LOCAL_MEM_FENCE);
  values[index] = tile[get_local_size(0) - 1 - index] * weights[index % 2];
}
