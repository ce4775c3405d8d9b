// Lays out a warp's control flow as its Schedule says, and has each block widened under its mask.
//
// Before (%c differs between lanes):
//   entry: br i1 %c, label %then, label %join
//   then:  %a = ...; br label %join
//   join:  %v = phi [%a, %then], [%b, %entry]
// After:
//   entry: %m = and %mask, %c
//          br (any %m), label %then, label %join
//   then:  %a = ... under %m
//          %blend = select %m, %a, %b
//   join:  %v = phi [%blend, %then], [%b, %entry]
//
// A block's mask and phis start as variables, which its predecessors assign; they are promoted to
// registers at the end. Where no lanes can be waiting yet, an assignment needs no blend.

#include "compiler/analysis/Agreement.h"
#include "compiler/cpu/vector/Vectorize.h"
#include "compiler/cpu/vector/Widener.h"
#include "compiler/transform/Transforms.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace heddle {
namespace {

/// Whether the source says that threads seldom enter it.
bool isUnlikely(const BasicBlock &block) {
  const BasicBlock *before = block.getSinglePredecessor();
  std::uint64_t ours = 0;
  std::uint64_t other = 0;
  if (!before || !extractBranchWeights(*before->getTerminator(), ours, other))
    return false;
  if (before->getTerminator()->getSuccessor(0) != &block)
    std::swap(ours, other);
  return ours * Shape::maxLanes < other;
}

class Linearizer {
public:
  Linearizer(Function &source, const WarpSetting &setting)
      : source(source), target(*setting.warpFunctions.at(&source)), setting(setting),
        shapes(source, setting.lanes, setting.arguments), order(shapes.order()),
        schedule(shapes.schedule()), builder(target, setting.lanes),
        widener(builder, shapes, setting), places(order.end() + 1) {}

  void run();

private:
  /// What stands for one position of the BlockOrder.
  struct Place {
    BasicBlock *entrance = nullptr;
    AllocaInst *arrived = nullptr; ///< The lanes that wait for it.
    Value *mask = nullptr;         ///< Those lanes, once it runs.
  };

  AllocaInst *createVariable(Type *type, const Twine &name);
  Value *read(Value *variable) {
    return builder.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable);
  }
  void declarePhi(PHINode &phi);
  void readPhi(PHINode &phi);
  void assignPhi(PHINode &phi, Value *incoming, Value *blendMask);

  Value *launchedLanes();
  void enter();
  void emitBlock(unsigned position);
  void emitTerminator(unsigned position);
  void send(unsigned from, unsigned to, Value *lanes);
  void jump(unsigned from, ArrayRef<unsigned> targets);
  void leave();

  Function &source;
  Function &target;
  const WarpSetting &setting;
  const ShapeAnalysis shapes;
  const BlockOrder &order;
  const Schedule &schedule;
  LaneBuilder builder;
  Widener widener;
  std::vector<Place> places;
  Value *entryMask = nullptr;
  DenseMap<const PHINode *, WarpValue> phiVariables;
  Parts resultVariables;
  SmallVector<AllocaInst *> variables;
};

void Linearizer::run() {
  BasicBlock *entry = builder.createBlock("entry");
  for (auto [position, place] : enumerate(places))
    place.entrance =
        builder.createBlock(position == order.end() ? "end" : order.blocks()[position]->getName());

  builder.SetInsertPoint(entry);
  for (Place &place : places)
    place.arrived = createVariable(builder.wide(builder.getInt1Ty()), "mask");
  for (BasicBlock *block : order.blocks())
    for (PHINode &phi : block->phis())
      declarePhi(phi);
  for (Type *part : partTypes(source.getReturnType()))
    resultVariables.push_back(createVariable(builder.wide(part), "result"));

  enter();
  for (unsigned position = 0; position < order.end(); ++position)
    emitBlock(position);
  leave();

  removeUnreachableBlocks(target);
  promoteVariables(target, variables);
}

AllocaInst *Linearizer::createVariable(Type *type, const Twine &name) {
  return variables.emplace_back(builder.CreateAlloca(type, nullptr, name));
}

void Linearizer::declarePhi(PHINode &phi) {
  const Shape &shape = shapes.of(&phi);
  WarpValue &held = phiVariables[&phi];
  if (shape.isConstant())
    return;
  if (shape.groups() > 1 || shape.isGuarded())
    for (Type *part : partTypes(phi.getType()))
      held.parts.push_back(createVariable(builder.wide(part), phi.getName()));
  for (unsigned group = 0; !shape.isVarying() && group < shape.groups(); ++group)
    held.leaders.push_back(createVariable(phi.getType(), phi.getName()));
  if (shape.isGuarded())
    held.guard = createVariable(builder.getInt1Ty(), "guard");
}

void Linearizer::readPhi(PHINode &phi) {
  if (shapes.of(&phi).isConstant())
    return;
  WarpValue value = phiVariables.at(&phi);
  for (Value *&variable : concat<Value *>(value.parts, value.leaders))
    variable = read(variable);
  if (value.guard)
    value.guard = read(value.guard);
  widener.define(&phi, std::move(value));
}

void Linearizer::assignPhi(PHINode &phi, Value *incoming, Value *blendMask) {
  const WarpValue &held = phiVariables.at(&phi);
  if (!held.parts.empty())
    for (auto [variable, part] : zip_equal(held.parts, widener.parts(incoming)))
      builder.CreateStore(blendMask ? builder.CreateSelect(blendMask, part, read(variable)) : part,
                          variable);
  for (auto [variable, leader] : zip(held.leaders, shapes.of(&phi).leaders()))
    builder.CreateStore(widener.scalar(incoming, leader), variable);
  if (held.guard)
    builder.CreateStore(widener.guard(incoming), held.guard);
}

/// A block's last warp may have fewer threads than lanes.
Value *Linearizer::launchedLanes() {
  Value *threads = createBlockThreads(builder, setting.variant.blockSize);
  if (auto *known = dyn_cast<ConstantInt>(threads);
      known && known->getZExtValue() % builder.lanes == 0)
    return Constant::getAllOnesValue(builder.wide(builder.getInt1Ty()));
  Value *left = builder.CreateSub(threads, createOperation(builder, Operation::ThreadIndex));
  return builder.CreateICmpSLT(
      builder.perLane(builder.getInt32Ty(), [](unsigned lane) { return lane; }),
      builder.splat(left));
}

void Linearizer::enter() {
  Argument *next = target.arg_begin();
  entryMask = isKernel(source) ? launchedLanes() : next++;
  for (Argument &argument : source.args()) {
    WarpValue value;
    if (!setting.passesParts(argument))
      value.leaders.push_back(next++);
    else
      std::generate_n(std::back_inserter(value.parts), partTypes(argument.getType()).size(),
                      [&] { return next++; });
    widener.define(&argument, std::move(value));
  }
  builder.CreateBr(places.front().entrance);
}

void Linearizer::emitBlock(unsigned position) {
  BasicBlock &block = *order.blocks()[position];
  Place &place = places[position];
  builder.SetInsertPoint(place.entrance);
  if (schedule.waiting(position).empty())
    place.mask = entryMask;
  else if (std::optional<unsigned> equivalent = order.equivalentOf(position))
    place.mask = places[*equivalent].mask;
  else
    place.mask = read(place.arrived);

  if (schedule.maySkip(position)) {
    BasicBlock *body = builder.createBlock(block.getName() + ".run");
    BasicBlock *skip = builder.createBlock(block.getName() + ".skip");
    builder.CreateCondBr(builder.any(place.mask), body, skip,
                         isUnlikely(block)
                             ? MDBuilder(builder.getContext()).createUnlikelyBranchWeights()
                             : nullptr);
    builder.SetInsertPoint(skip);
    jump(position, {});
    builder.SetInsertPoint(body);
  }

  for (PHINode &phi : block.phis())
    readPhi(phi);
  widener.widenBlock(block, place.mask);
  emitTerminator(position);
}

void Linearizer::emitTerminator(unsigned position) {
  Instruction &terminator = *order.blocks()[position]->getTerminator();
  Value *mask = places[position].mask;
  const auto successors = order.successors(position);
  if (auto *exit = dyn_cast<ReturnInst>(&terminator); exit && exit->getReturnValue())
    for (auto [variable, part] : zip_equal(resultVariables, widener.parts(exit->getReturnValue())))
      builder.CreateStore(part, variable);

  if (successors.empty()) {
    builder.CreateUnreachable();
  } else if (successors.size() == 1) {
    send(position, successors.front(), mask);
    jump(position, successors);
  } else if (schedule.diverges(position)) {
    // An inactive lane's condition may be poison.
    Value *condition = builder.CreateFreeze(widener.vector(terminator.getOperand(0)));
    send(position, successors[0], builder.CreateAnd(condition, mask));
    send(position, successors[1], builder.CreateAnd(builder.CreateNot(condition), mask));
    jump(position, successors);
  } else {
    std::array sides{builder.createBlock("true"), builder.createBlock("false")};
    if (const std::optional<bool> value = requiredAgreement(terminator))
      builder.CreateCondBr(widener.agreeOn(terminator.getOperand(0), *value), sides[*value ? 0 : 1],
                           sides[*value ? 1 : 0],
                           MDBuilder(builder.getContext()).createBranchWeights(3, 1));
    else
      builder.CreateCondBr(widener.scalar(terminator.getOperand(0)), sides[0], sides[1],
                           terminator.getMetadata(LLVMContext::MD_prof));
    for (auto [side, successor] : zip(sides, successors)) {
      builder.SetInsertPoint(side);
      send(position, successor, mask);
      jump(position, successor);
    }
  }
}

/// Makes `lanes` wait for the block at `to`.
void Linearizer::send(unsigned from, unsigned to, Value *lanes) {
  if (to == order.end())
    return;
  const bool othersWait = is_contained(schedule.waiting(from), to);
  AllocaInst *arrived = places[to].arrived;
  builder.CreateStore(othersWait ? builder.CreateOr(read(arrived), lanes) : lanes, arrived);
  // The block's other lanes assign again if they ever come, so the blend need not wait for a
  // branch.
  for (PHINode &phi : order.blocks()[to]->phis())
    assignPhi(phi, phi.getIncomingValueForBlock(order.blocks()[from]),
              othersWait ? places[from].mask : nullptr);
}

/// Goes on to the first block with lanes, once those of `from` have been sent to `targets`.
void Linearizer::jump(unsigned from, ArrayRef<unsigned> targets) {
  const Schedule::Positions occupied = schedule.after(from, targets);
  // That block allows for lanes at places where, on this path, there are none.
  for (unsigned position : schedule.waiting(occupied.front())) {
    if (position == order.end() || is_contained(occupied, position))
      continue;
    AllocaInst *arrived = places[position].arrived;
    builder.CreateStore(Constant::getNullValue(arrived->getAllocatedType()), arrived);
    for (PHINode &phi : order.blocks()[position]->phis())
      assignPhi(phi, PoisonValue::get(phi.getType()), nullptr);
  }
  builder.CreateBr(places[occupied.front()].entrance);
}

void Linearizer::leave() {
  builder.SetInsertPoint(places.back().entrance);
  if (target.getReturnType()->isVoidTy()) {
    builder.CreateRetVoid();
    return;
  }
  Value *result = PoisonValue::get(target.getReturnType());
  for (auto [index, variable] : enumerate(resultVariables))
    result = builder.CreateInsertValue(result, read(variable), index);
  builder.CreateRet(result);
}

FunctionType *warpTypeOf(const Function &function, const WarpSetting &setting) {
  if (isKernel(function))
    return function.getFunctionType();
  auto widen = [&](Type *type) {
    return map_to_vector(partTypes(type), [&](Type *part) -> Type * {
      return FixedVectorType::get(part, setting.lanes);
    });
  };
  SmallVector<Type *> parameters = widen(Type::getInt1Ty(function.getContext()));
  for (const Argument &argument : function.args())
    if (setting.passesParts(argument))
      append_range(parameters, widen(argument.getType()));
    else
      parameters.push_back(argument.getType());
  Type *result = function.getReturnType();
  return FunctionType::get(
      result->isVoidTy() ? result : StructType::get(function.getContext(), widen(result)),
      parameters, false);
}

} // namespace

Function &vectorize(Function &kernel, unsigned lanes, const Machine &machine,
                    const KernelVariant &variant, Remarks &remarks) {
  llvm::Module &code = *kernel.getParent();
  WarpSetting setting{machine, variant, lanes, remarks, findArgumentShapes(kernel, lanes)};
  auto sources = definedFunctions(code);
  erase_if(sources, [](const Function *function) { return isScalar(*function); });
  for (Function *source : sources) {
    Function *target =
        Function::Create(warpTypeOf(*source, setting), source->getLinkage(), "", code);
    target->takeName(source);
    target->setCallingConv(isKernel(*source) ? source->getCallingConv() : CallingConv::C);
    target->setConvergent();
    target->setDoesNotThrow();
    setting.warpFunctions[source] = target;
  }
  for (Function *source : sources)
    Linearizer(*source, setting).run();

  Function &warpKernel = *setting.warpFunctions.at(&kernel);
  for (Function *source : sources)
    source->dropAllReferences();
  for (Function *source : sources)
    source->eraseFromParent();
  return warpKernel;
}

} // namespace heddle
