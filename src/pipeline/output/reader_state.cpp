#include "pipeline/output/reader_state.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <sys/stat.h>
#include <vector>

namespace beck::pipeline {
namespace {

namespace fs = std::filesystem;

/// Processes come and go meanwhile, so a failure only ends the list.
std::vector<fs::path> entries_of(const fs::path& directory) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator each(directory, error), end; each != end; each.increment(error)) {
    paths.push_back(each->path());
  }
  return paths;
}

std::string first_line_of(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

enum class Activity : uint8_t { reads_a_pipe, polls, awaits_a_child, other };

/// By the kernel function in which the thread sleeps.
Activity activity_of(const fs::path& thread) {
  const std::string function = first_line_of(thread / "wchan");
  const auto has = [&](std::string_view part) { return function.find(part) != function.npos; };
  // A shell also reads a pipe while it runs `$(job)`.
  if (has("do_wait") || (has("pipe_read") && !first_line_of(thread / "children").empty())) {
    return Activity::awaits_a_child;
  }
  if (has("pipe_read")) {
    return Activity::reads_a_pipe;
  }
  // A kernel that does not name the function leaves open what a sleeper waits for.
  const bool is_untold =
      function.size() <= 1 && first_line_of(thread / "stat").find(") S ") != function.npos;
  return has("poll") || has("select") || is_untold ? Activity::polls : Activity::other;
}

} // namespace

ReaderState look_at_reader(int pipe) {
  struct stat ours{};
  ::fstat(pipe, &ours);
  const fs::path name = "pipe:[" + std::to_string(ours.st_ino) + ']';
  std::set<Activity> seen;
  for (const fs::path& process : entries_of("/proc")) {
    // Reading the link, unlike following it, cannot hang on another process's file system.
    if (std::error_code error; fs::read_symlink(process / "fd/0", error) == name) {
      for (const fs::path& thread : entries_of(process / "task")) {
        seen.insert(activity_of(thread));
      }
    }
  }
  if (seen.contains(Activity::reads_a_pipe)) {
    return ReaderState::reading;
  }
  if (seen.empty() || seen.contains(Activity::polls)) {
    return seen.contains(Activity::awaits_a_child) ? ReaderState::perhaps_busy
                                                   : ReaderState::unknown;
  }
  return ReaderState::busy;
}

} // namespace beck::pipeline
