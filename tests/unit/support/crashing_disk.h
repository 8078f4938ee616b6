#pragma once

#include "base/file_system.h"

#include <cerrno>
#include <map>
#include <random>

namespace beck::test {

/// A file system in memory that promises no more than POSIX does, for one thread.
///
/// The fault model: a power cut keeps any subset of the changes to names since their directory was
/// synced, and any subset of a file's writes and truncations since it was synced. A write that is
/// kept may be cut short, or lose its start. Each call that changes something is a step, and any
/// step can fail: alone, or with all that follow, which is a crash.
class CrashingDisk final : public FileSystem {
public:
  enum class Fault : uint8_t { crash, no_space, io_error };

  explicit CrashingDisk(unsigned seed) : random_(seed) {}

  /// Counting from now, where 0 is the next.
  void fail_at(int64_t step, Fault fault) {
    steps_left_ = step;
    fault_ = fault;
  }
  bool has_failed() const { return steps_left_ == -1; }
  bool is_down() const { return has_failed() && fault_ == Fault::crash; }
  /// After a killed process: everything is still in the cache.
  void restart() { steps_left_ = INT64_MAX; }

  void cut_power() {
    restart();
    for (const NameChange& change : std::exchange(unsynced_names_, {})) {
      if (random_() % 2 == 0) {
        change.apply_to(durable_names_);
      }
    }
    names_.clear();
    for (const auto& [path, node] : durable_names_) {
      if (parent_of(path) == "/" || names_.contains(parent_of(path))) {
        lose_writes(*node);
        names_[path] = node;
      }
    }
    durable_names_ = names_;
  }

  Result<std::shared_ptr<File>> open(const std::string& path, OpenMode mode) override {
    if ((mode == OpenMode::write || mode == OpenMode::replace) && !names_.contains(path)) {
      BECK_TRY(change_name({"", path, std::make_shared<Node>()}));
    }
    BECK_ASSIGN(auto node, find(path));
    auto file = std::make_shared<MemoryFile>(*this, node);
    BECK_TRY(mode == OpenMode::replace && !node->cached.empty() ? file->truncate(0) : Status());
    return file;
  }
  Result<FileStatus> status(const std::string& path) override {
    BECK_ASSIGN(const auto node, find(path));
    return FileStatus{std::ssize(node->cached), 0, node->is_directory};
  }
  Result<std::vector<DirectoryEntry>> list(const std::string& directory) override {
    BECK_TRY(find(directory));
    std::vector<DirectoryEntry> entries;
    for (const auto& [path, node] : names_) {
      if (parent_of(path) == directory) {
        entries.push_back({std::string(file_name_of(path)), node->is_directory});
      }
    }
    return entries;
  }
  Status make_directory(const std::string& path) override {
    return names_.contains(path) ? Status()
                                 : change_name({"", path, std::make_shared<Node>(Node{true})});
  }
  Status rename(const std::string& from, const std::string& to) override {
    BECK_ASSIGN(const auto node, find(from));
    BECK_INVARIANT(!node->is_directory);
    return change_name({from, to, node});
  }
  Status remove(const std::string& path) override {
    const auto inside = names_.lower_bound(path + '/');
    if (inside != names_.end() && inside->first.starts_with(path + '/')) {
      return Error{ErrorCode::kafka_storage_error, path + " is not empty", std::errc(ENOTEMPTY)};
    }
    return names_.contains(path) ? change_name({path, "", names_[path]}) : Status();
  }
  Status sync_directory(const std::string& path) override {
    BECK_TRY(step(false));
    std::erase_if(unsynced_names_, [&](const NameChange& change) {
      const bool is_inside = parent_of(change.from) == path || parent_of(change.to) == path;
      if (is_inside) {
        change.apply_to(durable_names_);
      }
      return is_inside;
    });
    return {};
  }
  Status sync_everything(const std::string&) override { return failure("not modelled"); }
  Result<DiskSpace> space(const std::string&) override { return DiskSpace{INT32_MAX, INT32_MAX}; }

private:
  /// With no bytes, a truncation to `position`.
  struct Write {
    size_t position = 0;
    Bytes bytes;

    void apply_to(Bytes& contents) const {
      contents.resize(bytes.empty() ? position
                                    : std::max(contents.size(), position + bytes.size()));
      contents.replace(position, bytes.size(), bytes);
    }
  };

  struct Node {
    bool is_directory = false;
    Bytes cached;
    Bytes durable;
    std::vector<Write> unsynced;
  };

  using Names = std::map<std::string, std::shared_ptr<Node>>;

  /// A creation has no `from`, and a removal no `to`.
  struct NameChange {
    std::string from;
    std::string to;
    std::shared_ptr<Node> node;

    void apply_to(Names& names) const {
      std::erase_if(names, [&](const auto& name) { return name.second == node; });
      names.erase(from);
      if (!to.empty()) {
        names[to] = node;
      }
    }
  };

  class MemoryFile final : public File {
  public:
    MemoryFile(CrashingDisk& disk, std::shared_ptr<Node> node)
        : disk_(disk), node_(std::move(node)) {}

    Result<size_t> read_at(int64_t position, MutableBytes target, Wait) const override {
      const Bytes& contents = node_->cached;
      return contents.copy(target.data(), target.size(),
                           std::min<size_t>(position, contents.size()));
    }
    Status write_at(int64_t position, ByteView bytes) override {
      const bool was_down = disk_.is_down();
      Status outcome = disk_.step(true);
      const ByteView stored = outcome ? bytes : bytes.substr(0, was_down ? 0 : bytes.size() / 2);
      if (!stored.empty()) {
        record({static_cast<size_t>(position), Bytes(stored)});
      }
      return outcome;
    }
    Status truncate(int64_t size) override {
      BECK_TRY(disk_.step(false));
      record({static_cast<size_t>(size), ""});
      return {};
    }
    Status sync() override {
      BECK_TRY(disk_.step(false));
      node_->durable = node_->cached;
      node_->unsynced.clear();
      return {};
    }
    Result<int64_t> size() const override { return std::ssize(node_->cached); }
    Result<bool> try_lock() override { return true; }
    bool is_cached(int64_t, int64_t) const override { return true; }
    void prefetch(int64_t, int64_t) const override {}
    int descriptor() const override { return -1; }

  private:
    void record(Write write) {
      write.apply_to(node_->cached);
      node_->unsynced.push_back(std::move(write));
    }

    CrashingDisk& disk_;
    std::shared_ptr<Node> node_;
  };

  Status step(bool needs_space) {
    const bool is_due = is_down() || steps_left_ == 0;
    steps_left_ -= !is_down() && steps_left_ >= 0 ? 1 : 0;
    if (is_due) {
      return Error{ErrorCode::kafka_storage_error, "the test's disk failed",
                   std::errc(fault_ == Fault::no_space && needs_space ? ENOSPC : EIO)};
    }
    return {};
  }

  Result<std::shared_ptr<Node>> find(const std::string& path) const {
    if (!names_.contains(path)) {
      return Error{ErrorCode::kafka_storage_error, path + " is missing", std::errc(ENOENT)};
    }
    return names_.at(path);
  }

  Status change_name(NameChange change) {
    BECK_TRY(step(!change.to.empty()));
    change.apply_to(names_);
    unsynced_names_.push_back(std::move(change));
    return {};
  }

  void lose_writes(Node& node) {
    for (Write& write : std::exchange(node.unsynced, {})) {
      const auto fate = random_() % 6;
      if (fate == 0 && !write.bytes.empty()) {
        write.bytes.resize(1 + random_() % write.bytes.size());
      } else if (fate == 1 && !write.bytes.empty()) {
        const size_t lost = random_() % write.bytes.size();
        write = {write.position + lost, write.bytes.substr(lost)};
      }
      if (fate != 2) {
        write.apply_to(node.durable);
      }
    }
    node.cached = node.durable;
  }

  std::mt19937 random_;
  Names names_;
  Names durable_names_;
  std::vector<NameChange> unsynced_names_;
  int64_t steps_left_ = INT64_MAX;
  Fault fault_ = Fault::crash;
};

} // namespace beck::test
