#include "inspect/stored_metadata.h"

#include "inspect/file_name.h"
#include "inspect/scan/segment_walk.h"
#include "inspect/segment_list.h"
#include "metadata/image_builder.h"
#include "protocol/constants.h"
#include "quorum/snapshot.h"

namespace beck::inspect {
namespace {

using namespace protocol;

void apply(StoredMetadata& stored, const ConfigRecord& record) {
  if (record.resource_type != resource_type::group &&
      record.resource_type != resource_type::client_metrics) {
    return;
  }
  const std::pair resource(record.resource_type, record.resource_name);
  if (record.value) {
    stored.other_configs[resource][record.name] = *record.value;
  } else if (stored.other_configs[resource].erase(record.name);
             stored.other_configs[resource].empty()) {
    stored.other_configs.erase(resource);
  }
}

template <class Message> Status apply_if(StoredMetadata& stored, ByteView value) {
  ByteReader in(value);
  in.read_unsigned_varint();
  if (std::cmp_equal(in.read_unsigned_varint(), Message::schema.key)) {
    const auto version = static_cast<Version>(in.read_unsigned_varint());
    BECK_ASSIGN(const Message record, decode<Message>(in.rest(), version));
    apply(stored, record);
  }
  return {};
}

class Replay {
public:
  explicit Replay(const std::string& path) { stored_.path = path; }

  Status read_snapshot(const std::string& path) {
    stored_.snapshot_path = path;
    stored_.end_offset = stored_.snapshot_offset = FileName::parse(path)->offset;
    return quorum::read_snapshot(
        local_file_system(), path, membership_,
        [&](Offset, ByteView value) { return take(stored_.snapshot_offset - 1, value); });
  }

  Status read_log(const std::vector<SegmentFile>& segments) {
    for (size_t i = 0; i < segments.size(); ++i) {
      const bool is_last = i + 1 == segments.size();
      const Offset end = is_last ? Offset() : segments[i + 1].base_offset;
      if (is_last || end > stored_.end_offset) {
        BECK_TRY(read_segment(segments[i], {segments[i].base_offset, end, is_last, false}));
      }
    }
    return {};
  }

  StoredMetadata finish(const Status& outcome) && {
    stored_.fault = outcome ? "" : outcome.error().message;
    stored_.image = builder_.publish();
    for (const auto& voter : membership_.voters.value_or(VotersRecord()).voters) {
      stored_.voters.push_back(voter.voter_id);
    }
    return std::move(stored_);
  }

private:
  Error hole() const {
    return failure("{} has no intact record at offset {}", stored_.path, stored_.end_offset);
  }

  Status take(Offset offset, ByteView value) {
    BECK_TRY(builder_.apply_encoded(offset, value));
    return apply_if<ConfigRecord>(stored_, value);
  }

  Status read_segment(const SegmentFile& segment, const SegmentWalk::Rules& rules) {
    if (segment.base_offset > stored_.end_offset) {
      return hole();
    }
    BECK_ASSIGN(const auto file, local_file_system().open(segment.log_path(), OpenMode::read));
    BECK_ASSIGN(const int64_t size, file->size());
    SegmentWalk walk(*file, 0, size, rules);
    const quorum::ValueVisitor on_value = [this](Offset offset, ByteView value) {
      return take(offset, value);
    };
    for (bool ends_well = true;;) {
      BECK_ASSIGN(const auto piece, walk.next());
      if (!piece) {
        return ends_well || !rules.is_last ? Status() : hole();
      }
      ends_well = piece->batch || piece->is_torn;
      if (piece->batch && piece->batch->next_offset() > stored_.end_offset) {
        BECK_TRY(piece->batch->base_offset() == stored_.end_offset ? Status() : hole());
        BECK_TRY(quorum::read_batch(*piece->batch, membership_, on_value));
        stored_.end_offset = piece->batch->next_offset();
      }
    }
  }

  StoredMetadata stored_;
  metadata::ImageBuilder builder_;
  quorum::VoterConfiguration membership_;
};

} // namespace

StoredMetadata StoredMetadata::read(const std::string& path) {
  const auto list = SegmentList::read(path);
  if (!list) {
    return Replay(path).finish(list.error());
  }
  // The last try is with no snapshot.
  for (size_t count = list->metadata_snapshots.size();; --count) {
    Replay replay(path);
    if (count == 0 || replay.read_snapshot(list->metadata_snapshots[count - 1])) {
      const Status outcome = replay.read_log(list->segments);
      return std::move(replay).finish(outcome);
    }
  }
}

} // namespace beck::inspect
