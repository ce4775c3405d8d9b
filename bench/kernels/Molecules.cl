KERNEL void forces(int atoms, int count, double cutoff, __global const double4 *positions,
                   __global const int *neighbours, __global double4 *out) {
  index_t atom = get_global_id(0);
  if (atom >= atoms)
    return;
  double4 own = positions[atom], sum = 0;
  for (int j = 0; j < count; ++j) {
    double4 other = positions[neighbours[j * atoms + atom]];
    double dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    double square = dx * dx + dy * dy + dz * dz;
    if (square < cutoff * cutoff) {
      double distance = sqrt(square);
      double energy = own.w * other.w * exp(-distance) / distance;
      double scale = energy * (1 + distance) / square;
      sum.x += dx * scale;
      sum.y += dy * scale;
      sum.z += dz * scale;
      sum.w += energy;
    }
  }
  out[atom] = sum;
}
