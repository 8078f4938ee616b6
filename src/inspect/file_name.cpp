#include "inspect/file_name.h"

#include "base/file_system.h"
#include "base/text.h"

namespace beck::inspect {
namespace {

std::string_view stem_of(std::string_view path) {
  const std::string_view name = file_name_of(path);
  return name.substr(0, name.find('.'));
}

} // namespace

FileKind kind_of(std::string_view path) {
  if (file_name_of(path) == "bootstrap.checkpoint") {
    return FileKind::bootstrap_snapshot;
  }
  constexpr std::pair<std::string_view, FileKind> suffixes[] = {
      {".log", FileKind::log},
      {".index", FileKind::offset_index},
      {".timeindex", FileKind::time_index},
      {".txnindex", FileKind::transaction_index},
      {".snapshot", FileKind::producer_snapshot},
      {".checkpoint", FileKind::metadata_snapshot},
  };
  for (const auto& [suffix, kind] : suffixes) {
    if (path.ends_with(suffix)) {
      return kind;
    }
  }
  return FileKind::other;
}

Result<FileName> FileName::parse(std::string_view path) {
  if (kind_of(path) != FileKind::metadata_snapshot) {
    if (const auto offset = parse_number<int64_t>(stem_of(path))) {
      return FileName{.offset = Offset(*offset)};
    }
    return failure("{} is not named for its first offset, as 00000000000000000000.log is", path);
  }
  const std::vector<std::string_view> parts = split(stem_of(path), '-');
  const auto offset = parse_number<int64_t>(parts.front());
  const auto epoch = parse_number<int32_t>(parts.back());
  if (parts.size() != 2 || !offset || !epoch) {
    return failure("{} is not named OFFSET-EPOCH.checkpoint", path);
  }
  return FileName{Offset(*offset), LeaderEpoch(*epoch)};
}

std::string log_path_of(std::string_view index_path) {
  const size_t folder_size = index_path.size() - file_name_of(index_path).size();
  return fmt::format("{}{}.log", index_path.substr(0, folder_size), stem_of(index_path));
}

} // namespace beck::inspect
