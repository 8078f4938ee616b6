#pragma once

#include "base/ids.h"
#include "base/result.h"

#include <vector>

namespace beck::storage {

struct EpochOffset {
  LeaderEpoch epoch;
  Offset offset;

  bool operator==(const EpochOffset&) const = default;
};

/// The leader epoch cache (KIP-101): where each leader epoch starts in a log, kept in the file
/// "leader-epoch-checkpoint".
class LeaderEpochs {
public:
  static Result<LeaderEpochs> parse(std::string_view checkpoint);
  std::string format() const;

  /// Both are unset if there is none.
  EpochOffset first() const { return starts_.empty() ? EpochOffset() : starts_.front(); }
  LeaderEpoch latest() const { return starts_.empty() ? LeaderEpoch() : starts_.back().epoch; }

  /// Starts an epoch later than the latest, dropping those that wrote nothing. False for any other.
  bool begin(LeaderEpoch epoch, Offset start);
  /// Forgets the epochs that start after `end`, and says whether there were any.
  bool truncate_after(Offset end);

  /// Forgets what lies before `start`, and says whether there was any. The first epoch is then that
  /// of the last record before `start`, even if another begins there.
  bool truncate_before(Offset start);

  LeaderEpoch epoch_at(Offset offset) const;

  /// The greatest epoch up to `epoch`, and where it ends (KIP-279). Both are unset if that is
  /// unknown.
  EpochOffset end_of(LeaderEpoch epoch, Offset log_end) const;

private:
  std::vector<EpochOffset> starts_;
};

} // namespace beck::storage
