// One context of the driver, and the way to call into it from any thread.

#pragma once

#include "device/cpu/Health.h"
#include "device/nvidia/Driver.h"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace heddle::device::nvidia {

using Clock = std::chrono::steady_clock;

class Gpu {
public:
  /// It makes no context until a call needs one.
  explicit Gpu(const Driver &driver);

  /// Makes the call with the context current, and leaves the thread's own as it was.
  template <typename Call, typename... Arguments>
  CUresult attempt(Call Driver::*function, Arguments... arguments) {
    if (const CUresult refusal = enter(); refusal != CUDA_SUCCESS)
      return refusal;
    const CUresult result = (driver.*function)(arguments...);
    CUcontext left = nullptr;
    driver.cuCtxPopCurrent(&left);
    return result;
  }
  template <typename Call, typename... Arguments>
  void call(Call Driver::*function, Arguments... arguments) {
    check(attempt(function, arguments...));
  }

  /// Throws what a result other than success means. A kernel's fault becomes the device's.
  void check(CUresult result);
  /// As `check`, for the result of a query. Returns whether the work has ended.
  [[nodiscard]] bool isReady(CUresult result);
  /// Makes what `work` throws the device's fault, as nobody is there to catch it. Returns that.
  Status contain(const std::function<void()> &work) noexcept;

  /// A handle or an address lasts only as long as the context, and so as this number.
  [[nodiscard]] unsigned epoch() const { return currentEpoch; }
  /// Gives `handle` back when its last owner goes, unless the context has gone before.
  template <typename Object>
  [[nodiscard]] std::shared_ptr<Object> own(Object *handle,
                                            CUresult (*Driver::*destroy)(Object *)) {
    return {handle, [this, destroy, made = epoch()](Object *object) {
              if (lasts(made))
                attempt(destroy, object);
            }};
  }
  [[nodiscard]] std::shared_ptr<std::byte> own(CUdeviceptr address,
                                               CUresult (*Driver::*release)(CUdeviceptr));
  [[nodiscard]] bool lasts(unsigned since) const { return since == epoch() && !health.isForked(); }

  /// It waits for no other stream.
  [[nodiscard]] std::shared_ptr<CUstream_st> createStream();
  [[nodiscard]] std::shared_ptr<CUevent_st> record(CUstream stream);
  /// When an event of this epoch was reached, by the host's clock.
  [[nodiscard]] Clock::time_point timeOf(const std::shared_ptr<CUevent_st> &event);
  void copyNow(void *destination, const void *source, std::size_t bytes);

  /// Waits with `mutex` held until `holds`, which `progress` announces.
  void await(std::unique_lock<std::mutex> &lock, const std::function<bool()> &holds);

  [[nodiscard]] bool hasContext() const { return context != nullptr; }
  /// Destroys the context with all that it holds, and clears the fault.
  void reset();

  const Driver &driver;
  const CUdevice device;
  cpu::Health health;
  std::atomic<bool> mayPrint = false; ///< Whether some module calls printf.

  /// Guards what the host knows of queues and events. No call of the driver is made under it.
  std::mutex mutex;
  std::condition_variable progress;
  unsigned closedGates = 0;

private:
  [[nodiscard]] CUresult enter();
  void createContext();

  std::mutex contextMutex;
  std::atomic<CUcontext> context = nullptr;
  std::atomic<unsigned> currentEpoch = 0;
  CUstream ownStream = nullptr;

  /// A recent event whose time is known. The driver gives intervals as floats, which only short
  /// ones survive.
  std::mutex clockMutex;
  std::shared_ptr<CUevent_st> anchor;
  Clock::time_point anchorTime;
};

} // namespace heddle::device::nvidia
