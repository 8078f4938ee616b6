#include "cmd/groups/losses.h"

#include "base/readable.h"
#include "cmd/cli/topic_losses.h"

namespace beck::cmd::groups {
namespace {

std::string first_few(std::vector<std::string> items) {
  constexpr size_t max_shown = 8;
  if (const size_t count = items.size(); count > max_shown) {
    items.resize(max_shown);
    items.push_back(fmt::format("and {} more", count - max_shown));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

} // namespace

client::Offsets offsets_in(const client::CommittedOffsets& committed) {
  client::Offsets offsets;
  for (const auto& [name, each] : committed) {
    offsets[name] = each.offset;
  }
  return offsets;
}

Losses losses_of_offsets(const std::string& group, const client::Offsets& deleted) {
  if (deleted.empty()) {
    return {};
  }
  std::vector<std::string> items;
  for (const auto& [name, offset] : deleted) {
    items.push_back(offset.is_set() ? fmt::format("{} at {}", name, offset) : to_string(name));
  }
  return {Loss{fmt::format("{} of group '{}' ({})", counted(std::ssize(deleted), "offset"), group,
                           first_few(std::move(items)))}};
}

Losses losses_of_reset(const std::string& group, const client::Offsets& before,
                       const client::Offsets& after) {
  if (after.empty()) {
    return {};
  }
  std::vector<std::string> items;
  int64_t skipped = 0;
  int64_t repeated = 0;
  for (const auto& [name, offset] : after) {
    const auto old = before.find(name);
    if (old == before.end() || !old->second.is_set()) {
      items.push_back(fmt::format("{} to {}", name, offset));
      continue;
    }
    items.push_back(fmt::format("{} from {} to {}", name, old->second, offset));
    int64_t& total = offset > old->second ? skipped : repeated;
    // Anybody can commit an offset near the greatest number.
    total += std::min(std::abs(offset - old->second), INT64_MAX - total);
  }
  return {Loss{fmt::format("{} of group '{}' ({}{}{})", counted(std::ssize(after), "offset"), group,
                           first_few(std::move(items)),
                           skipped > 0 ? "; it skips " + records_text(skipped) : "",
                           repeated > 0 ? "; it rereads " + records_text(repeated) : ""),
               {"reset", "reset"}}};
}

Result<InternalTopics> InternalTopics::find(client::Admin& admin,
                                            const std::set<std::string>& names) {
  if (names.empty()) {
    return InternalTopics();
  }
  BECK_ASSIGN(const client::Topics topics, client::list_topics(admin, names));
  return InternalTopics{losses_of_topics(admin, topics)};
}

void InternalTopics::add_to(Losses& all) const {
  std::ranges::copy(list_losses(losses), std::back_inserter(all));
}

Status InternalTopics::delete_all(client::Admin& admin, const Destruction& destruction) const {
  for (const auto& [name, loss] : losses) {
    if (const Status deleted = client::delete_topic(admin, name);
        deleted.code() != ErrorCode::unknown_topic_or_partition) {
      BECK_TRY(deleted);
      destruction.report(loss);
    }
  }
  return {};
}

} // namespace beck::cmd::groups
