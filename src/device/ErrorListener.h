// How a tool hears of the errors that a program is given, through whichever API, and of those that
// the program fetches. Nothing here is called while all goes well.

#pragma once

#include "device/Status.h"

#include <string_view>

namespace heddle::device {

/// A call of the program's that is about to return, having failed.
struct FailedCall {
  std::string_view function{}; ///< If it is empty, the exported symbol on the stack names it.
  std::string_view error;      ///< By the API's name for it.
  std::string_view cause;
  /// It has done no wrong itself, but reports a kernel's fault.
  bool passesOnFault = false;
  /// What keeps the error for the program to fetch later, if anything does.
  const void *keeper = nullptr;
  /// The program is told in a way that it has arranged, besides by the call's result.
  bool isDelivered = false;
};

class ErrorListener {
public:
  /// Called on the thread of that call, from within it.
  virtual void callFailed(const FailedCall &call) noexcept = 0;
  /// The program has asked for the errors that `keeper` keeps.
  virtual void errorFetched(const void *keeper) noexcept = 0;
  virtual void kernelFaulted(Status fault, std::string_view kernelSymbol) noexcept = 0;
  /// The program has learnt of a kernel's fault, and not by a failed call.
  virtual void faultFetched() noexcept = 0;

protected:
  ~ErrorListener() = default;
};

/// The process's, or null.
[[nodiscard]] ErrorListener *errorListener() noexcept;

} // namespace heddle::device
