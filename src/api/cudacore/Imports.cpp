#include "api/cudacore/Imports.h"

#include "api/cudacore/Entry.h"

namespace heddle::cuda {
namespace {

/// A handle's layout. Two processes may run different releases, so it has a version.
struct Encoded {
  std::array<char, 6> magic{'h', 'e', 'd', 'd', 'l', 'e'};
  std::uint8_t version = 1;
  Shared what = Shared::Memory;
  device::SharedName name{};
  std::uint64_t pool = 0;
  std::array<std::byte, 16> unused{};
};

} // namespace

IpcHandle encodeHandle(Shared what, const device::SharedName &name, std::uint64_t pool) {
  return __builtin_bit_cast(IpcHandle, Encoded{.what = what, .name = name, .pool = pool});
}

device::SharedName decodeHandle(Shared what, const IpcHandle &handle, std::uint64_t pool) {
  const device::SharedName name = __builtin_bit_cast(Encoded, handle).name;
  require(encodeHandle(what, name, pool) == handle);
  return name;
}

void *Imports::open(Shared what, const device::SharedName &name) {
  const Key key{what, name.inode, name.offset, name.size};
  const std::scoped_lock lock(mutex);
  auto address = addresses.find(key);
  if (address == addresses.end()) {
    const std::shared_ptr<std::byte> data = device.virtualMemory().openShared(name);
    imports.emplace(data.get(), Import{key, data});
    address = addresses.emplace(key, data.get()).first;
  }
  Import &opened = imports.at(address->second);
  ++opened.openings;
  return opened.data.get();
}

bool Imports::holds(Shared what, const void *base) {
  const std::scoped_lock lock(mutex);
  const auto found = imports.find(base);
  return found != imports.end() && std::get<Shared>(found->second.key) == what;
}

std::shared_ptr<std::byte> Imports::close(Shared what, const void *base) {
  const std::scoped_lock lock(mutex);
  const auto found = imports.find(base);
  require(found != imports.end() && std::get<Shared>(found->second.key) == what);
  std::shared_ptr<std::byte> data = found->second.data;
  if (--found->second.openings == 0) {
    addresses.erase(found->second.key);
    imports.erase(found);
  }
  return data;
}

void Imports::clear() {
  const std::scoped_lock lock(mutex);
  addresses.clear();
  imports.clear();
}

} // namespace heddle::cuda
