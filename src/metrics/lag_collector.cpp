#include "metrics/lag_collector.h"

#include "broker/coordinators.h"
#include "metrics/exposition.h"

#include <algorithm>

namespace beck::metrics {

using namespace coordinator;

namespace {

/// Clients' requests get their turn on the coordinators' loop between so many groups.
constexpr int64_t max_groups_at_once = 256;
/// A group's name, which a client chooses, is repeated for each of its partitions.
constexpr size_t max_report_bytes = 64 * mebibyte;

/// What has gone or moved since it was listed is no gap in this broker's report.
bool is_gap(ErrorCode code) {
  return code != ErrorCode::not_coordinator && code != ErrorCode::group_id_not_found &&
         code != ErrorCode::unknown_topic_or_partition && code != ErrorCode::unknown_topic_id;
}

} // namespace

LagCollector::LagCollector(Executor& loop, broker::Coordinators& coordinators, Task on_done)
    : loop_(loop), coordinators_(coordinators), on_done_(std::move(on_done)) {
  list_groups();
}

template <class Answer>
Callback<void(Result<Answer>)> LagCollector::expect(int64_t& unanswered,
                                                    Callback<void(Answer)> take) {
  ++unanswered;
  auto on_loop =
      lifetime_.guard([this, &unanswered, take = std::move(take)](Result<Answer> answer) {
        if (answer) {
          take(*std::move(answer));
        } else if (is_gap(answer.code())) {
          has_gaps_ = true;
        }
        --unanswered;
        go_on();
      });
  return [&loop = loop_, on_loop = std::move(on_loop)](Result<Answer> answer) mutable {
    loop.post([on_loop = std::move(on_loop), answer = std::move(answer)]() mutable {
      on_loop(std::move(answer));
    });
  };
}

void LagCollector::list_groups() {
  using Listed = Result<GroupCoordinator::Listed>;
  const auto take = lifetime_.guard([this](const Listed& listed) {
    if (!listed) {
      has_gaps_ = has_gaps_ || is_gap(listed.code());
      return;
    }
    for (const auto& group : *listed) {
      unasked_.push_back(&*groups_.try_emplace(group.group_id, Group{group.group_type}).first);
    }
    go_on();
  });
  const auto end = lifetime_.guard([this] {
    is_listing_ = false;
    go_on();
  });
  coordinators_.groups.list(
      {},
      [&loop = loop_, take](Listed listed) {
        loop.post([take = take, listed = std::move(listed)]() mutable { take(listed); });
      },
      [&loop = loop_, end] { loop.post(end); });
}

void LagCollector::go_on() {
  while (!unasked_.empty() && awaited_groups_ < max_groups_at_once) {
    Groups::value_type& group = *unasked_.back();
    unasked_.pop_back();
    group.second.type == "share" ? ask_share_states(group) : ask_offsets(group);
  }
  if (is_done()) {
    std::exchange(on_done_, {})();
  }
}

void LagCollector::ask_offsets(Groups::value_type& group) {
  using Offsets = GroupShard::FetchedOffsets;
  coordinators_.groups.run<Offsets>(
      group.first,
      [id = group.first](GroupShard& shard, Effects&) {
        return shard.fetch({.group_id = id, .topics = std::nullopt});
      },
      expect<Offsets>(awaited_groups_, [this, &group](const Offsets& topics) {
        for (const auto& topic : topics) {
          for (const auto& each : topic.partitions) {
            note(group.second, {{topic.name, each.partition_index}, each.committed_offset});
          }
        }
      }));
}

void LagCollector::ask_share_states(Groups::value_type& group) {
  const auto ask_state = [this, &group](PartitionId id, const TopicPartition& name) {
    coordinators_.share_persister.summarise(
        {group.first, id},
        expect<ShareState>(awaited_partitions_, [this, &group, name](const ShareState& state) {
          note(group.second,
               {name, state.start_offset, std::max(state.delivery_complete_count, 0)});
        }));
  };
  using Topics = decltype(StatePartitionMetadata::initialized);
  coordinators_.groups.run<Topics>(
      group.first,
      [id = group.first](GroupShard& shard, Effects&) -> Result<Topics> {
        BECK_ASSIGN(const ShareGroup* const found, shard.share_group(id));
        return found->topics().initialized;
      },
      expect<Topics>(awaited_groups_, [ask_state](const Topics& topics) {
        for (const auto& [topic_id, topic] : topics) {
          for (const int32_t index : topic.partitions) {
            ask_state({topic_id, index}, {topic.name, index});
          }
        }
      }));
}

void LagCollector::note(Group& group, Position position) {
  if (position.offset < Offset(0)) {
    return;
  }
  if (const auto [end, is_new] = ends_.try_emplace(position.partition); is_new) {
    coordinators_.log_ends.find(
        position.partition,
        expect<Offset>(awaited_partitions_, [end = end](Offset found) { end->second = found; }));
  }
  group.positions.push_back(std::move(position));
}

LagCollector::Report LagCollector::report(const security::Access& scraper) const {
  using security::ResourceType;
  constexpr auto describe = security::Operation::describe;
  auto offsets = Family::gauge("beck_group_offset",
                               "A group's committed offset, or a share group's start offset.");
  auto lags = Family::gauge("beck_group_lag", "The offsets that a group has yet to consume.");
  const auto has_room = [&] {
    return offsets.text().size() + lags.text().size() < max_report_bytes;
  };
  std::map<std::string, int64_t> counts{
      {"classic", 0}, {"consumer", 0}, {"share", 0}, {"streams", 0}};
  int64_t hidden = 0;
  for (const auto& [id, group] : groups_) {
    ++counts[group.type];
    const bool shows_group = scraper.allows(describe, ResourceType::group, id);
    for (auto each = group.positions.begin(); each != group.positions.end() && has_room(); ++each) {
      const auto& [name, offset, finished] = *each;
      if (!shows_group || !scraper.allows(describe, ResourceType::topic, name.topic)) {
        ++hidden;
        continue;
      }
      const std::string labels = label("group", id) + ',' + label("topic", name.topic) + ',' +
                                 label("partition", std::to_string(name.partition));
      offsets.add(offset.value, labels);
      if (const Offset end = ends_.at(name); end.is_set()) {
        lags.add(std::max<int64_t>(end - offset, finished) - finished, labels);
      }
    }
  }
  auto groups = Family::gauge("beck_groups", "Groups that this broker coordinates.");
  for (const auto& [type, count] : counts) {
    groups.add(count, label("type", type));
  }
  const std::string hidden_text = gauge_text(
      "beck_hidden_group_offsets", "Offsets that ACLs hide from metrics.principal.", hidden);
  return {groups.text() + hidden_text + offsets.text() + lags.text(),
          is_done() && !has_gaps_ && has_room()};
}

} // namespace beck::metrics
