#include "OpenCl.h"
#include "Runtime.h"

#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

// A peer's speed can depend on how a twin spells its indices.
const std::map<std::string, std::string> spellings{
    {"size_t", "typedef size_t index_t;\n"},
    {"int", "typedef int index_t;\n"},
    {"cuda", "typedef int index_t;\n"
             "#define get_global_id(d) "
             "((int)get_group_id(d) * (int)get_local_size(d) + (int)get_local_id(d))\n"},
};

class OpenClRuntime final : public Runtime {
public:
  OpenClRuntime(const Workload &work, std::filesystem::path twin)
      : work(work), twin(std::move(twin)) {
    for (const Buffer &buffer : work.buffers) {
      if (buffer.width == 0)
        buffers.emplace_back(cl::Buffer(CL_MEM_READ_WRITE, buffer.initial.size()));
      else
        buffers.emplace_back(cl::Image2D(cl::Context::getDefault(), CL_MEM_READ_ONLY,
                                         {CL_RGBA, CL_UNORM_INT8}, buffer.width, buffer.height()));
    }
  }

  void write(std::size_t buffer, const Bytes &bytes) override {
    const Buffer &shape = work.buffers[buffer];
    if (shape.width == 0)
      queue.enqueueWriteBuffer(as<cl::Buffer>(buffer), CL_TRUE, 0, bytes.size(), bytes.data());
    else
      queue.enqueueWriteImage(as<cl::Image2D>(buffer), CL_TRUE, Triple{},
                              Triple{shape.width, shape.height(), 1}, 0, 0, bytes.data());
  }

  void read(std::size_t buffer, Bytes &bytes) override {
    queue.enqueueReadBuffer(as<cl::Buffer>(buffer), CL_TRUE, 0, bytes.size(), bytes.data());
  }

  void prepare(const std::string &spelling) override {
    if (!work.library && programs.count(spelling) == 0)
      programs.emplace(spelling, build(spelling));
    kernels.clear();
    for (const Launch &launch : work.launches) {
      cl::Kernel &kernel = kernels.emplace_back(programs.at(spelling), launch.name.c_str());
      cl_uint position = 0;
      for (const Argument &argument : launch.arguments) {
        if (argument.buffer)
          kernel.setArg(position++, buffers[*argument.buffer]);
        else
          kernel.setArg(position++, argument.value.size(), argument.value.data());
      }
    }
  }

  void run() override {
    if (work.library) {
      std::vector<cl_mem> handles;
      for (const cl::Memory &buffer : buffers)
        handles.push_back(buffer());
      work.library(queue(), handles);
    }
    for (int repeat = 0; repeat < work.repeats; ++repeat)
      for (std::size_t i = 0; i < kernels.size(); ++i)
        enqueue(kernels[i], work.launches[i].grid, work.launches[i].block);
    queue.finish();
  }

private:
  using Triple = cl::array<cl::size_type, 3>;

  const Workload &work;
  std::filesystem::path twin;
  cl::CommandQueue queue = cl::CommandQueue::getDefault();
  std::vector<cl::Memory> buffers;
  std::map<std::string, cl::Program> programs;
  std::vector<cl::Kernel> kernels;

  void enqueue(const cl::Kernel &kernel, dim3 grid, dim3 block) const {
    const cl::NDRange global(std::size_t{grid.x} * block.x, std::size_t{grid.y} * block.y,
                             std::size_t{grid.z} * block.z);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, {block.x, block.y, block.z});
  }

  template <class Kind>
  [[nodiscard]] Kind as(std::size_t buffer) const {
    return Kind(buffers[buffer](), /*retainObject=*/true);
  }

  // Heddle specialises a kernel on its block's shape, so the peers are told the shape too.
  [[nodiscard]] cl::Program build(const std::string &spelling) const {
    const dim3 block = work.launches.front().block;
    std::ostringstream source;
    source << spellings.at(spelling)
           << "#define KERNEL __kernel __attribute__((reqd_work_group_size(" << block.x << ", "
           << block.y << ", " << block.z << ")))\n#line 1\n"
           << std::ifstream(twin).rdbuf();
    cl::Program program(source.str());
    try {
      program.build("-cl-std=CL3.0 -cl-uniform-work-group-size");
    } catch (const cl::BuildError &error) {
      throw std::runtime_error(error.getBuildLog().front().second);
    }
    return program;
  }
};

} // namespace

std::unique_ptr<Runtime> onOpenCl(const Workload &work, const std::filesystem::path &twin) {
  return std::make_unique<OpenClRuntime>(work, twin);
}

} // namespace bench
