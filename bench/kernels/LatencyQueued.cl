KERNEL void tally(__global int *counts) { ++counts[get_local_id(0)]; }
