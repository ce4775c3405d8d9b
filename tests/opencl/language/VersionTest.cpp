// What each version of OpenCL C, and C++ for OpenCL, adds.

#include "Checks.h"

using namespace harness;
using testing::ElementsAre;

namespace {

TEST(Versions, EachHasItsMacros) {
  const std::pair<const char *, int> versions[] = {{"", 120},
                                                   {"-cl-std=CL1.0", 100},
                                                   {"-cl-std=CL1.1", 110},
                                                   {"-cl-std=CL1.2", 120},
                                                   {"-cl-std=CL2.0", 200},
                                                   {"-cl-std=CL3.0", 300}};
  for (const auto &[option, version] : versions)
    expectChecksHold(R"(
      #if defined(cl_khr_gl_msaa_sharing) || defined(cl_amd_media_ops) || defined(cl_khr_icd) || \
          defined(__FAST_RELAXED_MATH__) || defined(__cplusplus) || defined(__linux__)
      #error a macro for what is not there
      #endif
      kernel void test(CHECKS) {
        CHECK(__OPENCL_C_VERSION__ == VERSION && __OPENCL_VERSION__ == 300);
        CHECK(__IMAGE_SUPPORT__ && __ENDIAN_LITTLE__ && cl_khr_fp64 && cl_khr_fp16);
        CHECK(sizeof(size_t) == 8 && sizeof(local int *) == 8 && sizeof(long) == 8);
      })",
                     std::string(option) + " -DVERSION=" + std::to_string(version));
}

TEST(Versions, MacrosAgreeWithTheDevice) {
  std::string source;
  for (const cl_name_version &feature :
       askList<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_OPENCL_C_FEATURES))
    source += std::string("#ifndef ") + feature.name + "\n#error " + feature.name + "\n#endif\n";
  EXPECT_THAT(source, testing::HasSubstr("__opencl_c_pipes"));
  const auto largest = ask<size_t>(clGetDeviceInfo, device(), CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
  expectChecksHold(source +
                       "kernel void test(CHECKS) { CHECK(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE == " +
                       std::to_string(largest) + "); }",
                   "-cl-std=CL3.0");
}

TEST(Versions, EachExtensionWithAMacroMayBeEnabled) {
  std::string source;
  for (const cl_name_version &extension :
       askList<cl_name_version>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS_WITH_VERSION))
    source += std::string("#ifdef ") + extension.name + "\n#pragma OPENCL EXTENSION " +
              extension.name + " : enable\n#endif\n";
  EXPECT_THAT(source, testing::HasSubstr("cl_ext_cxx_for_opencl"));
  for (const std::string version : {"CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++"})
    EXPECT_THAT(logOf(build(source + "#pragma OPENCL EXTENSION cl_amd_media_ops : enable",
                            "-cl-std=" + version)),
                testing::AllOf(testing::HasSubstr("'cl_amd_media_ops'"),
                               testing::HasSubstr("\n1 warning generated")));
}

TEST(Versions, OverloadsJoinTheBuiltInFunctions) {
  for (const char *version : {"-cl-std=CL1.2", "-cl-std=CL3.0", "-cl-std=CLC++"})
    expectChecksHold(R"(
      #define OVERLOAD __attribute__((overloadable))
      typedef struct { float re, im; } Complex;
      float early(float x) { return fabs(x); }
      OVERLOAD float fabs(Complex z) { return fabs(z.re) + fabs(z.im); }
      OVERLOAD float2 exp2(float2 z) { return exp2(z.x) * (float2)(1, -1); }
      OVERLOAD int min(int a, int b, int c) { return min(a, min(b, c)); }
      OVERLOAD int min(int a, int b) { return a + b; }
      kernel void test(CHECKS) {
        Complex z = {-3, -(float)id};
        CHECK(fabs(z) == 3 + id && early(-id) == id && fabs((double2)-1).y == 1);
        CHECK(exp2((float2)(3.f * one, 0)).y == -8 && sizeof exp2(1.f) == 4);
        CHECK(min(1, 2, id) == 3 + id && min(1u, 2u) == 1);
      })",
                     version);
}

TEST(Cpp, TemplatesAndNamespacesJoinTheBuiltInFunctions) {
  expectChecksHold(R"(
    template <typename T> struct Dual { T value, slope; Dual(T value, T slope = 0) : value(value), slope(slope) {} };
    template <typename T> Dual<T> sqrt(Dual<T> x) { return {sqrt(x.value), x.slope / 2 / sqrt(x.value)}; }
    struct Money { int cents; Money(int cents) : cents(cents) {} friend int abs(Money) { return -1; } };
    namespace own { int clz(Money) { return -1; } int popcount(Money) { return -1; } }
    using own::clz;
    using namespace own;
    kernel void test(CHECKS) {
      CHECK(sqrt(Dual<float>(4 * one, 8)).slope == 2 && abs(-id) == id && abs(Money(id)) == -1);
      CHECK(clz(one) == 31 && clz(Money(1)) == -1 && popcount(one) == 1);
      // The first is Heddle's declaration, and the second clang's.
      local float reals[24];
      float *real = reals + get_local_id(0);
      *real = id;
      CHECK(atomic_xchg(real, 1.f) == id && atomic_xchg(made + id, 1) <= 1);
    })",
                   "-cl-std=CLC++2021");
}

TEST(Versions, OneHasNamedAddressSpaces) {
  expectChecksHold(R"(
    typedef struct { char tag; float3 at; constant int *weight; } Point;
    constant int weights[] = {3, 5, 7};
    constant Point origin = {'o', (float3)(1, 2, 3), &weights[2]};
    constant char greeting[] = "hello";
    inline int twice(int x) { return 2 * x; }
    static Point moved(Point point, float by) { point.at += by; return point; }
    float clamp(float x, float low, float high) { return -1; }
    kernel void test(CHECKS) {
      local int tile[24];
      local int *none = 0;
      int own[5] = {1, 2, 3, 4, 5};
      Point point = origin, other = moved(point, id);
      CHECK(point.at.z == 3 && other.at.z == 3 + id && *other.weight == 7 && other.tag == 'o');
      CHECK(twice(weights[id % 3]) == 6 + id % 3 * 4 && greeting[4 * one] == 'o');
      CHECK(clamp(0.f + id, 0.f, 1.f) == -1);
      tile[get_local_id(0)] = own[id % 5];
      barrier(CLK_LOCAL_MEM_FENCE);
      CHECK(tile[23 - get_local_id(0)] == (id / 24 * 24 + 23 - id % 24) % 5 + 1);
      local int *some = id % 2 ? tile : none;
      CHECK(!some == !(id % 2) && ((size_t)some == 0) == !(id % 2));
      union { constant int *pointer; size_t number; } both[2] = {{weights}, {weights + 1}};
      CHECK(both[one].number == (size_t)(weights + 1));
      CHECK(*(constant int *)(both[id % 2].number + 4) == weights[id % 2 + 1]);
      CHECK((1 << (32 + one)) == 2 && (-8L >> (65 * one)) == -4);
    })");
}

TEST(Versions, TwoAndThreeHaveGenericPointersVariablesAndBlocks) {
  for (const char *version : {"-cl-std=CL2.0", "-cl-std=CL3.0"})
    expectChecksHold(R"(
      global int slots[48];
      global int *global last = &slots[47];
      global float3 zeros[2];
      int *pick(int which, int *a, int *b, int *c) { return which == 0 ? a : which == 1 ? b : c; }
      kernel void test(CHECKS) {
        static global long start = 1L << 40;
        local int tile[24];
        int own = 0, *none = NULL;
        int *chosen = pick(id % 3, &own, tile + get_local_id(0), slots + id);
        *chosen = id;
        CHECK(id == (id % 3 == 0 ? own : id % 3 == 1 ? tile[get_local_id(0)] : slots[id]));
        CHECK(last - slots == 47 && zeros[one].z == 0 && start >> 40 == 1);
        CHECK((size_t)tile == (size_t)(int *)tile && (local int *)none == 0);
        int (^plusOwn)(int) = ^(int x) { return x + one; };
        CHECK(plusOwn(id) == id + 1);
        clk_event_t event = CLK_NULL_EVENT;
        queue_t queue = CLK_NULL_QUEUE;
        CHECK(event == CLK_NULL_EVENT && queue == CLK_NULL_QUEUE);
      })",
                     version);
}

TEST(Versions, VariablesLastFromLaunchToLaunch) {
  const std::string source =
      "global int count = 5; kernel void next(global int *out) { *out = count++; }";
  const Program program = build(source, "-cl-std=CL2.0");
  const Buffer<int> out(1);
  run(program, "next", {{1}}, out);
  run(program, "next", {{1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(6));
  run(build(source, "-cl-std=CL2.0"), "next", {{1}}, out);
  EXPECT_THAT(out.read(), ElementsAre(5));
}

TEST(Cpp, HasClassesTemplatesAndLambdas) {
  for (const char *version : {"-cl-std=CLC++ -DVERSION=100", "-cl-std=CLC++1.0 -DVERSION=100",
                              "-cl-std=CLC++2021 -DVERSION=202100"})
    expectChecksHold(R"(
      namespace shapes {
      template <typename T> struct Box {
        T side;
        explicit Box(T side) : side(side) {}
        T area() const { return side * side; }
        Box operator+(const Box &other) const { return Box(side + other.side); }
      };
      }
      struct Counted { int &count; Counted(int &count) : count(count) {} ~Counted() { ++count; } };
      struct Pair { int a, b; };
      Pair max(Pair x, Pair y) { return x.b > y.b ? x : y; }
      template <int n> constexpr int factorial() { if constexpr (n) return n * factorial<n - 1>(); return 1; }
      kernel void test(CHECKS) {
        CHECK(__OPENCL_CPP_VERSION__ == VERSION && factorial<5>() == 120);
        CHECK((shapes::Box<float4>(id) + shapes::Box<float4>(1)).area().w == (id + 1) * (id + 1));
        int count = 0;
        for (int turn = 0; turn < id; ++turn) Counted counted(count);
        auto add = [&](auto x) { return x + count; };
        Pair larger = max(Pair{1, id}, Pair{2, 9});
        CHECK(add(1) == id + 1 && larger.a == (id > 9 ? 1 : 2) && max(id, 9) == larger.b);
      })",
                     version);
}

TEST(Cpp, ConstructsAndDestroysVariables) {
  const Buffer<int> out(3);
  {
    const Program program = build(R"(
      global int *global record;
      struct Noted {
        int value;
        Noted(int value) : value(value * value) {}
        ~Noted() { record[1] = record[1] * 30 + value; }
      };
      Noted first(3), second(first.value - 5), more[] = {1, 2};
      void never() { static Noted unused(7); }
      void once() { static Noted used(5); }
      kernel void show(global int *out) { record = out; once(); out[0] = second.value; })",
                                  "-cl-std=CLC++2021");
    EXPECT_EQ(askText(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "show");
    run(program, "show", {{1}}, out);
    EXPECT_THAT(out.read(), ElementsAre(16, 0, 0));
  }
  const int trace = (25 * 810'000) + (4 * 27'000) + (1 * 900) + (16 * 30) + 9;
  // The last reference may be the queue's, so the destructors run soon and not at once.
  for (int attempt = 0; attempt < 1'000'000 && out.read()[1] != trace;)
    ++attempt;
  EXPECT_THAT(out.read(), ElementsAre(16, trace, 0));
}

} // namespace
