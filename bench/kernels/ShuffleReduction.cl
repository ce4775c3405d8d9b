// Sub-groups have whatever size the driver likes best.
KERNEL void dotProduct(int n, __global const float *x, __global const float *y,
                       __global float *sums) {
  __local float partial[256];
  index_t lane = get_sub_group_local_id(), warp = get_sub_group_id();
  float sum = 0;
  for (index_t i = get_global_id(0); i < n; i += get_global_size(0))
    sum += x[i] * y[i];
  sum = sub_group_reduce_add(sum);
  if (lane == 0)
    partial[warp] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    for (index_t i = 1; i < get_num_sub_groups(); ++i)
      sum += partial[i];
    sums[get_group_id(0)] = sum;
  }
}
