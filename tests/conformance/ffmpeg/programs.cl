// For the filters that run a program of the user's.

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT |
                            CLK_FILTER_LINEAR;

kernel void mirror(write_only image2d_t out, uint frame, read_only image2d_t in) {
  const int2 place = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, place, read_imagef(in, (int2)(get_image_width(in) - 1 - place.x, place.y)));
}

kernel void turn(write_only image2d_t out, uint frame, read_only image2d_t in) {
  const int2 place = (int2)(get_global_id(0), get_global_id(1));
  const float2 from = (convert_float2(place) + 0.5f) / convert_float2(get_image_dim(out)) - 0.5f;
  const float angle = 0.3f * (frame + 1);
  const float2 turned = from * cos(angle) + (float2)(-from.y, from.x) * sin(angle);
  write_imagef(out, place, read_imagef(in, smooth, 1.5f * turned + 0.5f));
}

kernel void ripples(write_only image2d_t out, uint frame) {
  const int2 place = (int2)(get_global_id(0), get_global_id(1));
  const float phase = length(convert_float2(place)) / 9 + frame;
  write_imagef(out, place, 0.5f + 0.5f * sin(phase * (float4)(1, 2, 3, 4)));
}
