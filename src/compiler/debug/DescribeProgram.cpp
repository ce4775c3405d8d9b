// Completes the debug information for the host's debugger. All that lies outside a frame is found
// from the record of the thread that runs, so it follows the debugger's focus.
//
// Before:
//   @tile = addrspace(3) global [64 x float], !dbg "tile"         ; now erased
// After:
//   @__heddle_thread = thread_local global ptr,
//       !dbg "tile" at ->sharedVariables[0], !dbg "threadIdx" at ->threadId, ...
//
// It all goes into one new unit. gdb looks there first, and so finds a variable before its stand-in
// in the host's code; and units with only lines would not describe their functions.

#include "compiler/debug/Debugging.h"
#include "kernel/UsersCode.h"
#include "module/DebugAbi.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace heddle {
namespace {

using abi::BlockContext;
using abi::DebugContext;
using abi::DebugThread;

/// The way from the running thread's record: each step but the last goes to a pointer, and follows
/// it.
using Path = SmallVector<std::uint64_t, 4>;

Path inContext(std::size_t offset) { return {offsetof(DebugThread, context), offset}; }
Path inRange(std::size_t offset) { return inContext(offsetof(BlockContext, range) + offset); }

/// Without the scopes of C++ and the prefixes of clang and PTX.
std::string lastNameOf(StringRef symbol) {
  const auto after = [](StringRef text, StringRef mark) {
    return text.contains(mark) ? text.rsplit(mark).second : text;
  };
  if (const auto [name, suffix] = symbol.rsplit('.'); !suffix.empty() && all_of(suffix, isDigit))
    symbol = name;
  return after(demangle(after(symbol, ".")), "::").str();
}

/// Whether the kernel form returns it as the host's calling convention would.
bool isScalar(const DIType *type) {
  while (isa_and_nonnull<DIDerivedType>(type) && type->getSizeInBits() == 0)
    type = cast<DIDerivedType>(type)->getBaseType();
  return !isa_and_nonnull<DICompositeType>(type) ||
         type->getTag() == dwarf::DW_TAG_enumeration_type;
}

void replaceOperand(MDNode &node, const Metadata *old, Metadata *fresh) {
  const auto *operand =
      find_if(node.operands(), [&](const MDOperand &one) { return one.get() == old; });
  node.replaceOperandWith(operand - node.op_begin(), fresh);
}

class Describer {
public:
  explicit Describer(llvm::Module &code)
      : code(code), builder(code), running(*code.getNamedGlobal(runningThreadSymbol)) {
    found.processModule(code);
  }

  void describe(ArrayRef<LocatedVariable> variables);

private:
  struct Member {
    StringRef name;
    std::size_t offset;
    DIType *type;
  };

  void createUnit();
  void adopt(Function &function);
  [[nodiscard]] bool isPresent(const DIGlobalVariable &variable) const;
  void nameComponents(DIDerivedType &vector);
  void describeIds();
  void describeRecord();
  void describe(const LocatedVariable &variable);

  DIGlobalVariable *add(StringRef name, DIType *type, GlobalVariable &home, const Path &path = {});
  void addConstant(StringRef name, DIType *type, std::uint64_t value);
  void place(DIGlobalVariable *variable, GlobalVariable &home, const Path &path);

  DIType *typeOf(Type *type);
  DIType *structureOf(StructType *type);
  DIType *structure(StringRef name, std::size_t bytes, ArrayRef<Member> members);
  DIType *array(DIType *element, std::uint64_t length);
  DIType *pointerTo(DIType *type) { return builder.createPointerType(type, 64); }
  DIType *word() { return builder.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned); }
  DIType *size() { return builder.createBasicType("unsigned long", 64, dwarf::DW_ATE_unsigned); }

  llvm::Module &code;
  DIBuilder builder;
  GlobalVariable &running;
  DebugInfoFinder found;
  DICompileUnit *unit = nullptr;
  SmallVector<Metadata *> globals;
};

void Describer::createUnit() {
  const auto *kernel = cast<Function>(code.getNamedGlobal(kernelAddressSymbol)->getInitializer());
  const DISubprogram *source = kernel->getSubprogram();
  // Also for OpenCL, in which gdb 13 takes && for its opposite.
  unit = builder.createCompileUnit(dwarf::DW_LANG_C_plus_plus_14,
                                   source ? source->getFile() : builder.createFile("kernel", ""),
                                   "Heddle, by clang", false, "", 0);
  addConstant("__heddle_has_variables", word(),
              source && source->getUnit()->getEmissionKind() == DICompileUnit::FullDebug);
}

void Describer::adopt(Function &function) {
  DISubprogram &source = *function.getSubprogram();
  const bool isMangled = function.getName().starts_with("_Z");
  if (isMangled && source.getLinkageName().empty())
    source.replaceLinkageName(MDString::get(code.getContext(), function.getName()));
  if (!isMangled)
    function.setName(source.getName());
  // Or `finish` would show a wrong value.
  if (const DITypeRefArray types = source.getType()->getTypeArray();
      types.size() != 0 && !isScalar(types[0]))
    for (DISubprogram *one : {&source, source.getDeclaration()})
      if (one)
        replaceOperand(
            *one, one->getType(),
            MDNode::replaceWithUniqued(one->getType()->cloneWithCC(dwarf::DW_CC_nocall)));
}

/// Whether it is global, or its function is in the code.
bool Describer::isPresent(const DIGlobalVariable &variable) const {
  const auto *scope = dyn_cast_or_null<DILocalScope>(variable.getScope());
  return !scope || any_of(code, [&](const Function &function) {
    return function.getSubprogram() == scope->getSubprogram() ||
           any_of(instructions(function), [&](const Instruction &instruction) {
             const DILocation *place = instruction.getDebugLoc().get();
             return place && place->getScope()->getSubprogram() == scope->getSubprogram();
           });
  });
}

void Describer::place(DIGlobalVariable *variable, GlobalVariable &home, const Path &path) {
  SmallVector<std::uint64_t> operations;
  for (const std::uint64_t offset : path)
    operations.append({dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset});
  auto *placed = DIGlobalVariableExpression::get(code.getContext(), variable,
                                                 builder.createExpression(operations));
  home.addDebugInfo(placed);
  globals.push_back(placed);
}

DIGlobalVariable *Describer::add(StringRef name, DIType *type, GlobalVariable &home,
                                 const Path &path) {
  DIGlobalVariable *variable =
      builder.createGlobalVariableExpression(unit, name, "", nullptr, 0, type, true)->getVariable();
  place(variable, home, path);
  return variable;
}

void Describer::addConstant(StringRef name, DIType *type, std::uint64_t value) {
  globals.push_back(builder.createGlobalVariableExpression(
      unit, name, "", nullptr, 0, type, true, true, builder.createConstantValueExpression(value)));
}

DIType *Describer::structure(StringRef name, std::size_t bytes, ArrayRef<Member> members) {
  const auto elements = map_to_vector(members, [&](const Member &member) -> Metadata * {
    return builder.createMemberType(nullptr, member.name, nullptr, 0, member.type->getSizeInBits(),
                                    0, 8 * member.offset, DINode::FlagZero, member.type);
  });
  return builder.createStructType(nullptr, name, nullptr, 0, 8 * bytes, 0, DINode::FlagZero,
                                  nullptr, builder.getOrCreateArray(elements));
}

DIType *Describer::array(DIType *element, std::uint64_t length) {
  return builder.createArrayType(length * element->getSizeInBits(), 0, element,
                                 builder.getOrCreateArray(builder.getOrCreateSubrange(0, length)));
}

DIType *Describer::structureOf(StructType *type) {
  const StructLayout &layout = *code.getDataLayout().getStructLayout(type);
  const std::string name = type->hasName() ? lastNameOf(type->getName()) : "";
  for (DIType *known : found.types())
    if (isa<DICompositeType>(known) && !name.empty() && known->getName().split('<').first == name &&
        known->getSizeInBits() == layout.getSizeInBits())
      return known;
  const auto names = map_to_vector(seq(type->getNumElements()),
                                   [](unsigned index) { return "field" + utostr(index); });
  SmallVector<Member> members;
  for (auto [field, offset, element] :
       zip_equal(names, layout.getMemberOffsets(), type->elements()))
    members.push_back({field, offset, typeOf(element)});
  return structure(name, layout.getSizeInBytes(), members);
}

/// A guess, for a variable that the front end has not described. Integers count as signed.
DIType *Describer::typeOf(Type *type) {
  const std::uint64_t bits = code.getDataLayout().getTypeAllocSizeInBits(type);
  if (auto *fields = dyn_cast<StructType>(type))
    return structureOf(fields);
  if (type->isArrayTy() || type->isVectorTy()) {
    DIType *element = typeOf(type->getContainedType(0));
    return array(element, bits / std::max<std::uint64_t>(element->getSizeInBits(), 1));
  }
  if (type->isPointerTy())
    return pointerTo(nullptr);
  if (type->isFloatingPointTy())
    return builder.createBasicType(bits == 64   ? "double"
                                   : bits == 32 ? "float"
                                                : "_Float16",
                                   bits, dwarf::DW_ATE_float);
  if (bits == 8)
    return builder.createBasicType("char", bits, dwarf::DW_ATE_signed_char);
  return builder.createBasicType(bits == 16   ? "short"
                                 : bits == 32 ? "int"
                                              : "long",
                                 bits, dwarf::DW_ATE_signed);
}

void Describer::describe(const LocatedVariable &variable) {
  const std::uint64_t entry = sizeof(std::uint64_t) * variable.index;
  const Path path = variable.isShared ? Path{offsetof(DebugThread, sharedVariables), 2 * entry, 0}
                                      : Path{offsetof(DebugThread, context),
                                             offsetof(BlockContext, variables), entry, 0};
  if (variable.source) {
    if (isPresent(*variable.source))
      place(variable.source, running, path);
    return;
  }
  const std::string name = lastNameOf(variable.symbol);
  DIType *type = typeOf(variable.isDynamic ? variable.type->getArrayElementType() : variable.type);
  if (variable.isDynamic) {
    DIGlobalVariable *length = add("__heddle_length_of_" + name, size(), running,
                                   {path[0], path[1] + sizeof(std::uint64_t)});
    type = builder.createArrayType(
        0, 0, type, builder.getOrCreateArray(builder.getOrCreateSubrange(0, length)));
  }
  add(name, type, running, path);
}

/// Makes the name of one of OpenCL's vectors stand for a structure, so that `.x` and `.s7` work.
void Describer::nameComponents(DIDerivedType &vector) {
  const auto &lanes = *cast<DICompositeType>(vector.getBaseType());
  const auto *count = dyn_cast<ConstantInt *>(cast<DISubrange>(lanes.getElements()[0])->getCount());
  if (!count || count->isZero() || count->getZExtValue() > 16)
    return;
  const unsigned length = count->getZExtValue();
  const std::size_t bytes = lanes.getSizeInBits() / 8;
  constexpr StringLiteral few = "xyzw";
  constexpr StringLiteral many = "s0s1s2s3s4s5s6s7s8s9sasbscsdsesf";
  SmallVector<Member> members;
  for (const unsigned lane : seq(length))
    members.push_back({length <= 4 ? few.substr(lane, 1) : many.substr(2 * lane, 2),
                       lane * bytes / bit_ceil(length), lanes.getBaseType()});
  replaceOperand(vector, &lanes, structure("", bytes, members));
}

/// The extension's macros turn OpenCL's functions into elements of the arrays.
void Describer::describeIds() {
  DIType *triple =
      structure("__heddle_triple", 12, {{"x", 0, word()}, {"y", 4, word()}, {"z", 8, word()}});
  DIType *words = array(word(), 3);
  DIType *sizes = array(size(), 3);
  const Path threadId{offsetof(DebugThread, threadId)};
  add("threadIdx", triple, running, threadId);
  add("blockIdx", triple, running, inContext(offsetof(BlockContext, blockId)));
  add("blockDim", triple, running, inContext(offsetof(BlockContext, blockSize)));
  add("gridDim", triple, running, inContext(offsetof(BlockContext, gridSize)));
  addConstant("warpSize", word(), abi::warpSize);

  add("__heddle_local_id", words, running, threadId);
  add("__heddle_local_size", words, running, inContext(offsetof(BlockContext, blockSize)));
  add("__heddle_global_id", sizes, running, {offsetof(DebugThread, globalId)});
  add("__heddle_group_id", sizes, running, {offsetof(DebugThread, groupId)});
  add("__heddle_global_size", sizes, running, inRange(offsetof(abi::Range, threads)));
  add("__heddle_global_offset", sizes, running, inRange(offsetof(abi::Range, offset)));
  add("__heddle_num_groups", sizes, running, inRange(offsetof(abi::Range, blocks)));
  add("__heddle_enqueued_local_size", words, running, inRange(offsetof(abi::Range, blockSize)));
  add("__heddle_work_dim", word(), running, inRange(offsetof(abi::Range, dimensions)));
}

void Describer::describeRecord() {
  // In the order of DebugThread::State.
  constexpr std::array<StringLiteral, 6> states{"running",           "ready",   "at_barrier",
                                                "at_warp_operation", "polling", "ended"};
  SmallVector<Metadata *> enumerators;
  for (auto [value, name] : enumerate(states))
    enumerators.push_back(builder.createEnumerator(("__heddle_" + name).str(), value));
  DIType *state = builder.createEnumerationType(nullptr, "", nullptr, 0, 32, 0,
                                                builder.getOrCreateArray(enumerators), word());
  DIType *context = structure(
      "__heddle_block", sizeof(DebugContext),
      {{"size", offsetof(BlockContext, blockSize), array(word(), 3)},
       {"grid", offsetof(BlockContext, gridSize), array(word(), 3)},
       {"groups", offsetof(BlockContext, range) + offsetof(abi::Range, blocks), array(size(), 3)},
       {"serial", abi::debugRecordsOffset + offsetof(abi::DebugRecords, blockSerial), size()}});
  DIType *record = structure("__heddle_record", sizeof(DebugThread),
                             {{"block", offsetof(DebugThread, context), pointerTo(context)},
                              {"serial", offsetof(DebugThread, blockSerial), size()},
                              {"pc", offsetof(DebugThread, programCounter), size()},
                              {"sp", offsetof(DebugThread, stackPointer), size()},
                              {"fp", offsetof(DebugThread, framePointer), size()},
                              {"group", offsetof(DebugThread, groupId), array(size(), 3)},
                              {"index", offsetof(DebugThread, index), word()},
                              {"state", offsetof(DebugThread, state), state}});
  add(runningThreadSymbol, pointerTo(record), running);
  add(wantedThreadSymbol, array(size(), 6), *code.getNamedGlobal(wantedThreadSymbol));
  add(kernelAddressSymbol, size(), *code.getNamedGlobal(kernelAddressSymbol));
}

void Describer::describe(ArrayRef<LocatedVariable> variables) {
  GlobalVariable &sources = exportSources(code);
  for (GlobalVariable &variable : code.globals())
    variable.eraseMetadata(LLVMContext::MD_dbg);
  createUnit();
  add(sources.getName(), typeOf(sources.getValueType()), sources);
  for (DIType *type : found.types())
    if (auto *name = dyn_cast<DIDerivedType>(type);
        name && name->getTag() == dwarf::DW_TAG_typedef && name->getBaseType() &&
        name->getBaseType()->isVector())
      nameComponents(*name);
  describeIds();
  describeRecord();
  for (const LocatedVariable &variable : variables)
    describe(variable);
  for (Function &function : code)
    if (function.getSubprogram())
      adopt(function);
  for (DISubprogram *function : found.subprograms()) {
    if (!function->isDefinition())
      continue;
    function->replaceUnit(unit);
    // gdb would show the symbol that clang makes up for the body of OpenCL's kernel.
    if (!function->getLinkageName().starts_with("_Z"))
      function->replaceLinkageName(nullptr);
  }
  builder.finalize();

  SmallVector<Metadata *> enumerations;
  SmallVector<Metadata *> usings;
  for (DICompileUnit *old : found.compile_units()) {
    for (DIGlobalVariableExpression *folded : old->getGlobalVariables())
      if (folded->getExpression()->isConstant() && isPresent(*folded->getVariable()) &&
          !isSystemHeader(folded->getVariable()->getFilename()))
        globals.push_back(folded);
    append_range(enumerations, old->getEnumTypes());
    for (DIImportedEntity *imported : old->getImportedEntities())
      if (imported->getTag() == dwarf::DW_TAG_imported_module)
        usings.push_back(imported);
    old->replaceGlobalVariables(nullptr);
    old->replaceEnumTypes(nullptr);
    old->replaceImportedEntities(nullptr);
    old->replaceRetainedTypes(nullptr);
  }
  LLVMContext &context = code.getContext();
  unit->replaceGlobalVariables(MDTuple::get(context, globals));
  unit->replaceEnumTypes(MDTuple::get(context, enumerations));
  unit->replaceImportedEntities(MDTuple::get(context, usings));
  code.setModuleFlag(llvm::Module::Max, "Dwarf Version", 4);
  code.setModuleFlag(llvm::Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

} // namespace

void describeProgram(llvm::Module &code, ArrayRef<LocatedVariable> variables) {
  Describer(code).describe(variables);
}

} // namespace heddle
