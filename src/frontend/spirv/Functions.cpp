// The part of Translator that makes functions and their blocks.

#include "frontend/spirv/InstructionTable.h"
#include "frontend/spirv/Limits.h"
#include "frontend/spirv/Translator.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace heddle::spirv {
namespace {

bool isLabel(const Instruction &instruction) { return instruction.opcode == Op::OpLabel; }

/// What may stand between parameters and between blocks.
bool isRemark(const Instruction &instruction, const Binary &binary) {
  if (instruction.opcode == Op::OpExtInst)
    return isNonSemantic(
        binary.definition(instruction.word(0), Op::OpExtInstImport, instruction).string(0));
  return is_contained({Op::OpLine, Op::OpNoLine, Op::OpNop}, instruction.opcode);
}

Function *createFunction(FunctionType *type, llvm::Module &code) {
  Function *function = Function::Create(type, GlobalValue::InternalLinkage, "", code);
  function->setConvergent();
  function->setDoesNotThrow();
  return function;
}

} // namespace

void Translator::declareFunction(ArrayRef<Instruction> instructions) {
  const Instruction &definition = instructions.front();
  const Type &signature = type(definition.word(1), definition);
  if (signature.kind != Op::OpTypeFunction)
    definition.invalid("%{} is not a function's type", signature.id);
  if (*signature.element != type(definition.type, definition))
    definition.invalid("its result is not what its type says");

  Function *function = createFunction(cast<FunctionType>(signature.ir), code);
  Symbol symbol{&definition, function};
  for (const Instruction &parameter : instructions.drop_front().take_until(isLabel)) {
    if (isRemark(parameter, binary))
      continue;
    if (parameter.opcode != Op::OpFunctionParameter)
      parameter.invalid("it is in no block");
    const std::size_t index = symbol.parameters.size();
    if (index == signature.members.size() ||
        *signature.members[index] != type(parameter.type, parameter))
      parameter.invalid("the function's type has no such parameter");
    declareParameter(parameter, *function->getArg(index));
    symbol.parameters.push_back(parameter.result);
  }
  if (symbol.parameters.size() != signature.members.size())
    definition.invalid("it has fewer parameters than its type");
  entries[definition.index].symbol = symbols.size();
  symbols.push_back(std::move(symbol));
}

void Translator::declareParameter(const Instruction &parameter, Argument &argument) {
  entries[parameter.index] = {.value = &argument, .owner = argument.getParent()};
  argument.setName(source.nameOf(parameter.result));
  if (binary.decoration(parameter.result, Decoration::Volatile))
    volatileObjects.insert(&argument);
  if (!binary.hasAttribute(parameter.result, spv::FunctionParameterAttribute::ByVal))
    return;

  const Type &pointer = type(parameter.type, parameter);
  if (pointer.kind != Op::OpTypePointer || !type(pointer.pointee, parameter).isConcrete())
    parameter.invalid("it is ByVal, and does not point to a type with a size");
  const Type &object = type(pointer.pointee, parameter);
  parameter.limit(code.getDataLayout().getTypeAllocSize(object.ir), maxVariableBytes,
                  "bytes in one parameter");
  argument.addAttr(Attribute::getWithByValType(code.getContext(), object.ir));
  argument.addAttr(Attribute::getWithAlignment(code.getContext(), alignmentOf(parameter, object)));
}

const Translator::Symbol &Translator::symbolOf(const Instruction &function) const {
  return symbols[entries[function.index].symbol];
}

Function &Translator::function(Id id, const Instruction &user) {
  return *cast<Function>(symbolOf(binary.definition(id, Op::OpFunction, user)).object);
}

Function &Translator::createWrapper(const Instruction &definition,
                                    ArrayRef<llvm::Type *> parameters, IRBuilder<> &builder) {
  Function *wrapper =
      createFunction(FunctionType::get(builder.getVoidTy(), parameters, false), code);
  source.describe(*wrapper, source.nameOf(definition.result), definition);
  builder.SetInsertPoint(BasicBlock::Create(code.getContext(), "", wrapper));
  builder.SetCurrentDebugLocation(source.locate(definition, *wrapper));
  builder.SetInsertPoint(builder.CreateRetVoid());
  return *wrapper;
}

void Translator::translateBody(ArrayRef<Instruction> instructions) {
  const Instruction &definition = instructions.front();
  body = {.definition = &definition, .function = &function(definition.result, definition)};
  findBlocks(instructions.drop_until(isLabel));
  if (body.blocks.empty())
    return;

  source.describe(*body.function, source.nameOf(definition.result), instructions);
  builder.SetInsertPoint(BasicBlock::Create(code.getContext(), "", body.function));
  builder.SetCurrentDebugLocation(source.locate(definition, *body.function));
  const std::vector<Id> order = orderBlocks();
  const DenseSet<Id> reached(order.begin(), order.end());
  for (auto &[label, block] : body.blocks)
    if (reached.contains(label))
      block.first = BasicBlock::Create(code.getContext(), source.nameOf(label), body.function);
  body.prologueEnd = builder.CreateBr(body.blocks.front().second.first);

  for (const Id label : order)
    translateBlock(label);
  for (const auto &[instruction, phi] : body.phis)
    fillPhi(*instruction, *phi);
  checkDominance();
}

void Translator::findBlocks(ArrayRef<Instruction> instructions) {
  while (!instructions.empty()) {
    const Instruction &label = instructions.consume_front();
    if (isRemark(label, binary))
      continue;
    if (!isLabel(label))
      label.invalid("it is in no block");
    const std::size_t length = instructions.take_until(endsBlock).size();
    if (length == instructions.size() || any_of(instructions.take_front(length), isLabel))
      label.invalid("its block does not end in a branch or a return");
    body.blocks[label.result] = {instructions.take_front(length + 1)};
    instructions = instructions.drop_front(length + 1);
  }
}

SmallVector<Id> Translator::targetsOf(const Instruction &end) {
  SmallVector<Id> targets;
  if (end.opcode == Op::OpBranch) {
    targets = {end.word(0)};
  } else if (end.opcode == Op::OpBranchConditional) {
    targets = {end.word(1), end.word(2)};
  } else if (end.opcode == Op::OpSwitch) {
    const Id selector = binary.definition(end.word(0), end).type;
    const unsigned caseWords = selector && type(selector, end).ir->isIntegerTy(64) ? 3 : 2;
    for (std::size_t index = 1; index + 1 < end.operands.size() + caseWords; index += caseWords)
      targets.push_back(end.word(index));
  }
  for (const Id target : targets) {
    if (!body.blocks.contains(binary.definition(target, end).result))
      end.invalid("%{} is not a label of this function", target);
    if (target == body.blocks.front().first)
      end.invalid("it goes to the function's first block");
  }
  return targets;
}

/// The blocks that can be reached, each after those that dominate it. Not all producers write them
/// in such an order.
std::vector<Id> Translator::orderBlocks() {
  std::vector<Id> order;
  DenseSet<Id> seen;
  std::vector<std::pair<Id, SmallVector<Id>>> path;
  const auto enter = [&](Id label) {
    if (seen.insert(label).second)
      path.emplace_back(label, targetsOf(body.blocks[label].instructions.back()));
  };
  enter(body.blocks.front().first);
  while (!path.empty()) {
    if (auto &[label, targets] = path.back(); targets.empty()) {
      order.push_back(label);
      path.pop_back();
    } else {
      enter(targets.pop_back_val());
    }
  }
  std::ranges::reverse(order);
  return order;
}

BasicBlock &Translator::block(Id label, const Instruction &user) {
  return *body.blocks[binary.definition(label, user).result].first;
}

void Translator::translateBlock(Id label) {
  const Block &block = body.blocks[label];
  body.current = block.first;
  builder.SetInsertPoint(block.first);
  // Built-in functions may split the block, for which it needs an end.
  llvm::Instruction *end = builder.CreateUnreachable();
  for (const Instruction &instruction : block.instructions) {
    end->setDebugLoc(source.locate(instruction, *body.function));
    builder.SetInsertPoint(end);
    translateInstruction(instruction);
  }
  body.labelsOfEnds[end->getParent()] = label;
  end->eraseFromParent();
}

PHINode *Translator::createPhi(const Instruction &definition, llvm::Type *type) {
  PHINode *phi = PHINode::Create(type, definition.operands.size() / 2, "", body.current->begin());
  body.phis.emplace_back(&definition, phi);
  return phi;
}

void Translator::fillPhi(const Instruction &definition, PHINode &phi) {
  DenseMap<Id, Id> values;
  for (std::size_t index = 0; index < definition.operands.size(); index += 2)
    values[binary.definition(definition.word(index + 1), Op::OpLabel, definition).result] =
        definition.word(index);
  for (BasicBlock *from : predecessors(phi.getParent())) {
    const Id label = body.labelsOfEnds.lookup(from);
    if (label == 0)
      definition.invalid("it stands in the function's first block");
    const auto found = values.find(label);
    if (found == values.end())
      definition.invalid("it has no value for coming from %{}", label);
    if (typeOfValue(found->second, definition) != type(definition.type, definition))
      definition.invalid("%{} is not of its type", found->second);
    builder.SetInsertPoint(from->getTerminator());
    phi.addIncoming(value(found->second, definition), from);
  }
}

void Translator::checkDominance() {
  const DominatorTree tree(*body.function);
  for (const FarUse &use : body.farUses)
    if (!tree.dominates(use.value->getParent(), use.block))
      use.user->invalid("%{} is not defined on every path to it", use.id);
}

} // namespace heddle::spirv
