#pragma once

#include "client/consumer/fetch_queue.h"

namespace beck::cmd {

/// The records that a pipe's reader has yet to take, by where each ends in the output.
class UnreadRecords {
public:
  bool empty() const { return records_.empty(); }

  void add(int64_t end_byte, client::Checkpoint::Mark mark) {
    // Records that print nothing never fill the pipe, so they must not pile up here.
    if (!empty() && records_.back().end_byte == end_byte &&
        records_.back().mark.partition == mark.partition) {
      records_.pop_back();
    }
    records_.push_back({end_byte, std::move(mark)});
  }

  /// Removes those that lie wholly within the output's first `bytes`.
  client::Checkpoint take_within(int64_t bytes) {
    client::Checkpoint checkpoint;
    for (; !empty() && records_.front().end_byte <= bytes; records_.pop_front()) {
      client::Checkpoint::Mark& mark = records_.front().mark;
      if (!checkpoint.marks.empty() && checkpoint.marks.back().partition == mark.partition) {
        checkpoint.marks.pop_back();
      }
      checkpoint.marks.push_back(std::move(mark));
    }
    return checkpoint;
  }

private:
  struct Record {
    int64_t end_byte = 0;
    client::Checkpoint::Mark mark;
  };

  std::deque<Record> records_;
};

} // namespace beck::cmd
