#pragma once

#include "cmd/cli/subcommand.h"
#include "net/watchers.h"
#include "pipeline/progress_display.h"

namespace beck::cmd {

constexpr Flag no_progress_flag = {
    .name = "no-progress",
    .help = "Do not show the progress line, which otherwise appears on a terminal."};

/// One line on standard error that tells how far a long job has come. It appears only on a
/// terminal, and not for a job that is over in a second. It has no colour and no escape sequences.
class Progress final : public pipeline::ProgressDisplay {
public:
  explicit Progress(net::EventLoop& loop) : timer_(loop) {}
  ~Progress() override { clear(); }

  void start(std::string_view verb, Callback<State()> measure) override;
  void clear() override;
  void stop() override;

private:
  void draw();

  std::string_view verb_;
  Callback<State()> measure_;
  int64_t started_ms_ = 0;
  std::pair<int64_t, std::optional<int64_t>> shown_counts_ = {-1, std::nullopt};
  size_t shown_width_ = 0;
  net::Timer timer_;
};

/// The same for a job of a known number of bytes that has no event loop, as a bar.
class ProgressBar {
public:
  /// `verb` is a literal.
  explicit ProgressBar(std::string_view verb);
  ~ProgressBar();

  void draw(int64_t done_bytes, int64_t total_bytes);

private:
  std::string_view verb_;
  int64_t started_ms_;
  size_t shown_width_ = 0;
};

} // namespace beck::cmd
