// A kernel's printf, as CUDA and OpenCL define it.

#pragma once

#include <cstddef>
#include <string>

namespace heddle::device::cpu {

/// Conversions past this many arguments are written as they stand.
inline constexpr int maxPrintArguments = 32;
/// A larger width or precision counts as this.
inline constexpr int maxPrintWidth = 8192;

/// Appends the text to `output`, and returns the number of arguments that it used. These lie as in
/// a struct, after C's promotions; `arguments` is null if there are none.
///
/// A bad pointer faults while no lock is held and nothing but `output` owns memory, so the caller
/// may abandon the call.
int formatPrint(std::string &output, const char *format, const void *arguments);

/// The same for arguments that tell their types, the format among them (module/PrintArguments.h).
/// It has OpenCL's vectors, and no limit on their number. Returns false if it wrote a conversion as
/// it stands, for want of an argument that suits it.
bool formatDescribed(std::string &output, const void *arguments);

} // namespace heddle::device::cpu
