// The subcommands' options and help. Each function reads the arguments after the subcommand's name,
// and calls its command (Commands.h) or shows its help. `cc` and `compile` read their own.

#pragma once

#include <string>
#include <vector>

namespace heddle::cli {

using Arguments = std::vector<std::string>;

void performRun(const Arguments &arguments);
void performCheck(const Arguments &arguments);
void performProfile(const Arguments &arguments);
void performDebug(const Arguments &arguments);
void performRender(const Arguments &arguments);
void performGen7(const Arguments &arguments);
void performEnv(const Arguments &arguments);
void performDevices(const Arguments &arguments);
void performCache(const Arguments &arguments);

} // namespace heddle::cli
