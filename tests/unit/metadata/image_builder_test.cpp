#include "metadata/image_builder.h"
#include "support/fixtures.h"

namespace beck::test {
namespace {

TEST_CASE("partitions come in any order, but records cannot skip millions of them") {
  metadata::ImageBuilder builder;
  const Uuid first{1, 1};
  const Uuid second{2, 2};
  must(builder.apply(Offset(0), protocol::TopicRecord{"first", first}));
  must(builder.apply(Offset(1), protocol::TopicRecord{"second", second}));
  const auto add = [&](Uuid topic, int32_t index) {
    return builder.apply(Offset(2), protocol::PartitionRecord{index, topic, {NodeId(1)}});
  };
  must(add(first, 5000));
  must(add(first, 0));
  CHECK_FALSE(add(second, 999'000));
}

} // namespace
} // namespace beck::test
