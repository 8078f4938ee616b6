#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

namespace beck {

/// An unordered map whose versions share what they have in common, so that publishing an immutable
/// version costs little however large the map is. A version that is no longer changed may be read
/// from any thread. `Hash` takes every type that keys are looked up by.
template <class Key, class Value, class Hash = std::hash<std::string_view>> class SharedMap {
public:
  SharedMap() = default;
  SharedMap(SharedMap&&) noexcept = default;
  SharedMap& operator=(SharedMap&&) noexcept = default;

  /// A version that later changes to this one leave alone.
  SharedMap share() {
    owner_ = new_owner();
    return fork();
  }
  /// The same, for a version that will never change again.
  SharedMap fork() const {
    SharedMap copy;
    copy.buckets_ = buckets_;
    return copy;
  }

  /// Valid while any version holds the value.
  const Value* find(const auto& key) const {
    if (const auto& bucket = buckets_[index_of(key)].node) {
      if (const auto found = bucket->find(key); found != bucket->end()) {
        return found->second.node.get();
      }
    }
    return nullptr;
  }

  /// The value to change, default-constructed if the key is new.
  Value& edit(const Key& key) { return own(own(buckets_[index_of(key)])[key]); }
  void erase(const Key& key) { own(buckets_[index_of(key)]).erase(key); }

  /// Calls `visit(key, value)`.
  void for_each(const auto& visit) const {
    for_each_change(SharedMap(),
                    [&](const Key& key, const Value*, const Value* value) { visit(key, *value); });
  }

  /// Calls `visit(key, before, after)`, with null for absent, for each key that was edited or
  /// erased since an `earlier` version.
  void for_each_change(const SharedMap& earlier, const auto& visit) const {
    for (size_t i = 0; i < bucket_count; ++i) {
      const Bucket* before = earlier.buckets_[i].node.get();
      const Bucket* after = buckets_[i].node.get();
      if (before != after && before != nullptr) {
        for (const auto& [key, value] : *before) {
          if (find(key) == nullptr) {
            visit(key, value.node.get(), static_cast<const Value*>(nullptr));
          }
        }
      }
      if (before != after && after != nullptr) {
        for (const auto& [key, value] : *after) {
          if (const Value* old = earlier.find(key); old != value.node.get()) {
            visit(key, old, value.node.get());
          }
        }
      }
    }
  }

private:
  static constexpr size_t bucket_count = 256;

  /// Only the version that made a node, and has not been shared since, may change it.
  template <class T> struct Owned {
    std::shared_ptr<T> node;
    uint64_t owner = 0;
  };
  using Bucket = std::map<Key, Owned<Value>, std::less<>>;

  static uint64_t new_owner() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
  }
  static size_t index_of(const auto& key) { return Hash()(key) % bucket_count; }

  template <class T> T& own(Owned<T>& slot) {
    if (slot.owner != owner_) {
      slot = {slot.node ? std::make_shared<T>(*slot.node) : std::make_shared<T>(), owner_};
    }
    return *slot.node;
  }

  std::array<Owned<Bucket>, bucket_count> buckets_;
  uint64_t owner_ = new_owner();
};

} // namespace beck
