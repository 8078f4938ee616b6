#pragma once

#include "base/callback.h"

#include <atomic>
#include <memory>

namespace beck {

/// Waits for several asynchronous parts, and then runs one task, on the thread that finishes last.
/// Copies refer to the same join, and any thread may use them.
///
///     const Join join(done);
///     for (auto& item : items) start(item, join.part([&item](auto outcome) { ... }));
///     join.close();
///
/// If a part is dropped without being called, the task is dropped too and never runs. A reply that
/// the task holds then fails, and is not sent half filled in.
class Join {
public:
  explicit Join(Task done) : state_(std::make_shared<State>(std::move(done))) {}

  /// A callback to be called once, which passes its arguments to `finish`. Parts are made before
  /// close(), or inside the `finish` of another part.
  template <class Finish> auto part(Finish finish) const {
    ++state_->unfinished;
    return [state = state_, finish = std::move(finish)](auto&&... args) mutable -> void {
      finish(std::forward<decltype(args)>(args)...);
      state->finish_one();
    };
  }
  /// The same for a part whose outcome does not matter.
  auto part() const {
    return part([](const auto&...) {});
  }

  /// Says, once, that the parts have been started. If all have finished, the task runs now.
  void close() const { state_->finish_one(); }

private:
  struct State {
    explicit State(Task task) : done(std::move(task)) {}

    void finish_one() {
      if (--unfinished == 0) {
        std::exchange(done, {})();
      }
    }

    Task done;
    std::atomic<size_t> unfinished = 1;
  };

  std::shared_ptr<State> state_;
};

} // namespace beck
