#pragma once

#include "base/executor.h"
#include "base/ids.h"
#include "base/result.h"
#include "security/access.h"

#include <map>
#include <vector>

namespace beck::broker {
struct Coordinators;
}

namespace beck::metrics {

/// Finds the lag of every group that this broker coordinates. It belongs to its loop, which must
/// outlive the coordinators. It may be destroyed before it is done, and then asks nothing more.
class LagCollector {
public:
  /// `on_done` runs on the loop once every question has its answer, and may destroy this.
  LagCollector(Executor& loop, broker::Coordinators& coordinators, Task on_done);

  struct Report {
    /// In Prometheus's text format.
    std::string text;
    bool is_complete = false;
  };
  /// What it knows so far, of the groups and topics that `scraper` may describe.
  Report report(const security::Access& scraper) const;

private:
  struct Position {
    TopicPartition partition;
    /// A share group's is its start offset.
    Offset offset;
    /// How many records after that a share group is done with.
    int64_t finished = 0;
  };
  struct Group {
    std::string type;
    std::vector<Position> positions;
  };
  using Groups = std::map<std::string, Group>;

  /// A callback for any thread, which has `take` run on the loop unless the answer is an error.
  /// It counts among `unanswered` until then.
  template <class Answer>
  Callback<void(Result<Answer>)> expect(int64_t& unanswered, Callback<void(Answer)> take);
  bool is_done() const { return !is_listing_ && awaited_groups_ + awaited_partitions_ == 0; }
  void list_groups();
  void go_on();
  void ask_offsets(Groups::value_type& group);
  void ask_share_states(Groups::value_type& group);
  void note(Group& group, Position position);

  Executor& loop_;
  broker::Coordinators& coordinators_;
  Task on_done_;
  Groups groups_;
  std::vector<Groups::value_type*> unasked_;
  /// Unset while unknown.
  std::map<TopicPartition, Offset> ends_;
  bool is_listing_ = true;
  int64_t awaited_groups_ = 0;
  int64_t awaited_partitions_ = 0;
  bool has_gaps_ = false;
  Lifetime lifetime_;
};

} // namespace beck::metrics
