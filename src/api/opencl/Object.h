// The objects that programs have handles of. A program's references together are one owner, and
// other objects and queued commands are the rest.

#pragma once

#include "api/opencl/Entry.h"
#include "api/opencl/Released.h"

#include <functional>
#include <mutex>

namespace heddle::opencl::api {

/// What a handle points to. The loader calls through it.
struct Cell {
  const cl_icd_dispatch *dispatch;
};

[[nodiscard]] const cl_icd_dispatch &dispatchTable();

class Object : public std::enable_shared_from_this<Object> {
public:
  Object(const Object &) = delete;
  Object &operator=(const Object &) = delete;
  virtual ~Object();

  /// Null unless the handle is of an object that lives.
  [[nodiscard]] static std::shared_ptr<Object> find(const void *handle);

  /// The first call makes the handle valid.
  void retain();
  /// Returns how many of the program's references are left. Refuses with `invalid` if it had none.
  cl_uint release(cl_int invalid);
  [[nodiscard]] cl_uint references() const;

  /// They are called in reverse, when the object has given up all that it holds.
  void addDestructor(std::function<void()> callback);
  /// Whether the program has ever added one, and so can tell when objects end.
  [[nodiscard]] static bool areEndsWatched();

  const std::shared_ptr<Context> context; ///< Null for a context.

protected:
  explicit Object(std::shared_ptr<Context> context) : context(std::move(context)) {}

  Cell *cell = nullptr;

private:
  cl_uint count = 0;
  std::shared_ptr<Object> self; ///< While `count` is not zero.
  std::vector<std::function<void()>> destructors;
};

/// A kind of object: the type of its handle, and the error for a handle that is not one.
template <typename HandleType, cl_int invalidCode>
class ObjectOf : public Object {
public:
  using Handle = HandleType;
  static constexpr cl_int invalid = invalidCode;

  [[nodiscard]] Handle handle() const { return reinterpret_cast<Handle>(cell); }
  /// Gives the program a reference.
  [[nodiscard]] Handle publish() {
    retain();
    return handle();
  }

protected:
  using Object::Object;
};

/// `Type` has a `noun` for messages.
template <typename Type>
std::shared_ptr<Type> unwrap(typename Type::Handle handle, cl_int code = Type::invalid) {
  auto object = std::dynamic_pointer_cast<Type>(Object::find(handle));
  if (object == nullptr)
    witnessStaleUse(handle);
  require(object != nullptr, code, "{} is not {}", static_cast<const void *>(handle), Type::noun);
  if constexpr (std::is_same_v<Type, Context>)
    Entry::concern(object);
  else
    Entry::concern(object->context);
  return object;
}

/// The same, and refuses an object of another context than `owner`'s.
template <typename Type>
std::shared_ptr<Type> unwrapFor(const Object &owner, typename Type::Handle handle,
                                cl_int code = Type::invalid) {
  auto object = unwrap<Type>(handle, code);
  require(object->context == owner.context, CL_INVALID_CONTEXT, "{} is of another context",
          Type::noun);
  return object;
}

template <typename Type>
cl_int retainEntry(typename Type::Handle handle,
                   std::source_location function = std::source_location::current()) {
  return entry([&] { unwrap<Type>(handle)->retain(); }, function);
}

template <typename Type>
cl_int releaseEntry(typename Type::Handle handle,
                    std::source_location function = std::source_location::current()) {
  return entry([&] { unwrap<Type>(handle)->release(Type::invalid); }, function);
}

template <typename Type>
cl_int destructorEntry(typename Type::Handle handle,
                       void(CL_CALLBACK *callback)(typename Type::Handle, void *), void *data,
                       std::source_location function = std::source_location::current()) {
  const auto add = [&] {
    const auto object = unwrap<Type>(handle);
    require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
    object->addDestructor([=] { callback(handle, data); });
  };
  return entry(add, function);
}

} // namespace heddle::opencl::api
