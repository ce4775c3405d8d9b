KERNEL void expand(int nodes, __global const int *starts, __global const int *edges,
                   __global uchar *frontier, __global uchar *next, __global const uchar *visited,
                   __global int *depths) {
  index_t node = get_global_id(0);
  if (node < nodes && frontier[node]) {
    frontier[node] = 0;
    for (int i = starts[node]; i < starts[node + 1]; ++i) {
      int neighbour = edges[i];
      if (!visited[neighbour]) {
        depths[neighbour] = depths[node] + 1;
        next[neighbour] = 1;
      }
    }
  }
}

KERNEL void advance(int nodes, __global uchar *frontier, __global uchar *next,
                    __global uchar *visited) {
  index_t node = get_global_id(0);
  if (node < nodes && next[node]) {
    frontier[node] = visited[node] = 1;
    next[node] = 0;
  }
}
