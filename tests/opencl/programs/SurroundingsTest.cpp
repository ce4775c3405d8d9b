// Building inside a process that does as it likes, and from files that change.

#include "Programs.h"

#include "support/File.h"

#include <csignal>
#include <fcntl.h>
#include <future>
#include <map>
#include <sys/resource.h>
#include <unistd.h>

using namespace harness;
using testing::HasSubstr;

namespace fs = std::filesystem;

namespace {

/// Each test has an empty cache for its sources, and runs in an empty folder.
class Surroundings : public testing::Test {
protected:
  Surroundings() {
    context();
    set("HEDDLE_CACHE_DIR", scratch.path() / "cache");
    fs::create_directory(scratch.path() / "work");
    fs::current_path(scratch.path() / "work");
  }
  ~Surroundings() override {
    std::ignore = std::signal(SIGCHLD, SIG_DFL);
    std::ignore = fchdir(home.descriptor());
    for (const auto &[name, value] : variables)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set(const char *name, const std::string &value) {
    const char *before = std::getenv(name);
    variables.try_emplace(name, before ? std::optional<std::string>(before) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }

  static void define(const fs::path &header, const std::string &value) {
    fs::create_directories(fs::absolute(header).parent_path());
    heddle::writeFile(header, "#define VALUE " + value);
  }

  /// The page faults of the children that have ended, which every clang adds to.
  static long childrensWork() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
  }

  const heddle::TemporaryDirectory scratch;

private:
  const heddle::File home = heddle::File::open(".", O_RDONLY);
  std::map<std::string, std::optional<std::string>> variables;
};

TEST_F(Surroundings, UnchangedHeadersNeedNoCompiler) {
  const std::string source = "#include <value.h>\n" + kernelGiving("VALUE");
  for (const int value : {1, 2}) {
    define("my headers/value.h", std::to_string(value));
    const long before = childrensWork();
    EXPECT_EQ(resultOf(build(source, "-I 'my headers'")), value);
    const long after = childrensWork();
    EXPECT_GT(after, before);
    EXPECT_EQ(resultOf(build(source, "-I 'my headers'")), value);
    EXPECT_EQ(childrensWork(), after);
  }
  fs::remove("my headers/value.h");
  EXPECT_THAT(failureOf(programOf(source), "-I 'my headers'"), HasSubstr("file not found"));
}

TEST_F(Surroundings, ANewHeaderHidesALaterOne) {
  const std::string source = "#include \"outer.h\"\n" + kernelGiving("VALUE");
  fs::create_directories("own/deep");
  heddle::writeFile("outer.h", "#include <deep/inner.h>");
  heddle::writeFile("own/deep/inner.h", "#include \"a/value.h\"");
  int value = 0;
  for (const fs::path folder : {"own", "second", "first", "own/deep"}) {
    define(folder / "a/value.h", std::to_string(++value));
    EXPECT_EQ(resultOf(build(source, "-I ./first/ -Isecond -I own")), value) << folder;
  }
}

TEST_F(Surroundings, HeadersThatAskAreAskedAgain) {
  heddle::writeFile("asks.h", "#if __has_include(\"value.h\")\n#include \"value.h\"\n#else\n"
                              "#define VALUE 1\n#endif");
  const std::string source = "#include \"asks.h\"\n" + kernelGiving("VALUE");
  EXPECT_EQ(resultOf(build(source)), 1);
  define("value.h", "2");
  EXPECT_EQ(resultOf(build(source)), 2);
}

TEST_F(Surroundings, TheFolderMayChangeOrVanish) {
  const std::string source = "#include \"value.h\"\n" + kernelGiving("VALUE");
  for (const int value : {3, 4}) {
    define("inner/value.h", std::to_string(value));
    fs::current_path("inner");
    EXPECT_EQ(resultOf(build(source)), value);
  }
  fs::remove_all(fs::current_path());
  EXPECT_EQ(resultOf(build(kernelGiving("5"))), 5);
}

TEST_F(Surroundings, ChildrenMayBeIgnored) {
  std::ignore = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(resultOf(build(kernelGiving(std::to_string(getpid())))), getpid());
  EXPECT_THAT(failureOf(programOf(kernelGiving("oops"))), HasSubstr("<source>:1:41: error"));
  EXPECT_THAT(failureOf(programOf(kernelGiving(std::string(200'000, '!') + "1"))),
              HasSubstr("code that clang fails on"));
}

TEST_F(Surroundings, NoFolderNeedBeWritable) {
  heddle::writeFile("file", "");
  set("HEDDLE_CACHE_DIR", fs::absolute("file/cache"));
  set("TMPDIR", fs::absolute("file/tmp"));
  EXPECT_EQ(resultOf(linked({compiled(kernelGiving("6"))})), 6);

  // Except for embedded headers.
  const Program program = programOf(kernelGiving("7"));
  cl_program header = program;
  const char *name = "a.h";
  EXPECT_EQ(clCompileProgram(program, 0, nullptr, "", 1, &header, &name, nullptr, nullptr),
            CL_COMPILE_PROGRAM_FAILURE);
  EXPECT_THAT(logOf(program), HasSubstr("set TMPDIR"));
}

TEST_F(Surroundings, ManyThreadsBuildAtOnce) {
  queue();
  std::vector<std::future<int>> results(8);
  for (int index = 0; auto &result : results)
    result = std::async(std::launch::async, [value = index++ / 2] {
      return resultOf(build(kernelGiving("VALUE"), "-DVALUE=" + std::to_string(value)));
    });
  for (int index = 0; auto &result : results)
    EXPECT_EQ(result.get(), index++ / 2);
}

} // namespace
