#include "support/Digest.h"
#include "support/Error.h"
#include "support/Host.h"
#include "support/Installation.h"
#include "support/Process.h"
#include "support/Settings.h"

#include <gmock/gmock.h>

#include <csignal>
#include <map>

namespace heddle {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Texts = std::map<std::string, std::string>;

Settings settingsWith(const Texts &variables) {
  for (const SettingDefinition &definition : settingDefinitions())
    unsetenv(definition.variable);
  for (const auto &[name, value] : variables)
    setenv(name.c_str(), value.c_str(), 1);
  return Settings::fromEnvironment();
}

TEST(Settings, ReadsEveryVariable) {
  Settings settings = settingsWith({{"HEDDLE_THREADS", "7"},
                                    {"HEDDLE_ENGINE", "reference"},
                                    {"HEDDLE_ISA", "sse4"},
                                    {"HEDDLE_SEED", "0"},
                                    {"HEDDLE_EXPLAIN", "1"},
                                    {"HEDDLE_DUMP", "kernel,assembly"},
                                    {"HEDDLE_TUNE", "fix,16,3"},
                                    {"HEDDLE_CACHE_DIR", "here"},
                                    {"HEDDLE_CACHE_SIZE", "3m"}});
  EXPECT_EQ(settings.threads, 7U);
  EXPECT_EQ(settings.engine, Engine::Reference);
  EXPECT_EQ(settings.isa, Isa::Sse4);
  EXPECT_EQ(settings.seed, 0U);
  EXPECT_EQ(settings.tuning, Tuning::Fix);
  EXPECT_EQ(settings.strategy, (Strategy{16, 3}));
  EXPECT_TRUE(settings.explain);
  EXPECT_THAT(settings.dumpStages, testing::ElementsAre("kernel", "assembly"));
  EXPECT_EQ(settings.cacheDirectory, fs::current_path() / "here");
  EXPECT_EQ(settings.cacheBytes, 3U << 20);
}

TEST(Settings, DefaultsFollowTheMachine) {
  Settings settings = settingsWith({{"HEDDLE_SEED", ""}, {"XDG_CACHE_HOME", "/xdg"}});
  EXPECT_EQ(settings.threads, usableCpuCount());
  EXPECT_FALSE(settings.seed);
  EXPECT_EQ(settings.cacheDirectory, "/xdg/heddle");
  EXPECT_EQ(settingsWith({{"XDG_CACHE_HOME", "relative"}, {"HOME", "/me"}}).cacheDirectory,
            "/me/.cache/heddle");
  EXPECT_EQ(settingsWith({{"HOME", ""}}).cacheDirectory, "");
}

TEST(Settings, NamesAWrongValue) {
  for (const Texts::value_type &wrong : {Texts::value_type{"HEDDLE_THREADS", "0"},
                                         {"HEDDLE_THREADS", "2x"},
                                         {"HEDDLE_THREADS", "4294967297"},
                                         {"HEDDLE_ENGINE", "fast"},
                                         {"HEDDLE_ISA", "neon"},
                                         {"HEDDLE_SEED", "-1"},
                                         {"HEDDLE_EXPLAIN", "maybe"},
                                         {"HEDDLE_DUMP", "all"},
                                         {"HEDDLE_TUNE", "fast"},
                                         {"HEDDLE_TUNE", "256"},
                                         {"HEDDLE_TUNE", "fix,8,1,2"},
                                         {"HEDDLE_CACHE_SIZE", "G"},
                                         {"HEDDLE_CACHE_SIZE", "99999999999T"}})
    EXPECT_THAT([&] { settingsWith({wrong}); },
                ThrowsMessage<Error>(HasSubstr(wrong.first + ": '" + wrong.second + "'")));
}

std::optional<unsigned> quotaWith(const std::string &membership, const Texts &groupFiles) {
  TemporaryDirectory root;
  auto put = [&](const fs::path &file, const std::string &text) {
    fs::create_directories(root.path() / file.parent_path());
    writeFile(root.path() / file, text);
  };
  put("proc/self/cgroup", membership);
  for (const auto &[file, text] : groupFiles)
    put("sys/fs/cgroup/" + file, text);
  return cpuQuota(root.path());
}

TEST(Host, FindsTheTightestQuota) {
  EXPECT_EQ(quotaWith("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
  EXPECT_EQ(quotaWith("0::/\n", {{"cpu.max", "150000 100000\n"}}), 2U);
  EXPECT_EQ(quotaWith("0::/a/b\n",
                      {{"a/cpu.max", "300000 100000\n"}, {"a/b/cpu.max", "800000 100000\n"}}),
            3U);
  EXPECT_EQ(quotaWith("3:cpuset:/\n2:cpu,cpuacct:/docker/unseen\n",
                      {{"cpu/cpu.cfs_quota_us", "50000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            1U);
  EXPECT_EQ(quotaWith("2:cpu:/\n",
                      {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

TEST(Host, CountsTheCachesThatThreadsReach) {
  const TemporaryDirectory root;
  const auto put = [&](const char *level, const char *size, const char *sharers) {
    const auto folder = root.path() / "sys/devices/system/cpu/cpu0/cache" / level;
    std::filesystem::create_directories(folder);
    writeFile(folder / "size", size);
    writeFile(folder / "shared_cpu_list", sharers);
  };
  EXPECT_EQ(cacheBytesOf(2, root.path()), std::nullopt);
  put("index2", "1024K\n", "0\n");
  EXPECT_EQ(cacheBytesOf(2, root.path()), 2U << 20);
  put("index3", "32768K\n", "0-7,64-71\n");
  EXPECT_EQ(cacheBytesOf(16, root.path()), 32U << 20);
  EXPECT_EQ(cacheBytesOf(17, root.path()), 64U << 20);
}

TEST(Digest, IsXxh3AndKeepsFieldsApart) {
  EXPECT_EQ(Digest::of("").hex(), "99aa06d3014798d86001c324468d497f");
  EXPECT_NE(DigestBuilder().add("ab").add("c").finish(),
            DigestBuilder().add("a").add("bc").finish());
}

TEST(Process, PassesArgumentsAsText) {
  ProcessResult result = runProcess({"printf", "%s|", "$HOME", "a b", "*"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "$HOME|a b|*|");
}

TEST(Process, ReportsHowItEnded) {
  EXPECT_EQ(runProcess({"false"}).status, 1);
  EXPECT_EQ(runProcess({"sh", "-c", "kill -KILL $$"}).status, 128 + SIGKILL);
  EXPECT_THAT([] { std::ignore = runProcess({"/no/such/program"}); },
              ThrowsMessage<Error>(HasSubstr("cannot start '/no/such/program'")));
}

TEST(Installation, TellsBinariesApart) {
  EXPECT_NE(installation::buildId("/proc/self/exe"),
            installation::buildId(installation::root() / "bin/heddle"));
  EXPECT_THAT([] { std::ignore = installation::buildId("/proc/self/cmdline"); },
              ThrowsMessage<Error>(HasSubstr("damaged")));
}

} // namespace
} // namespace heddle
