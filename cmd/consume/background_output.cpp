#include "cmd/consume/background_output.h"

namespace beck::cmd {

BackgroundOutput::BackgroundOutput(Executor& loop, Task on_closed)
    : on_closed_(std::move(on_closed)), writer_(loop), watcher_(loop, [this] {
        is_closed_ = true;
        report_closing();
      }) {}

void BackgroundOutput::write(Callback<void(const Status&)> done) {
  BECK_INVARIANT(!is_writing_);
  is_writing_ = true;
  output_->buffer().swap(buffer_);
  writer_.run([output = output_] { std::ignore = output->flush(); },
              [this, done = std::move(done)] {
                is_writing_ = false;
                done(Status(output_->status()));
                report_closing();
              });
}

void BackgroundOutput::report_closing() {
  if (is_closed_ && !is_writing_ && on_closed_) {
    std::exchange(on_closed_, {})();
  }
}

} // namespace beck::cmd
