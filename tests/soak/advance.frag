#version 450

// The even variants, with a row of pixels for each block.
layout(constant_id = 0) const uint variant = 0u;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Step { uint turns, addend; };

void main() {
  const uint index = uint(gl_FragCoord.y) * 64u + uint(gl_FragCoord.x);
  uint word = data[index];
  for (uint turn = 0u; turn < turns; ++turn)
    word = word * (2u * variant + 3u) + addend;
  data[index] = word;
}
