#pragma once

#include "coordinator/runtime.h"
#include "inspect/offline/answers.h"
#include "inspect/stored_shard.h"

namespace beck::inspect {

/// The partitions of one coordinator's topic, each replayed into a Machine when first wanted.
template <class Machine> class Shards {
public:
  using Loaded = std::map<int32_t, std::shared_ptr<const Machine>>;
  using Make = std::shared_ptr<Machine> (*)();

  /// `loaded` is among the contents.
  Shards(DirectoryContents& contents, std::string_view topic, Loaded& loaded, Make make)
      : contents_(contents), topic_(topic), loaded_(loaded), make_(make) {}

  /// Those that some directory has.
  Result<std::vector<const Machine*>> all() {
    std::vector<const Machine*> found;
    for (int32_t index = 0; index < std::ssize(contents_.partitions_of(topic_)); ++index) {
      BECK_ASSIGN(const Machine* const shard, at(index));
      if (shard != nullptr) {
        found.push_back(shard);
      }
    }
    return found;
  }

  /// `noun` is what the error calls the key.
  Result<const Machine*> with(std::string_view noun, const std::string& key) {
    static const auto none = make_();
    const size_t count = contents_.partitions_of(topic_).size();
    if (count == 0) {
      return none.get();
    }
    const int32_t index = coordinator::shard_of(key, count);
    BECK_ASSIGN(const Machine* const shard, at(index));
    if (shard == nullptr) {
      return failure("cannot read {} '{}', which is kept in {}-{}", noun, key, topic_, index);
    }
    return shard;
  }

private:
  /// Null if no directory has the partition.
  Result<const Machine*> at(int32_t index) {
    if (!loaded_.contains(index)) {
      BECK_ASSIGN(StoredLog* const log, contents_.log_of({std::string(topic_), index}));
      const auto machine = log != nullptr ? make_() : nullptr;
      if (log != nullptr) {
        contents_.check_is_committed(*log, log->end_offset());
        BECK_TRY(replay_shard(*log, *machine));
      }
      loaded_[index] = machine;
    }
    return loaded_[index].get();
  }

  DirectoryContents& contents_;
  const std::string_view topic_;
  Loaded& loaded_;
  const Make make_;
};

} // namespace beck::inspect
