#include "pipeline/share/archived_records.h"

#include "base/standard_streams.h"
#include "client/admin/share_groups.h"
#include "pipeline/before_reading.h"

namespace beck::pipeline {
namespace {

Status move_back(const client::ShareSettings& settings, client::Offsets offsets) {
  BECK_ASSIGN(const auto admin, connect_before_reading(settings.client));
  BECK_ASSIGN(auto present, client::fetch_share_offsets(*admin, settings.group_id));
  // Earlier records may still be waiting.
  for (auto& [partition, offset] : offsets) {
    const Offset start = present[partition].start;
    offset = start.is_set() ? std::min(offset, start) : offset;
  }
  return client::alter_share_offsets(*admin, settings.group_id, offsets);
}

} // namespace

Status restore_archived(const client::ShareSettings& settings, const client::Offsets& archived) {
  if (archived.empty()) {
    return {};
  }
  std::string what = "records used up their deliveries unhandled, from";
  for (const auto& [partition, offset] : archived) {
    what += fmt::format(" offset {} of {},", offset, partition);
  }
  if (const Status moved = move_back(settings, archived); !moved) {
    return failure("{} and are archived ({}). To get them, stop the group's members and move it "
                   "back with 'beck share-groups reset-offsets {}'",
                   what, moved.error().message, settings.group_id);
  }
  print_notice(fmt::format("{} so group '{}' is moved back to them", what, settings.group_id));
  return {};
}

} // namespace beck::pipeline
