#include "frontend/spirv/Constants.h"

using namespace llvm;

namespace heddle::spirv {

std::string bytesOfConstant(const Instruction &constant, const Binary &binary) {
  if (constant.opcode != Op::OpConstant && constant.opcode != Op::OpSpecConstant)
    return {is_contained({Op::OpConstantTrue, Op::OpSpecConstantTrue}, constant.opcode) ? '\1'
                                                                                        : '\0'};
  const Instruction &type = binary.definition(constant.type, constant);
  if (type.opcode != Op::OpTypeInt && type.opcode != Op::OpTypeFloat)
    constant.invalid("its type is not a number's");
  if (constant.operands.size() != divideCeil(type.word(0), 32))
    constant.invalid("its words are not those of a number of {} bits", type.word(0));
  return {reinterpret_cast<const char *>(constant.operands.data()), type.word(0) / 8};
}

} // namespace heddle::spirv
