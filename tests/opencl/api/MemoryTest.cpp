// Buffers, sub-buffers, rectangles, mappings and shared virtual memory.

#include "Commands.h"

using namespace harness;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using Triple = std::array<size_t, 3>;

constexpr const char *twice = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }";

Memory partOf(cl_mem buffer, size_t offset, size_t size, cl_mem_flags flags = 0) {
  const cl_buffer_region region{offset, size};
  return create(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

TEST(Buffer, RefusesWrongFlagsAndSizes) {
  cl_int word = 0;
  const auto errorWith = [](cl_mem_flags flags, size_t size, void *pointer) {
    return errorOf(clCreateBuffer, context(), flags, size, pointer);
  };
  EXPECT_EQ(errorWith(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(errorWith(0, 4, &word), CL_INVALID_HOST_PTR);
  EXPECT_EQ(errorWith(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(errorWith(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);

  const Memory hidden = create(clCreateBuffer, context(), CL_MEM_HOST_NO_ACCESS, 4, nullptr);
  const auto read = [&](size_t offset, size_t size) {
    return clEnqueueReadBuffer(queue(), hidden, CL_TRUE, offset, size, &word, 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(0, 4), CL_INVALID_OPERATION);
  EXPECT_EQ(read(SIZE_MAX, 4), CL_INVALID_VALUE);
  EXPECT_EQ(read(1, 4), CL_INVALID_VALUE);
  EXPECT_EQ(takeSentence(),
            "clEnqueueReadBuffer: 4 bytes at the offset 1 are not inside a buffer of 4");
}

TEST(Buffer, UsesTheProgramsMemoryAtAnyAlignment) {
  alignas(64) std::array<cl_int, 33> values{};
  std::iota(values.begin(), values.end(), 0);
  const Memory buffer = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 128, &values[1]);
  run(build("kernel void k(global int16 *v) { v[get_global_id(0)] += v[0].s0 * 0 + 100; }"), "k",
      {{2}}, buffer);
  void *mapped = create(clEnqueueMapBuffer, queue(), buffer.get(), CL_TRUE, CL_MAP_READ, 4, 8, 0,
                        nullptr, nullptr);
  EXPECT_EQ(mapped, &values[2]);
  EXPECT_THAT((std::array{values[0], values[1], values[32]}), ElementsAre(0, 101, 132));
  EXPECT_EQ(ask<cl_uint>(clGetMemObjectInfo, buffer.get(), CL_MEM_MAP_COUNT), 1U);
  check(clEnqueueUnmapMemObject(queue(), buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue(), buffer, mapped, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST(Buffer, LivesUntilItsCommandsHaveEnded) {
  const Event gate = create(clCreateUserEvent, context());
  Mailbox<bool> destroyed;
  {
    const Buffer<cl_int> buffer(1);
    const auto tell = [](cl_mem, void *box) { Mailbox<bool>::put(box, true); };
    check(clSetMemObjectDestructorCallback(buffer, tell, &destroyed));
    setFirst(queue(), buffer, 1, {gate});
  }
  EXPECT_FALSE(destroyed.isFilled());
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(destroyed.take());
}

TEST(Buffer, IsFilledWithPatternsOfEverySize) {
  std::vector<cl_uchar> pattern(128);
  std::iota(pattern.begin(), pattern.end(), 1);
  for (size_t size = 1; size <= pattern.size(); size *= 2) {
    const Buffer<cl_uchar> buffer(5 * size);
    check(clEnqueueFillBuffer(queue(), buffer, pattern.data(), size, size, 3 * size, 0, nullptr,
                              nullptr));
    std::vector<cl_uchar> expected(5 * size);
    for (size_t index = size; index < 4 * size; ++index)
      expected[index] = pattern[index % size];
    EXPECT_EQ(buffer.read(), expected);
    EXPECT_EQ(clEnqueueFillBuffer(queue(), buffer, pattern.data(), 3, 0, 3, 0, nullptr, nullptr),
              CL_INVALID_VALUE);
  }
}

TEST(SubBuffer, SharesItsParentsBytesAndFlags) {
  const Buffer<cl_int> parent(std::vector(96, 1));
  const Memory part = partOf(parent, 128, 128);
  run(build(twice), "twice", {{32}}, part);
  std::vector expected(96, 1);
  std::fill_n(&expected[32], 32, 2);
  EXPECT_EQ(parent.read(), expected);
  EXPECT_EQ(ask<cl_mem>(clGetMemObjectInfo, part.get(), CL_MEM_ASSOCIATED_MEMOBJECT), parent.get());
  EXPECT_EQ(
      clEnqueueCopyBuffer(queue(), part, partOf(parent, 0, 256), 0, 100, 64, 0, nullptr, nullptr),
      CL_MEM_COPY_OVERLAP);

  const Memory constant = create(clCreateBuffer, context(), CL_MEM_READ_ONLY, 256, nullptr);
  const auto errorWith = [](cl_mem buffer, cl_mem_flags flags, cl_buffer_region region) {
    return errorOf(clCreateSubBuffer, buffer, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(errorWith(constant, CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith(constant, 0, {128, 129}), CL_INVALID_VALUE);
  EXPECT_EQ(errorWith(constant, 0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(errorWith(constant, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(errorWith(part, 0, {0, 4}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(ask<cl_mem_flags>(clGetMemObjectInfo, partOf(constant, 0, 4).get(), CL_MEM_FLAGS),
            cl_mem_flags{CL_MEM_READ_ONLY});
}

/// The offsets of a box's bytes in a cube of 8 bytes a side.
std::vector<size_t> bytesOf(const Triple &origin, const Triple &region) {
  std::vector<size_t> offsets;
  for (size_t z = origin[2]; z < origin[2] + region[2]; ++z)
    for (size_t y = origin[1]; y < origin[1] + region[1]; ++y)
      for (size_t x = origin[0]; x < origin[0] + region[0]; ++x)
        offsets.push_back((z * 64) + (y * 8) + x);
  return offsets;
}

TEST(Rectangle, IsCopiedWithinABufferUnlessItOverlaps) {
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed)
  std::vector<cl_uchar> model(512);
  std::ranges::generate(model, std::ref(random));
  const Buffer<cl_uchar> buffer(model);
  for (int round = 0; round < 300; ++round) {
    Triple from, to, region;
    for (const size_t axis : {0, 1, 2}) {
      region[axis] = 1 + (random() % 6);
      from[axis] = random() % (9 - region[axis]);
      to[axis] = random() % (9 - region[axis]);
    }
    const auto source = bytesOf(from, region), destination = bytesOf(to, region);
    const bool overlaps = std::ranges::find_first_of(source, destination) != source.end();
    ASSERT_EQ(clEnqueueCopyBufferRect(queue(), buffer, buffer, from.data(), to.data(),
                                      region.data(), 8, 64, 8, 64, 0, nullptr, nullptr),
              overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    for (size_t index = 0; !overlaps && index < source.size(); ++index)
      model[destination[index]] = model[source[index]];
  }
  EXPECT_EQ(buffer.read(), model);
}

TEST(Rectangle, IsWrittenAndRead) {
  const Buffer<char> buffer(std::vector(12, '.'));
  const Triple zero{}, corner{1, 1, 0}, region{2, 2, 1}, huge{2, SIZE_MAX / 2, 1};
  check(clEnqueueWriteBufferRect(queue(), buffer, CL_TRUE, corner.data(), zero.data(),
                                 region.data(), 4, 0, 0, 0, "abcd", 0, nullptr, nullptr));
  EXPECT_EQ(std::string_view(buffer.read().data(), 12), ".....ab..cd.");
  std::string host(9, '-');
  const auto read = [&](const Triple &box, size_t rowPitch) {
    return clEnqueueReadBufferRect(queue(), buffer, CL_TRUE, corner.data(), corner.data(),
                                   box.data(), rowPitch, 0, 3, 0, host.data(), 0, nullptr, nullptr);
  };
  check(read(region, 4));
  EXPECT_EQ(host, "----ab-cd");
  EXPECT_EQ(read(region, 1), CL_INVALID_VALUE);
  EXPECT_EQ(read(huge, 4), CL_INVALID_VALUE);
}

TEST(SharedMemory, HoldsPointersThatKernelsFollow) {
  struct Node {
    Node *next;
    cl_int value;
  };
  Node onTheStack{nullptr, 5};
  auto *nodes = static_cast<Node *>(
      clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(Node), 4096));
  ASSERT_EQ(reinterpret_cast<std::uintptr_t>(nodes) % 4096, 0U);
  nodes[0] = {&nodes[1], 1};
  nodes[1] = {&onTheStack, 3};
  const Kernel kernel = kernelOf(build(R"(
    typedef struct Node { global struct Node *next; int value; } Node;
    kernel void walk(global Node *node) { for (; node; node = node->next) node->value *= 2; })",
                                       "-cl-std=CL2.0"),
                                 "walk");
  check(clSetKernelArgSVMPointer(kernel, 0, nodes));
  check(enqueue(queue(), kernel, {{1}}));
  check(clFinish(queue()));
  EXPECT_THAT((std::array{nodes[0].value, nodes[1].value, onTheStack.value}),
              ElementsAre(2, 6, 10));
  clSVMFree(context(), nodes);
}

TEST(SharedMemory, IsFilledCopiedAndFreedInOrder) {
  void *shared = clSVMAlloc(context(), 0, 64, 0);
  const cl_int pattern = 9;
  std::array<cl_int, 17> host{};
  check(clEnqueueSVMMemFill(queue(), shared, &pattern, 4, 64, 0, nullptr, nullptr));
  const auto copy = [&](size_t bytes) {
    return clEnqueueSVMMemcpy(queue(), CL_FALSE, host.data(), shared, bytes, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copy(68), CL_INVALID_VALUE);
  EXPECT_THAT(takeSentence(), HasSubstr("are not inside their allocation of 64"));
  check(copy(64));
  const Memory buffer = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 64, shared);
  const auto isShared = [&] {
    return ask<cl_bool>(clGetMemObjectInfo, buffer.get(), CL_MEM_USES_SVM_POINTER) == CL_TRUE;
  };
  EXPECT_TRUE(isShared());
  check(clEnqueueSVMFree(queue(), 1, &shared, nullptr, nullptr, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_FALSE(isShared());
  EXPECT_THAT(std::span(host).first(16), Each(9));

  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 64, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context(), 0, 64, 3), nullptr);
}

} // namespace
