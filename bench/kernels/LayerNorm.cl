// A work-group has four rows, and sub-groups have whatever size the driver likes best.
KERNEL void layerNorm(int rows, int channels, __global const float *restrict in,
                      __global const float *restrict weight, __global const float *restrict bias,
                      __global float *restrict out) {
  index_t lane = get_sub_group_local_id(), lanes = get_max_sub_group_size();
  index_t first = get_group_id(0) * 4, end = min((int)first + 4, rows);
  for (index_t row = first + get_sub_group_id(); row < end; row += get_num_sub_groups()) {
    __global const float *x = in + row * channels;
    float sum = 0;
    for (index_t c = lane; c < channels; c += lanes)
      sum += x[c];
    float mean = sub_group_reduce_add(sum) / channels;
    sum = 0;
    for (index_t c = lane; c < channels; c += lanes)
      sum += (x[c] - mean) * (x[c] - mean);
    float scale = rsqrt(sub_group_reduce_add(sum) / channels + 1e-5f);
    for (index_t c = lane; c < channels; c += lanes)
      out[row * channels + c] = (x[c] - mean) * scale * weight[c] + bias[c];
  }
}
