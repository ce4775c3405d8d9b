#include "Routes.h"

using namespace harness;
using namespace testing;

namespace {

using Pipes = OnEachRoute;
RUN_ON_EACH_ROUTE(Pipes);

std::vector<int> sorted(std::vector<int> values) {
  std::ranges::sort(values);
  return values;
}

constexpr const char *plainEnds = R"(
kernel void put(write_only pipe int out, int first, global int *failures) {
  int value = first + get_global_id(0);
  if (write_pipe(out, &value) < 0) atomic_inc(failures);
}
kernel void take(read_only pipe int in, global int *values) {
  if (read_pipe(in, values + get_global_id(0)) < 0) values[get_global_id(0)] = -1;
}
kernel void measure(read_only pipe int in, global int *sizes) {
  sizes[0] = get_pipe_num_packets(in);
  sizes[1] = get_pipe_max_packets(in);
}
)";

TEST(PipeObjects, TellWhatTheyWereMadeWith) {
  const Memory pipe = pipeOf(12, 7);
  EXPECT_EQ(ask<cl_uint>(clGetPipeInfo, pipe.get(), CL_PIPE_PACKET_SIZE), 12U);
  EXPECT_EQ(ask<cl_uint>(clGetPipeInfo, pipe.get(), CL_PIPE_MAX_PACKETS), 7U);
  EXPECT_THAT(askList<cl_pipe_properties>(clGetPipeInfo, pipe.get(), CL_PIPE_PROPERTIES),
              IsEmpty());
  EXPECT_EQ(ask<cl_mem_object_type>(clGetMemObjectInfo, pipe.get(), CL_MEM_TYPE),
            cl_mem_object_type{CL_MEM_OBJECT_PIPE});
  EXPECT_EQ(ask<cl_mem_flags>(clGetMemObjectInfo, pipe.get(), CL_MEM_FLAGS),
            cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS});
}

TEST(PipeObjects, RefuseWhatIsWrong) {
  const auto largest = ask<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  const cl_pipe_properties properties[] = {0};
  EXPECT_EQ(errorOf(clCreatePipe, nullptr, 0, 4, 4, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(errorOf(clCreatePipe, context(), CL_MEM_READ_ONLY, 4, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(errorOf(clCreatePipe, context(), 0, 4, 4, properties), CL_INVALID_VALUE);
  EXPECT_EQ(errorOf(clCreatePipe, context(), 0, 0, 4, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(errorOf(clCreatePipe, context(), 0, 4, 0, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(errorOf(clCreatePipe, context(), 0, largest + 1, 1, nullptr), CL_INVALID_PIPE_SIZE);
  EXPECT_EQ(errorOf(clCreatePipe, context(), 0, largest, UINT32_MAX, nullptr),
            CL_MEM_OBJECT_ALLOCATION_FAILURE);

  const Memory pipe = pipeOf(4, 4);
  const Buffer<int> buffer(4);
  int word = 0;
  EXPECT_EQ(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 4, &word, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clGetPipeInfo(pipe, CL_MEM_SIZE, 4, &word, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), pipe, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
  const Kernel take = kernelOf(build(plainEnds, "-cl-std=CL2.0"), "take");
  const cl_mem swapped[] = {buffer, pipe};
  for (const cl_uint index : {0, 1})
    EXPECT_EQ(clSetKernelArg(take, index, sizeof(cl_mem), &swapped[index]), CL_INVALID_MEM_OBJECT);
}

TEST_P(Pipes, HoldJustTheirCapacityLapAfterLap) {
  const Program program = compile(plainEnds, "", "-cl-std=CL3.0");
  const Memory pipe = pipeOf(4, 77);
  const Buffer<int> sizes(2);
  for (int lap = 0; lap < 5; ++lap) {
    const Buffer<int> failures(1);
    const Buffer<int> values(50);
    run(program, "put", {{50}, {25}}, pipe, lap * 100, failures);
    run(program, "measure", {{1}}, pipe, sizes);
    EXPECT_THAT(sizes.read(), ElementsAre(50, 77));
    run(program, "take", {{50}, {25}}, pipe, values);
    EXPECT_THAT(failures.read(), ElementsAre(0));
    EXPECT_EQ(sorted(values.read()), countTo((lap * 100) + 50, lap * 100));
  }

  const Buffer<int> failures(1);
  const Buffer<int> values(100);
  run(program, "put", {{100}, {25}}, pipe, 0, failures);
  EXPECT_THAT(failures.read(), ElementsAre(23));
  run(program, "measure", {{1}}, pipe, sizes);
  EXPECT_THAT(sizes.read(), ElementsAre(77, 77));
  run(program, "take", {{100}, {25}}, pipe, values);
  const std::vector<int> taken = sorted(values.read());
  EXPECT_EQ(std::ranges::count(taken, -1), 23);
  EXPECT_EQ(std::adjacent_find(taken.begin() + 23, taken.end()), taken.end());

  run(program, "put", {{25}, {25}}, pipeOf(2, 77), 0, failures);
  EXPECT_THAT(failures.read(), ElementsAre(23 + 25)) << "an int went into packets of two bytes";
}

TEST_P(Pipes, KeepReservationsWholeAndInOrder) {
  const Program program = compile(R"(
    typedef struct { char owner; long3 parts; } Packet;
    kernel void put(write_only pipe Packet out) {
      int id = get_global_id(0), count = id % 4;
      reserve_id_t room = reserve_write_pipe(out, count);
      if (!is_valid_reserve_id(room)) return;
      for (int i = count - 1; i >= 0; --i) {
        Packet packet = {id, (long3)(i, count, id)};
        write_pipe(out, room, i, &packet);
      }
      commit_write_pipe(out, room);
    }
    kernel void take(read_only pipe Packet in, global int *log) {
      for (Packet packet; read_pipe(in, &packet) == 0;)
        *log++ = packet.owner == packet.parts.z ? packet.owner * 10 + packet.parts.x : -1;
    })");
  const Memory pipe = pipeOf(64, 101);
  for (int round = 0; round < 3; ++round) {
    const Buffer<int> log(96);
    run(program, "put", {{64}, {32}}, pipe);
    run(program, "take", {{1}}, pipe, log);
    const std::vector<int> packets = log.read();
    std::vector<int> expected;
    for (int id = 0; id < 64; ++id) {
      const std::vector<int> own = countTo((id * 10) + (id % 4), id * 10);
      EXPECT_EQ(std::ranges::search(packets, own).size(), own.size()) << id;
      expected.insert(expected.end(), own.begin(), own.end());
    }
    EXPECT_EQ(sorted(packets), expected);
  }
}

TEST_P(Pipes, RefuseWhatIsNotReserved) {
  const Program program = compile(R"(
    kernel void put(write_only pipe int out, global int *r) {
      int value = 7;
      *r++ = is_valid_reserve_id(CLK_NULL_RESERVE_ID);
      *r++ = is_valid_reserve_id(reserve_write_pipe(out, 5));
      *r++ = is_valid_reserve_id(reserve_write_pipe(out, UINT_MAX));
      reserve_id_t first = reserve_write_pipe(out, 1), second = reserve_write_pipe(out, 2);
      *r++ = write_pipe(out, second, 2, &value);
      *r++ = write_pipe(out, CLK_NULL_RESERVE_ID, 0, &value);
      *r++ = write_pipe(out, second, 1, &value);
      commit_write_pipe(out, CLK_NULL_RESERVE_ID);
      commit_write_pipe(out, second);
    }
    kernel void take(read_only pipe int in, global int *r) { r[6] = read_pipe(in, r + 7); })");
  const Memory pipe = pipeOf(4, 4);
  const Buffer<int> results(8);
  run(program, "put", {{1}}, pipe, results);
  run(program, "take", {{1}}, pipe, results);
  EXPECT_THAT(results.read(), ElementsAre(0, 0, 0, -1, -1, 0, -1, 0));
}

TEST_P(Pipes, ServeWholeGroups) {
  const Program program = compile(R"(
    #define ENDS(group, rank, size) \
    kernel void group##_put(write_only pipe int out) { \
      reserve_id_t room = group##_reserve_write_pipe(out, size); \
      int value = get_global_id(0); \
      if (!is_valid_reserve_id(room)) return; \
      write_pipe(out, room, rank, &value); \
      group##_commit_write_pipe(out, room); \
    } \
    kernel void group##_take(read_only pipe int in, global int *values) { \
      reserve_id_t room = group##_reserve_read_pipe(in, size); \
      values[get_global_id(0)] = -1; \
      if (!is_valid_reserve_id(room)) return; \
      read_pipe(in, room, rank, values + get_global_id(0)); \
      group##_commit_read_pipe(in, room); \
    }
    ENDS(work_group, get_local_id(0), get_local_size(0))
    ENDS(sub_group, get_sub_group_local_id(), get_sub_group_size()))");
  for (const auto &[group, size] : {std::pair("work_group", 96), {"sub_group", 32}}) {
    const Memory pipe = pipeOf(4, 384 + size - 1);
    for (int round = 0; round < 2; ++round) {
      const Buffer<int> values(480);
      run(program, group + std::string("_put"), {{384}, {96}}, pipe);
      run(program, group + std::string("_take"), {{480}, {96}}, pipe, values);
      std::vector<int> taken = values.read();
      EXPECT_EQ(std::erase(taken, -1), 96U) << group;
      for (std::size_t index = 0; index < taken.size(); ++index)
        ASSERT_EQ(taken[index], taken[index - (index % size)] + (index % size)) << group;
      EXPECT_EQ(sorted(taken), countTo(384)) << group;
    }
  }
}

TEST_P(Pipes, StreamBetweenKernelsThatRunTogether) {
  const Program program = compile(R"(
    kernel void source(write_only pipe int out) {
      int value = get_global_id(0);
      while (write_pipe(out, &value) != 0) {}
    }
    kernel void twice(read_only pipe int in, write_only pipe int out) {
      int value;
      while (read_pipe(in, &value) != 0) {}
      value *= 2;
      while (write_pipe(out, &value) != 0) {}
    }
    kernel void reserving(read_only pipe int in, write_only pipe int out) {
      int value;
      reserve_id_t room;
      while (!is_valid_reserve_id(room = reserve_read_pipe(in, 1))) {}
      read_pipe(in, room, 0, &value);
      commit_read_pipe(in, room);
      while (!is_valid_reserve_id(room = reserve_write_pipe(out, 1))) {}
      write_pipe(out, room, 0, &value);
      commit_write_pipe(out, room);
    }
    kernel void sink(read_only pipe int in, global int *seen) {
      int value;
      while (read_pipe(in, &value) != 0) {}
      atomic_inc(seen + value / 2);
    })");
  const Memory first = pipeOf(4, 50);
  const Memory second = pipeOf(4, 13);
  const Memory third = pipeOf(4, 20);
  const Buffer<int> seen(2048);
  const Queue together =
      create(clCreateCommandQueue, context(), device(),
             cl_command_queue_properties{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE});
  const harness::Range range{{2048}, {64}};
  check(enqueue(together, kernelOf(program, "sink", third, seen), range));
  check(enqueue(together, kernelOf(program, "reserving", second, third), range));
  check(enqueue(together, kernelOf(program, "twice", first, second), range));
  check(enqueue(together, kernelOf(program, "source", first), range));
  check(clFinish(together));
  EXPECT_THAT(seen.read(), Each(1));
}

TEST_P(Pipes, MayDifferFromLaneToLane) {
  const Program program = compile(plainEnds + std::string(R"(
    __attribute__((noinline)) void send(write_only pipe int out, int value) { write_pipe(out, &value); }
    kernel void deal(write_only pipe int even, write_only pipe int odd) {
      int id = get_global_id(0);
      if (id % 2) send(odd, id / 2); else send(even, 100 + id / 2);
    })"));
  const Memory even = pipeOf(4, 25);
  const Memory odd = pipeOf(4, 25);
  const Buffer<int> values(25);
  run(program, "deal", {{50}, {50}}, even, odd);
  run(program, "take", {{25}, {25}}, even, values);
  EXPECT_EQ(sorted(values.read()), countTo(125, 100));
  run(program, "take", {{25}, {25}}, odd, values);
  EXPECT_EQ(sorted(values.read()), countTo(25));
}

} // namespace
