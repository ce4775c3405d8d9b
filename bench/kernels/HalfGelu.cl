float gelu(float x) { return 0.5f * x * (1 + tanh(0.7978845608f * (x + 0.044715f * x * x * x))); }

KERNEL void biasGelu(int pairs, int columns, __global const half *in, __global const half *bias,
                     __global half *out) {
  index_t i = get_global_id(0);
  if (i < pairs) {
    float2 x = vload_half2(i, in) + vload_half2(i % columns, bias);
    vstore_half2((float2)(gelu(x.x), gelu(x.y)), i, out);
  }
}
