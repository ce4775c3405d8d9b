#version 450

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint variant = 0u;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Step { uint turns, addend; };
shared uint tile[64];

void main() {
  uint word = data[gl_GlobalInvocationID.x];
  for (uint turn = 0u; turn < turns; ++turn)
    word = word * (2u * variant + 3u) + addend;
  if (variant % 2u == 1u) {
    tile[gl_LocalInvocationIndex] = word;
    barrier();
    word = tile[63u - gl_LocalInvocationIndex];
  }
  data[gl_GlobalInvocationID.x] = word;
}
