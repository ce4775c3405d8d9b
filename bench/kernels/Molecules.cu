// Doubles: the screened forces on each atom from its list of neighbours, within a cut-off.

__host__ __device__ double4 force(int atom, int atoms, int count, double cutoff,
                                  const double4 *positions, const int *neighbours) {
  double4 own = positions[atom], sum = {0, 0, 0, 0};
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
  return sum;
}

__global__ void forces(int atoms, int count, double cutoff, const double4 *positions,
                       const int *neighbours, double4 *out) {
  int atom = blockIdx.x * blockDim.x + threadIdx.x;
  if (atom < atoms)
    out[atom] = force(atom, atoms, count, cutoff, positions, neighbours);
}

const Benchmark benchmark(Bound::Compute, [](Workload &work) {
  const int atoms = 16'000, count = 64, nearby = 500;
  const double cutoff = 2;
  std::vector<double4> positions(atoms);
  for (double4 &position : positions) {
    const auto numbers = work.floats(4);
    position = {numbers[0], numbers[1], numbers[2], numbers[3]};
  }
  auto neighbours = work.integers(atoms * count, nearby);
  for (int i = 0; i < atoms * count; ++i)
    neighbours[i] = (i + 1 + neighbours[i]) % atoms;
  std::vector<double> out;
  for (int atom = 0; atom < atoms; ++atom) {
    const double4 sum = force(atom, atoms, count, cutoff, positions.data(), neighbours.data());
    out.insert(out.end(), {sum.x, sum.y, sum.z, sum.w});
  }
  work.flops = 22.0 * atoms * count;
  work.inDouble = true;
  work.launch(TWINS(forces), blocksFor(atoms, 128), 128, atoms, count, cutoff,
              work.input(positions), work.input(neighbours),
              work.output(out, {1e-11}).as<double4>());
});
