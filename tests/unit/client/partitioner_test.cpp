#include "client/producer/partitioner.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

const std::vector<PartitionLeader> three_partitions(3, {NodeId(1), LeaderEpoch(0)});

TEST_CASE("keys are spread as Java's producer spreads them in the walkthrough") {
  const ProducerSettings settings;
  Partitioner partitioner(settings, 0);
  std::vector<int> counts(3);
  for (int i = 1; i <= 3000; ++i) {
    ++counts[partitioner.choose(fmt::format("user-{}", i % 50), 20, three_partitions)];
  }
  CHECK(counts == std::vector{900, 1080, 1020});
  CHECK(partitioner.choose("user-7", 20, three_partitions) == 2);
}

TEST_CASE("records without a key stay for 16 KiB, and pass over a partition with no leader") {
  const ProducerSettings settings;
  Partitioner partitioner(settings, 0);
  auto partitions = three_partitions;
  partitions[1].id = {};
  std::vector<int32_t> chosen(5);
  for (int32_t& partition : chosen) {
    partition = partitioner.choose(std::nullopt, 8 * kibibyte, partitions);
  }
  CHECK(chosen == std::vector{0, 0, 2, 2, 0});
}

TEST_CASE("the round-robin partitioner moves on at each record, whatever its key") {
  const ProducerSettings settings{.is_round_robin = true};
  Partitioner partitioner(settings, 0);
  for (const int32_t expected : {1, 2, 0, 1}) {
    CHECK(partitioner.choose("same", 1, three_partitions) == expected);
  }
}

} // namespace
} // namespace beck::client
