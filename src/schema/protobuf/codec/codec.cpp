#include "schema/protobuf/codec/codec.h"

#include "base/byte_reader.h"
#include "base/nearest_match.h"
#include "schema/protobuf/codec/checker.h"
#include "schema/protobuf/codec/decoder.h"
#include "schema/protobuf/codec/encoder.h"
#include "schema/protobuf/type_table.h"

#include <map>

namespace beck::schema::protobuf {
namespace {

using MessageIndexes = std::vector<size_t>;

struct MessageSearch {
  void search(const Scope& scope) {
    for (const Message& message : scope.messages) {
      path.push_back(&message - scope.messages.data());
      if (message.full_name == name ||
          (name.starts_with('.') && message.full_name == name.substr(1))) {
        by_full_name = by_full_name.empty() ? path : by_full_name;
      } else if (message.full_name.ends_with('.' + std::string(name))) {
        by_end = path;
        ends.push_back(message.full_name);
      }
      names.push_back(name.find('.') == std::string_view::npos ? message.name : message.full_name);
      search(message);
      path.pop_back();
    }
  }

  std::string_view name;
  MessageIndexes path;
  MessageIndexes by_full_name;
  MessageIndexes by_end;
  /// The full names that end with `name`, and all that it might be a misspelling of.
  std::vector<std::string_view> ends;
  std::vector<std::string_view> names;
};

Result<MessageIndexes> indexes_of_message(const File& file, std::string_view name) {
  if (file.messages.empty()) {
    return failure("the schema declares no message");
  }
  if (name.empty()) {
    return MessageIndexes{0};
  }
  MessageSearch found{.name = name};
  found.search(file);
  if (!found.by_full_name.empty() || found.ends.size() == 1) {
    return found.by_full_name.empty() ? found.by_end : found.by_full_name;
  }
  if (found.ends.empty()) {
    return failure("the schema has no message {}{}", name, suggestion(name, found.names));
  }
  return failure("{} could be {} or {}; give the full name", name, found.ends[0], found.ends[1]);
}

Bytes spelling_of(const MessageIndexes& indexes) {
  Bytes bytes;
  if (indexes == MessageIndexes{0}) {
    bytes += '\0';
    return bytes;
  }
  append_unsigned_varint(bytes, zigzag(std::ssize(indexes)));
  for (const size_t index : indexes) {
    append_unsigned_varint(bytes, zigzag(static_cast<int64_t>(index)));
  }
  return bytes;
}

/// Null leaves a field unset.
ValueKinds kinds_of_field(const FieldType& field) {
  if (field.is_repeated || field.is_map) {
    return {.null = true, .nested = true};
  }
  if (field.message == nullptr) {
    return {.null = !field.is_required,
            .boolean = field.type == Type::boolean,
            .integer = is_packable(field.type) && field.type != Type::boolean,
            .fraction = is_real(field.type),
            .text = field.type == Type::string};
  }
  const MessageType& message = *field.message;
  if (message.form == JsonForm::only_field && !message.fields.empty() &&
      message.fields[0].message == nullptr) {
    return kinds_of_field(message.fields[0]);
  }
  return {.null = true, .fraction = message.form == JsonForm::decimal, .nested = true};
}

class ProtobufCodec final : public Codec {
public:
  ProtobufCodec(std::span<const File* const> files, const CodecOptions& options)
      : file_(*files.front()), types_(files, options.style), decoder_(types_, options.style),
        encoder_(types_, options.style), has_indexes_(options.has_message_indexes) {}

  /// Has to succeed before any other call.
  Status start_with(std::string_view message) {
    BECK_TRY(choose_message(message));
    unindexed_ = chosen_->second.type;
    return {};
  }

  Status decode(ByteView payload, std::string& out) override {
    decoded_ = nullptr;
    BECK_ASSIGN(decoded_, take_indexes(payload));
    return decoder_.decode(*decoded_, payload, out);
  }

  Status encode(const JsonValue& value, Bytes& out) override {
    out += chosen_->second.prefix;
    return encoder_.encode(*chosen_->second.type, value, out);
  }

  std::string_view decoded_message() const override {
    return decoded_ == nullptr || decoded_ == types_.top_level().front() ? "" : decoded_->full_name;
  }

  Status choose_message(std::string_view name) override {
    if (chosen_ != nullptr && chosen_->first == name) [[likely]] {
      return {};
    }
    auto known = choices_.find(name);
    if (known == choices_.end()) {
      BECK_ASSIGN(const MessageIndexes indexes, indexes_of_message(file_, name));
      const Bytes prefix = spelling_of(indexes);
      ByteReader in(prefix);
      known = choices_.emplace(name, Choice{follow_indexes(in), has_indexes_ ? prefix : ""}).first;
    }
    chosen_ = &*known;
    return {};
  }

  Status check(ByteView payload) override {
    BECK_ASSIGN(const MessageType* type, take_indexes(payload));
    return check_message(*type, payload, checked_fields_);
  }

  ValueKinds kinds_of(std::optional<std::string_view> member) const override {
    if (!member) {
      return kinds_of_field({.message = chosen_->second.type});
    }
    const MessageType& type = *chosen_->second.type;
    const auto found = type.index_of_name.find(*member);
    return found != type.index_of_name.end() ? kinds_of_field(type.fields[found->second])
                                             : ValueKinds{.text = true};
  }

private:
  struct Choice {
    const MessageType* type;
    /// Its message indexes, or nothing if payloads have none.
    Bytes prefix;
  };
  using Choices = std::map<std::string, Choice, std::less<>>;

  /// Null if the bytes are no path to a message.
  const MessageType* follow_indexes(ByteReader& in) const {
    const std::vector<const MessageType*>* choices = &types_.top_level();
    const int64_t count = in.read_varlong();
    const MessageType* type = count == 0 ? choices->front() : nullptr;
    for (int64_t i = 0; i < count; ++i) {
      const auto index = static_cast<uint64_t>(in.read_varlong());
      if (in.failed() || index >= choices->size()) {
        return nullptr;
      }
      type = (*choices)[index];
      choices = &type->nested;
    }
    return in.failed() ? nullptr : type;
  }

  Result<const MessageType*> take_indexes(ByteView& payload) const {
    if (!has_indexes_) {
      return unindexed_;
    }
    ByteReader in(payload);
    if (const MessageType* type = follow_indexes(in)) [[likely]] {
      payload = in.rest();
      return type;
    }
    if (!payload.empty() && static_cast<uint8_t>(payload[0]) < tag_of(1, WireType::varint)) {
      return failure("the payload's message indexes name no message of the schema");
    }
    return unindexed_;
  }

  const File& file_;
  TypeTable types_;
  Decoder decoder_;
  Encoder encoder_;
  FieldStack checked_fields_;
  bool has_indexes_;
  /// By the names that have been asked for, since finding one searches the whole file.
  Choices choices_;
  const Choices::value_type* chosen_ = nullptr;
  /// What a payload without message indexes is read as.
  const MessageType* unindexed_ = nullptr;
  const MessageType* decoded_ = nullptr;
};

} // namespace

Result<std::unique_ptr<Codec>> codec_for(std::span<const File* const> files,
                                         const CodecOptions& options) {
  auto codec = std::make_unique<ProtobufCodec>(files, options);
  BECK_TRY(codec->start_with(options.message));
  return codec;
}

} // namespace beck::schema::protobuf
