// The functions that ask where a generic pointer points.

#include "frontend/opencl/Builtins.h"

using namespace llvm;

namespace heddle::opencl {
namespace {

Value *isIn(Call &call, unsigned addressSpace) {
  IRBuilder<> &builder = call.builder;
  return createOperation(
      builder, Operation::InSpace,
      {builder.getInt32(addressSpace), builder.CreateAddrSpaceCast(call[0], builder.getPtrTy())});
}

template <unsigned addressSpace>
Value *toSpace(Call &call) {
  Value *isThere = isIn(call, addressSpace);
  return call.builder.CreateSelect(isThere, call.builder.CreateAddrSpaceCast(call[0], call.result),
                                   Constant::getNullValue(call.result));
}

Value *fenceFlags(Call &call) {
  constexpr unsigned localMemory = 1;
  constexpr unsigned globalMemory = 2;
  return call.builder.CreateSelect(isIn(call, space::shared), call.builder.getInt32(localMemory),
                                   call.builder.getInt32(globalMemory));
}

constexpr Builtin table[] = {
    {"to_global", "pp", toSpace<space::global>},
    {"to_local", "pp", toSpace<space::shared>},
    {"to_private", "pp", toSpace<space::local>},
    {"__to_global", "pp", toSpace<space::global>},
    {"__to_local", "pp", toSpace<space::shared>},
    {"__to_private", "pp", toSpace<space::local>},
    {"get_fence", "wp", fenceFlags},
};

} // namespace

ArrayRef<Builtin> addressSpaceBuiltins() { return table; }

} // namespace heddle::opencl
