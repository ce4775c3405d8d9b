// cl_khr_spir. The modules are written as the SPIR specifications have them.

#include "Programs.h"

#include "support/Process.h"

using namespace harness;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

std::string assemble(const std::string &text,
                     const std::string &target = "spir64-unknown-unknown") {
  const heddle::ProcessResult result =
      heddle::Process({LLVM_TOOLS "/llvm-as", "-o", "-"},
                      heddle::File::open(heddle::File::inMemory("text", "target triple = \"" +
                                                                            target + "\"\n" + text)
                                             .procPath(),
                                         0))
          .wait();
  if (result.status != 0)
    throw std::runtime_error(result.output);
  return result.output;
}

constexpr const char *version12 = R"(
%opencl.image2d_t = type opaque
%opencl.event_t = type opaque
@nearest = addrspace(2) constant i32 18
@scale = addrspace(2) constant [2 x float] [float 1.0, float 100.0]

define spir_kernel void @pick(%opencl.image2d_t addrspace(1)* %image, i32 %sampler,
                              float addrspace(3)* %tile, float addrspace(1)* %out) {
  %event = alloca %opencl.event_t*
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %x = trunc i64 %id to i32
  %at = insertelement <2 x i32> zeroinitializer, i32 %x, i32 0
  %literal = load i32, i32 addrspace(2)* @nearest
  %a = call spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(%opencl.image2d_t addrspace(1)* %image, i32 %literal, <2 x i32> %at)
  %b = call spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(%opencl.image2d_t addrspace(1)* %image, i32 %sampler, <2 x i32> <i32 7, i32 0>)
  %larger = call spir_func <4 x float> @_Z4fmaxDv4_fS_(<4 x float> %a, <4 x float> %b)
  %sum = fadd <4 x float> %a, %larger
  %red = extractelement <4 x float> %sum, i32 0
  %where = getelementptr [2 x float], [2 x float] addrspace(2)* @scale, i64 0, i64 %id
  %factor = load float, float addrspace(2)* %where
  %value = fmul float %red, %factor
  %slot = getelementptr float, float addrspace(3)* %tile, i64 %id
  store float %value, float addrspace(3)* %slot
  call spir_func void @_Z7barrierj(i32 1)
  %copy = call spir_func %opencl.event_t* @_Z21async_work_group_copyPU3AS1fPKU3AS3fm9ocl_event(float addrspace(1)* %out, float addrspace(3)* %tile, i64 2, %opencl.event_t* null)
  store %opencl.event_t* %copy, %opencl.event_t** %event
  call spir_func void @_Z17wait_group_eventsiP9ocl_event(i32 1, %opencl.event_t** %event)
  ret void
}
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32)
declare spir_func <4 x float> @_Z4fmaxDv4_fS_(<4 x float>, <4 x float>)
declare spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(%opencl.image2d_t addrspace(1)*, i32, <2 x i32>)
declare spir_func %opencl.event_t* @_Z21async_work_group_copyPU3AS1fPKU3AS3fm9ocl_event(float addrspace(1)*, float addrspace(3)*, i64, %opencl.event_t*)
declare spir_func void @_Z17wait_group_eventsiP9ocl_event(i32, %opencl.event_t**)

!opencl.kernels = !{!0}
!opencl.spir.version = !{!7}
!opencl.ocl.version = !{!7}
!0 = !{void (%opencl.image2d_t addrspace(1)*, i32, float addrspace(3)*, float addrspace(1)*)* @pick, !1, !2, !3, !4, !5, !6}
!1 = !{!"kernel_arg_addr_space", i32 1, i32 0, i32 3, i32 1}
!2 = !{!"kernel_arg_access_qual", !"read_only", !"none", !"none", !"none"}
!3 = !{!"kernel_arg_type", !"image2d_t", !"sampler_t", !"float*", !"float*"}
!4 = !{!"kernel_arg_type_qual", !"", !"", !"", !""}
!5 = !{!"kernel_arg_base_type", !"image2d_t", !"sampler_t", !"float*", !"float*"}
!6 = !{!"reqd_work_group_size", i32 2, i32 1, i32 1}
!7 = !{i32 1, i32 2}
)";

TEST(Spir, VersionOneRuns) {
  const Program program = build(loaded(assemble(version12)), "-x spir -spir-std=1.2");
  float texels[] = {3, 5};
  const cl_image_format format{CL_R, CL_FLOAT};
  const Memory image = create(clCreateImage2D, context(), CL_MEM_COPY_HOST_PTR, &format, size_t{2},
                              size_t{1}, size_t{0}, static_cast<void *>(texels));
  const Sampler sampler =
      create(clCreateSampler, context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  const Buffer<float> out(2);
  run(program, "pick", {{2}, {2}}, image, sampler, Local{8}, out);
  EXPECT_THAT(out.read(), ElementsAre(8, 1000));
  EXPECT_EQ(askText(clGetKernelInfo, kernelOf(program, "pick"), CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(2,1,1)");
}

TEST(Spir, VersionTwoLinksWithSource) {
  const Program spir = loaded(assemble(R"(
    @total = addrspace(1) global i32 30
    define spir_kernel void @add(i32 addrspace(1)* %out) {
      %any = addrspacecast i32 addrspace(1)* %out to i32 addrspace(4)*
      %global = call spir_func i8 addrspace(1)* @_Z9to_globalPU3AS4v(i8 addrspace(4)* %any)
      %old = call spir_func i32 @_Z16atomic_fetch_addPVU3AS4U7_Atomicii(i32 addrspace(4)* addrspacecast (i32 addrspace(1)* @total to i32 addrspace(4)*), i32 2)
      %more = call spir_func i32 @twice(i32 addrspace(4)* addrspacecast (i32 addrspace(1)* @total to i32 addrspace(4)*), %opencl.event_t* null)
      store i32 %more, i32 addrspace(1)* %global
      ret void
    }
    %opencl.event_t = type opaque
    declare spir_func i32 @twice(i32 addrspace(4)*, %opencl.event_t*)
    declare spir_func i8 addrspace(1)* @_Z9to_globalPU3AS4v(i8 addrspace(4)*)
    declare spir_func i32 @_Z16atomic_fetch_addPVU3AS4U7_Atomicii(i32 addrspace(4)*, i32)
    !opencl.ocl.version = !{!0}
    !0 = !{i32 2, i32 0})"));
  const Program source = compiled(R"(
    int twice(int *value, event_t unused) { return *value * 2; }
    kernel void add(global int *);
    kernel void k(global int *out) { add(out); })",
                                  "-cl-std=CL2.0");
  EXPECT_EQ(resultOf(linked({compiled(spir, "-x spir -spir-std=2.0"), source})), 64);
}

TEST(Spir, VersionOneCountsNoImageInASubstitution) {
  const Program program = loaded(assemble(R"(
    define spir_func void @clear(ptr addrspace(1) %image, <4 x i32> %at) {
      call spir_func void @_Z12write_imagei16ocl_image2darrayDv4_iS_(ptr addrspace(1) %image, <4 x i32> %at, <4 x i32> zeroinitializer)
      ret void
    }
    declare spir_func void @_Z12write_imagei16ocl_image2darrayDv4_iS_(ptr addrspace(1), <4 x i32>, <4 x i32>))"));
  EXPECT_EQ(tryBuild(program, "-x spir"), CL_SUCCESS) << logOf(program);
}

TEST(Spir, ShiftsTakeTheLowBitsOfACount) {
  const Program shifts = loaded(assemble(R"(
    define spir_func i32 @shifted(i32 %count) {
      %left = shl i32 48, %count
      %right = lshr i32 %left, 36
      ret i32 %right
    })"));
  EXPECT_EQ(resultOf(linked({compiled(shifts, "-x spir"),
                             compiled("int shifted(int);" + kernelGiving("shifted(*out + 33)"))})),
            6);
}

TEST(Spir, IsIntermediateUntilItIsCompiled) {
  const Program program = loaded(assemble(""));
  const auto type = [&] {
    return ask<cl_uint>(clGetProgramBuildInfo, program, device(), CL_PROGRAM_BINARY_TYPE);
  };
  EXPECT_EQ(type(), CL_PROGRAM_BINARY_TYPE_INTERMEDIATE);
  compiled(program, "-x spir");
  EXPECT_EQ(type(), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
}

TEST(Spir, OtherTargetsAreRefusedByName) {
  EXPECT_THAT(refusalOf(assemble("", "spir-unknown-unknown")), HasSubstr("32-bit SPIR"));
  EXPECT_THAT(refusalOf(assemble("", "x86_64-linux-gnu")), HasSubstr("'x86_64-linux-gnu'"));
}

TEST(Spir, DamageDoesNotCrash) {
  const std::string sound = assemble(version12);
  EXPECT_THAT(refusalOf(sound.substr(0, sound.size() / 8 * 4)), HasSubstr("damaged"));
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  int refused = 0;
  for (int turn = 0; turn < 40; ++turn) {
    std::string changed = sound;
    changed[4 + (random() % (sound.size() - 4))] ^= static_cast<char>(1 << (random() % 8));
    cl_int error = CL_SUCCESS;
    if (const Program program = tryLoad(changed, error); error == CL_SUCCESS)
      error = tryBuild(program, "-x spir");
    EXPECT_THAT(error, testing::AnyOf(CL_SUCCESS, CL_INVALID_BINARY, CL_BUILD_PROGRAM_FAILURE));
    refused += error != CL_SUCCESS;
  }
  EXPECT_GT(refused, 0);
}

} // namespace
