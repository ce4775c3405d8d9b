#include "module/DeviceCode.h"

#include "module/CompilerLibrary.h"
#include "module/Container.h"
#include "support/CacheClaim.h"
#include "support/DiskCache.h"
#include "support/Encoding.h"
#include "support/Error.h"
#include "support/Settings.h"
#include "support/Tools.h"

#include <cctype>
#include <cstring>
#include <ranges>

namespace heddle {
namespace {

constexpr std::string_view elfMagic = "\177ELF";

std::string_view ptxText(std::string_view code) {
  code = withoutByteOrderMark(code);
  return code.substr(0, code.find('\0'));
}

std::vector<std::string_view> textsOf(const Module &module) {
  std::vector<std::string_view> texts;
  for (const auto text : std::views::split(module.code, '\0'))
    if (!text.empty())
      texts.emplace_back(text.begin(), text.end());
  return texts;
}

bool wantsOrigins(const Settings &settings) {
  return settings.debug || !environmentVariable(profileVariable).empty();
}

Digest keyOfOrigin(std::string_view ptx) {
  return DigestBuilder().add("origin of ptx").add(compilerIdentity()).add(ptx).finish();
}

Module compilePtx(const std::vector<std::string_view> &texts) {
  const Settings settings = Settings::fromEnvironment();
  const DiskCache cache(settings.cacheDirectory, settings.cacheBytes);
  if (wantsOrigins(settings) && texts.size() == 1)
    if (const auto origin = cache.read(keyOfOrigin(texts.front())))
      return readContainer(*origin);
  DigestBuilder key;
  key.add("ptx").add(compilerIdentity());
  for (const std::string_view text : texts)
    key.add(text);
  const CacheClaim claim(settings.cacheDirectory, key.finish());
  if (const auto container = cache.read(key.finish()))
    return readContainer(*container);
  Module module = loadCompiler().linkPtx(texts);
  cache.write(key.finish(), writeContainer(module));
  return module;
}

} // namespace

CodeFormat formatOf(std::string_view code) {
  if (isBuiltByNvcc(code) || code.starts_with(elfMagic))
    return CodeFormat::Nvidia;
  if (isContainer(std::string(code.substr(0, 16)).c_str()))
    return CodeFormat::Container;
  const std::string_view text = ptxText(code);
  const auto first = static_cast<unsigned char>(text.empty() ? '\0' : text.front());
  return std::isprint(first) || std::isspace(first) ? CodeFormat::Ptx : CodeFormat::Unknown;
}

std::string_view codeAt(const void *start) {
  if (isContainer(start))
    return containerAt(start);
  const auto *text = static_cast<const char *>(start);
  const std::string_view head(text, strnlen(text, elfMagic.size()));
  return formatOf(head) == CodeFormat::Ptx ? std::string_view(text) : head;
}

void requireLinkable(std::string_view code) {
  const CodeFormat format = formatOf(code);
  if (format == CodeFormat::Nvidia)
    unsupported("machine code for NVIDIA's GPUs",
                "load PTX in its place, or rebuild it from source with `heddle cc`");
  if (format == CodeFormat::Unknown)
    userError("the device code is neither PTX nor a cubin or fat binary of Heddle's");
}

Module readCode(std::string_view code) {
  requireLinkable(code);
  if (formatOf(code) == CodeFormat::Ptx)
    return compilePtx({ptxText(code)});
  Module module = readContainer(code);
  return module.language == Module::Language::Ptx ? compilePtx(textsOf(module)) : std::move(module);
}

void noteOriginOfPtx(std::string_view ptx, const Module &origin) {
  if (const Settings settings = Settings::fromEnvironment(); wantsOrigins(settings))
    DiskCache(settings.cacheDirectory, settings.cacheBytes)
        .write(keyOfOrigin(ptx), writeContainer(origin));
}

std::string containerOfPtx(const std::vector<std::string> &texts) {
  Module module;
  module.language = Module::Language::Ptx;
  for (const std::string &text : texts)
    module.code.append(ptxText(text)).push_back('\0');
  return writeContainer(module);
}

std::string linkCode(const std::vector<std::string> &pieces) {
  if (pieces.empty())
    userError("there is no device code to link");
  std::vector<std::string> texts;
  for (const std::string &piece : pieces) {
    requireLinkable(piece);
    if (formatOf(piece) == CodeFormat::Ptx) {
      texts.push_back(piece);
    } else if (const Module module = readContainer(piece);
               module.language == Module::Language::Ptx) {
      for (const std::string_view text : textsOf(module))
        texts.emplace_back(text);
    } else if (pieces.size() == 1) {
      return writeContainer(module);
    } else {
      texts.push_back(loadCompiler().emitPtx(module));
    }
  }
  std::string container = containerOfPtx(texts);
  std::ignore = readCode(container); // Errors belong to the link, and the load finds the result.
  return container;
}

} // namespace heddle
