#include "pipeline/copy/offset_map.h"

#include "base/byte_reader.h"
#include "base/varint.h"

// A chunk is three varints for each run: the gap before it in the source, the gap before
// it in the destination, and its count. The first run's gaps are counted from offset 0.

#include <utility>

namespace beck::pipeline {
namespace {

/// A chunk is written again with each commit until it has the first number of runs. The second
/// keeps it far below any broker's limit on a record.
constexpr size_t runs_in_full_chunk = 64;
constexpr size_t max_runs_in_chunk = 8192;

} // namespace

void OffsetMap::add(std::span<const int64_t> sources, Offset destination) {
  while (!sources.empty()) {
    size_t count = 1;
    if (sources.back() - sources.front() == std::ssize(sources) - 1) {
      count = sources.size();
    }
    const Run run{Offset(sources.front()), destination, static_cast<int64_t>(count)};
    if (Run* last = open_.empty() ? nullptr : &open_.back();
        last != nullptr && last->source + last->count == run.source &&
        last->destination + last->count == run.destination) {
      last->count += run.count;
    } else {
      if (open_.size() == max_runs_in_chunk) {
        store_open_chunk();
      }
      open_.push_back(run);
    }
    has_open_changed_ = true;
    sources = sources.subspan(count);
    destination = destination + run.count;
  }
}

void OffsetMap::store_open_chunk() {
  Bytes& chunk = changes_[open_.front().source] = {};
  Run last{Offset(0), Offset(0)};
  for (const Run& run : open_) {
    append_unsigned_varint(chunk, zigzag(run.source - (last.source + last.count)));
    append_unsigned_varint(chunk, zigzag(run.destination - (last.destination + last.count)));
    append_unsigned_varint(chunk, zigzag(run.count));
    last = run;
  }
  if (open_.size() >= runs_in_full_chunk) {
    open_ = {};
  }
}

OffsetMap::Chunks OffsetMap::take_changes() {
  if (std::exchange(has_open_changed_, false)) {
    store_open_chunk();
  }
  if (keeps_chunks_) {
    for (const auto& [first, chunk] : changes_) {
      chunks_[first] = chunk;
    }
  }
  return std::exchange(changes_, {});
}

std::vector<Offset> OffsetMap::drop_before(Offset start) {
  std::vector<Offset> dropped;
  while (chunks_.size() > 1 && std::next(chunks_.begin())->first <= start) {
    dropped.push_back(chunks_.extract(chunks_.begin()).key());
  }
  return dropped;
}

Offset OffsetMap::translate(Offset source) const {
  auto chunk = chunks_.upper_bound(source);
  for (chunk = chunk == chunks_.begin() ? chunk : std::prev(chunk); chunk != chunks_.end();
       ++chunk) {
    ByteReader in(chunk->second);
    for (Run run{Offset(0), Offset(0)}; in.remaining() > 0 && !in.failed();) {
      run.source = run.source + run.count + in.read_varlong();
      run.destination = run.destination + run.count + in.read_varlong();
      run.count = in.read_varlong();
      if (source < run.source + run.count) {
        return run.destination + std::max<int64_t>(source - run.source, 0);
      }
    }
  }
  return {};
}

} // namespace beck::pipeline
