#pragma once

#include "client/producer/producer.h"
#include "pipeline/input/input.h"

#include <deque>

namespace beck::pipeline {

/// Tells a `beck consume` that writes the input how much of it the brokers have acknowledged, so
/// that it commits no more. For any other input it does nothing.
class Acknowledger {
public:
  /// `input` and `producer` outlive it. With `waits_for_end`, as under a transaction or acks=0,
  /// nothing is known to be written until report_success().
  Acknowledger(net::EventLoop& loop, Input& input, const client::Producer& producer,
               bool waits_for_end)
      : input_(input), producer_(producer), waits_for_end_(waits_for_end), timer_(loop) {}

  /// All items so far have been handed to the producer or passed over, the last with this tag.
  void note_item(int64_t tag) {
    if (input_.writer() != nullptr && (!waits_for_end_ || marks_.empty())) {
      marks_.push_back({tag, input_.position()});
    } else if (!marks_.empty()) {
      marks_.back() = {tag, input_.position()};
    }
  }
  /// Nothing from the item with this tag on is ever acknowledged.
  void note_lost(int64_t tag) { first_lost_tag_ = std::min(first_lost_tag_, tag); }
  /// After the producer's progress.
  void report();
  void report_success() {
    waits_for_end_ = false;
    report();
  }

private:
  struct Mark {
    int64_t tag = 0;
    int64_t position = 0;
  };

  void watch_for_deadlock(int64_t position);

  Input& input_;
  const client::Producer& producer_;
  bool waits_for_end_;
  std::deque<Mark> marks_;
  int64_t first_lost_tag_ = INT64_MAX;
  net::Timer timer_;
};

} // namespace beck::pipeline
