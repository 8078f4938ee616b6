#include "pipeline/produce/acknowledger.h"

#include "base/standard_streams.h"

namespace beck::pipeline {
namespace {

constexpr int64_t deadlock_check_ms = 1'000;

} // namespace

void Acknowledger::report() {
  SideChannel* writer = input_.writer();
  if (writer == nullptr || writer->is_closed()) {
    marks_.clear();
    return;
  }
  if (waits_for_end_) {
    writer->send_acknowledges_at_end();
  } else {
    const int64_t open_tag = std::min(producer_.oldest_tag(), first_lost_tag_);
    int64_t position = 0;
    for (; !marks_.empty() && marks_.front().tag < open_tag; marks_.pop_front()) {
      position = marks_.front().position;
    }
    input_.acknowledge(position);
  }
  if (writer->has_ended() && !timer_.is_running()) {
    watch_for_deadlock(-1);
  }
}

/// A transaction, or a last item with no ending, waits for the end of the pipe. That never comes if
/// the writer's parent holds the pipe too, and waits for the writer, which waits for this.
void Acknowledger::watch_for_deadlock(int64_t position) {
  timer_.start(deadlock_check_ms, [this, position] {
    SideChannel& writer = *input_.writer();
    if (!writer.has_ended() || writer.is_closed()) {
      return;
    }
    if (position != input_.bytes_read() || !input_.needs_input() ||
        producer_.oldest_tag() != INT64_MAX) {
      watch_for_deadlock(input_.bytes_read());
      return;
    }
    print_notice("another process, such as a subshell or 'timeout', keeps the input open, so "
                 "'beck consume' cannot learn what was written and will deliver it again");
    writer.close();
  });
}

} // namespace beck::pipeline
