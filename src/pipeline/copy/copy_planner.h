#pragma once

#include "pipeline/copy/copy_options.h"
#include "pipeline/copy/destination_checks.h"

namespace beck::pipeline {

/// The topics that a copy is about to take up, and what the destination needs for them.
struct CopyPlan {
  TopicCopies copies;
  std::vector<client::NewTopic> new_topics;
  /// The destination topics that need more partitions, as their sources have got.
  std::map<std::string, int32_t> growth;
  /// What a user should know of it, a sentence each.
  std::set<std::string> remarks;
  /// How many offsets it has to read, as of now.
  int64_t offset_count = 0;
  /// And how many more lie behind open transactions.
  int64_t held_back_count = 0;
};

/// Decides where each topic goes and from which offset, and refuses what would lose or mix up
/// records. Its calls block.
class CopyPlanner {
public:
  /// The references outlive it. `reader` is the source's.
  CopyPlanner(client::Admin& source, client::BatchReader& reader, client::Admin& destination,
              ProgressTopic& progress, const CopyOptions& options)
      : source_(source), reader_(reader), destination_(destination), progress_(progress),
        options_(options) {}

  /// Before any other call.
  Status identify_clusters();
  bool is_one_cluster() const { return is_one_cluster_; }
  /// The same for every run of the same command.
  std::string transactional_id() const;

  /// The selected topics that the source has now. The first call fails if a named one is missing.
  Result<client::Topics> list_sources(bool adds_schemas_topic);

  /// Changes nothing.
  Result<CopyPlan> plan(const client::Topics& sources);
  /// Creates and grows the plan's topics, and gives each copy its key.
  Status prepare_destination(CopyPlan& plan);
  /// Once no other copy can move them: sets each partition's position and ends, from the progress
  /// as last read and from the source.
  Status place(CopyPlan& plan, bool is_exactly_once);

private:
  bool is_files() const { return source_.cluster().settings().local_cluster != nullptr; }
  std::string destination_of(const std::string& source) const;
  Status name_destinations(CopyPlan& plan, const client::Topics& sources);
  Result<client::Topics> find_destinations(CopyPlan& plan);
  Status plan_topics(CopyPlan& plan, const client::Topics& existing,
                     std::vector<LimitCheck>& checks);
  Status check_partitions(CopyPlan& plan, const TopicCopy& copy, int32_t count) const;
  Status place_in_source(CopyPlan& plan);
  UnsettledRange unsettled_range_of(const TopicPartition& name) const;
  Status check_can_go_on(const TopicCopy& copy, size_t index, Offset source_end) const;
  void place_partition(CopyPlan& plan, TopicCopy& copy, size_t index, Offset since,
                       const std::string& last_since_text) const;
  bool must_be_alone(const TopicCopy& copy) const;
  Error other_records_error(const std::string& destination) const;
  Status check_are_empty(CopyPlan& plan, const client::Topics& existing);
  Status check_letters_are_unsent(const CopyPlan& plan) const;
  Status check_nobody_wrote_since(const CopyPlan& plan);

  client::Admin& source_;
  client::BatchReader& reader_;
  client::Admin& destination_;
  ProgressTopic& progress_;
  const CopyOptions& options_;
  std::string source_id_;
  bool is_one_cluster_ = false;
  bool has_listed_ = false;
  /// Where the source's committed records ended at the last look.
  client::Offsets stable_ends_;
  /// The source of each destination so far.
  std::map<std::string, std::string> sources_by_destination_;
};

} // namespace beck::pipeline
