// Program binaries that releases wrote still work. Each sample is a file in a release's folder of
// tests/compatibility, so what it does never changes: a new feature adds a sample.
// With TEST_NEW_RELEASE=FOLDER, today's binaries are written there.

#include "Assembly.h"
#include "Programs.h"
#include "Routes.h"
#include "module/OpenClProgram.h"

using namespace harness;
using testing::ElementsAre;

namespace {

struct Sample {
  const char *name;
  Program (*make)();
  void (*check)(const Program &loaded);
};

std::ostream &operator<<(std::ostream &stream, const Sample &sample) {
  return stream << sample.name;
}

Program makePlain() {
  return build(R"(
    constant float weights[] = {10, 20};
    kernel void reverse(global float *values, local float *tile) {
      const size_t index = get_local_id(0);
      tile[index] = fabs(values[index]);
      barrier(CLK_LOCAL_MEM_FENCE);
      values[index] = tile[get_local_size(0) - 1 - index] * weights[index % 2];
    })");
}

void checkPlain(const Program &program) {
  const Buffer<float> values({1, 2, 3, 4});
  run(build(program), "reverse", {{4}, {4}}, values, Local{16});
  EXPECT_THAT(values.read(), ElementsAre(40, 60, 20, 20));
}

Program makeImages() {
  return build(R"(
    constant sampler_t blend = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    kernel void k(read_only image2d_t in, sampler_t given, write_only image2d_t out) {
      write_imagef(out, (int2)(0, 0), read_imagef(in, blend, (float2)(1, 0.5f)));
      write_imagef(out, (int2)(1, 0), read_imagef(in, given, (int2)(7, 0)) * get_image_width(in));
    })");
}

void checkImages(const Program &program) {
  std::array<float, 2> texels{3, 5};
  const auto image = [&] {
    const cl_image_format format{CL_R, CL_FLOAT};
    return Memory(create(clCreateImage2D, context(), CL_MEM_COPY_HOST_PTR, &format, size_t{2},
                         size_t{1}, size_t{0}, static_cast<void *>(texels.data())));
  };
  const Sampler sampler =
      create(clCreateSampler, context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  const Memory out = image();
  run(build(program), "k", {{1}}, image(), sampler, out);
  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {2, 1, 1};
  check(clEnqueueReadImage(queue(), out, CL_TRUE, origin, region, 0, 0, texels.data(), 0, nullptr,
                           nullptr));
  EXPECT_THAT(texels, ElementsAre(4, 10));
}

Program makePipes() {
  return build(R"(
    kernel void put(write_only pipe int sink) {
      reserve_id_t room = reserve_write_pipe(sink, 2);
      for (int index = 0, value = 6; index < 2 && is_valid_reserve_id(room); ++index, ++value)
        write_pipe(sink, room, index, &value);
      commit_write_pipe(sink, room);
    }
    kernel void take(read_only pipe int source, global int *out) {
      while (read_pipe(source, out) == 0)
        ++out;
    })",
               "-cl-std=CL2.0");
}

void checkPipes(const Program &program) {
  const Memory pipe = pipeOf(sizeof(int), 4);
  const Buffer<int> out(3);
  run(build(program), "put", {{1}}, pipe);
  run(program, "take", {{1}}, pipe, out);
  EXPECT_THAT(out.read(), ElementsAre(6, 7, 0));
}

// clang's own comparisons of handles are invalid IR. Without -g, the last code would be -101.
Program makeBlocks() {
  return build(R"(
    kernel void k(global int *out) {
      const int base = out[0] + 20;
      int (^add)(int) = ^(int more) { return base + more; };
      queue_t queue = get_default_queue();
      clk_event_t done = CLK_NULL_EVENT;
      out[0] = add(1);
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), 0, NULL, &done,
                     ^(local void *room) { out[1] = *(local int *)room = base * 2; }, 4u);
      out[2] = (queue != CLK_NULL_QUEUE) + 2 * (done == CLK_NULL_EVENT);
      release_event(done);
      out[3] = enqueue_kernel(CLK_NULL_QUEUE, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{});
    })",
               "-cl-std=CL2.0 -g");
}

void checkBlocks(const Program &program) {
  const Queue onDevice = deviceQueue();
  const Buffer<int> out(4);
  run(build(program), "k", {{1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(21, 40, 1, -102));
}

// So are its calls of destructors.
Program makeCpp() {
  return build(R"(
    global int *global record;
    struct Noted {
      int value;
      Noted(int value) : value(value * value) {}
      ~Noted() { if (record) *record = *record * 100 + value; }
    };
    Noted first(3), second[] = {first.value - 5};
    const Noted &temporary = Noted(5);
    kernel void k(global int *out) { *(record = out) = 1; })",
               "-cl-std=CLC++2021");
}

void checkCpp(const Program &program) {
  const Buffer<int> out(1);
  run(build(program), "k", {{1}}, out);
  build(program); // It destroys the earlier build's variables, perhaps on a thread of the device's.
  for (int attempt = 0; attempt < 1'000'000 && out.read().front() != 1251609;)
    ++attempt;
  EXPECT_THAT(out.read(), ElementsAre(1251609));
}

Program makeLibrary() {
  return linked(
      {compiled("kernel void add(global int *out, int more) { *out += more; }"), compiled(R"(
    constant int base = 100;
    kernel void add(global int *, int);
    kernel void twice(global int *out, int more) { add(out, more); add(out, more); })")},
      "-create-library");
}

void checkLibrary(const Program &program) {
  EXPECT_EQ(resultOf(linked({program, compiled(R"(
    extern constant int base;
    kernel void twice(global int *, int);
    kernel void k(global int *out) { *out = 1; twice(out, base); })")})),
            201);
}

// SPIR-V cannot say that groups are uniform, so only the binary keeps that option.
Program makeSpecialized() {
  const Program program =
      programOfIl(assembleValid(moduleOf({.modes = "OpDecorate %value SpecId 7",
                                          .globals = "%value = OpSpecConstant %u32 1",
                                          .body = "OpStore %out %value"})));
  const cl_uint value = 42;
  check(clSetProgramSpecializationConstant(program, 7, sizeof value, &value));
  return build(program, "-cl-uniform-work-group-size");
}

void checkSpecialized(const Program &program) {
  const Buffer<int> out(1);
  run(build(program), "main", {{1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(42));
  EXPECT_EQ(enqueue(queue(), kernelOf(program, "main", out), {{5}, {2}}),
            CL_INVALID_WORK_GROUP_SIZE);
}

constexpr Sample samples[] = {
    {"plain", makePlain, checkPlain},
    {"images", makeImages, checkImages},
    {"pipes", makePipes, checkPipes},
    {"blocks", makeBlocks, checkBlocks},
    {"cpp", makeCpp, checkCpp},
    {"library", makeLibrary, checkLibrary},
    {"specialized", makeSpecialized, checkSpecialized},
};

/// LLVM promises to read old bitcode only if it is valid.
void expectValidCode(const std::string &binary) {
  for (const heddle::opencl::Unit &unit : heddle::opencl::readProgram(binary).units) {
    if (unit.language != heddle::opencl::Unit::Language::Spir)
      continue;
    const heddle::File file = heddle::File::inMemory("unit", unit.code);
    const heddle::ProcessResult result = heddle::runProcess(
        {LLVM_TOOLS "/opt", "-passes=verify", "-disable-output", file.procPath()});
    EXPECT_EQ(result.status, 0) << result.output;
  }
}

class Release : public testing::TestWithParam<Sample> {
protected:
  static std::string fileName() { return std::string("opencl-") + GetParam().name + ".bin"; }

  static void expectWorks(const std::string &binary) {
    expectValidCode(binary);
    GetParam().check(loaded(binary));
  }
};

TEST_P(Release, TodaysBinaryWorks) {
  const std::string binary = binaryOf(GetParam().make());
  expectWorks(binary);
  if (const char *folder = std::getenv("TEST_NEW_RELEASE"); folder != nullptr && !HasFailure())
    heddle::replaceFile(std::filesystem::path(folder) / fileName(), binary);
}

TEST_P(Release, StoredBinariesWork) {
  int found = 0;
  for (const auto &file :
       std::filesystem::recursive_directory_iterator(TESTS_FOLDER "/compatibility")) {
    if (file.path().filename() != fileName())
      continue;
    SCOPED_TRACE(file.path());
    ++found;
    expectWorks(heddle::readFile(file.path()));
  }
  EXPECT_GE(found, 1);
}

INSTANTIATE_TEST_SUITE_P(, Release, testing::ValuesIn(samples), testing::PrintToStringParamName());

} // namespace
