KERNEL void keep(int n, int threshold, __global const int *in, __global int *count,
                 __global int *out) {
  index_t i = get_global_id(0);
  if (i < n && in[i] < threshold)
    out[atomic_inc(count)] = in[i];
}
