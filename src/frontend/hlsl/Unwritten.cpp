#include "frontend/hlsl/Unwritten.h"

#include "frontend/hlsl/Methods.h"
#include "support/Wording.h"

#include <algorithm>

namespace heddle::hlsl {
namespace {

/// `path` leads from the variable to a part of the type `type`.
void listUnwritten(const Variable &variable, const Type *type, const std::string &name,
                   std::vector<unsigned> &path, std::vector<std::string> &names) {
  if (type->numbers == 0 || variable.writtenParts.contains(path))
    return;
  if (!type->is(Type::Kind::Struct))
    return names.push_back(name);
  for (unsigned i = 0; i < type->fields.size(); ++i) {
    const Field &field = type->fields[i];
    path.push_back(i);
    if (!field.qualifiers.has(Qualifiers::Uniform))
      listUnwritten(variable, field.type, fmt::format("{}.{}", name, field.name), path, names);
    path.pop_back();
  }
}

} // namespace

void warnOfUnwrittenOutputs(const Program &program, const Function &entry,
                            Diagnostics &diagnostics) {
  std::vector<const Variable *> outputs;
  const auto addIfBlank = [&](const Expr *value) {
    const Variable *variable = value ? value->variable : nullptr;
    if (variable && variable->storage == Variable::Storage::Local && !variable->initializer &&
        std::ranges::count(outputs, variable) == 0)
      outputs.push_back(variable);
  };
  for (const Variable *parameter : entry.parameters) {
    if (!parameter->isIn())
      outputs.push_back(parameter);
    if (parameter->type->is(ObjectKind::Family::Stream))
      for (const Expr &node : program.expressions)
        if (node.method && node.method->action == Method::Action::Emit &&
            node.operands[0]->variable == parameter)
          addIfBlank(node.operands[1]);
  }
  for (std::vector<const Stmt *> rest{entry.body}; !rest.empty();) {
    const Stmt &statement = *rest.back();
    rest.pop_back();
    rest.insert(rest.end(), statement.body.begin(), statement.body.end());
    if (statement.kind == Stmt::Kind::Return)
      addIfBlank(statement.value);
  }

  for (const Variable *output : outputs) {
    std::vector<unsigned> path;
    std::vector<std::string> names;
    listUnwritten(*output, output->type, std::string(output->name), path, names);
    if (!names.empty())
      diagnostics.warn(output->at, "'{}' never writes its output{} {}", entry.name,
                       names.size() > 1 ? "s" : "", quotedList(names));
  }
}

} // namespace heddle::hlsl
