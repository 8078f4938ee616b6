#include "pipeline/formats/deserializer.h"

#include "base/byte_reader.h"
#include "base/exit_status.h"
#include "base/java_printing.h"
#include "base/text.h"
#include "pipeline/formats/java_text.h"

#include <algorithm>
#include <set>

namespace beck::pipeline {
namespace {

constexpr std::string_view deserializer_package = "org.apache.kafka.common.serialization.";

template <class Value, class Bits = Value> Status print_number(ByteView bytes, std::string& out) {
  if (bytes.size() != sizeof(Value)) {
    return failure("it has {} bytes, and the deserializer needs {}", bytes.size(), sizeof(Value));
  }
  const auto value = std::bit_cast<Value>(load_big_endian<Bits>(bytes.data()));
  if constexpr (std::integral<Value>) {
    out += std::to_string(value);
  } else {
    out += java_real(value);
  }
  return {};
}

Status print_boolean(ByteView bytes, std::string& out) {
  if (bytes.size() != 1 || static_cast<uint8_t>(bytes[0]) > 1) {
    return failure("it is not a boolean, one byte that is 0 or 1");
  }
  out += bytes[0] == 1 ? "true" : "false";
  return {};
}

Status print_escaped(ByteView bytes, std::string& out) {
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\') {
      out += byte;
    } else {
      out += fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
    }
  }
  return {};
}

Status print_byte_buffer(ByteView bytes, std::string& out) {
  out += fmt::format("java.nio.HeapByteBuffer[pos=0 lim={0} cap={0}]", bytes.size());
  return {};
}

/// Java prints the array's address, which tells nothing.
Status print_byte_array(ByteView bytes, std::string& out) {
  out += bytes;
  return {};
}

Status print_void(ByteView, std::string&) {
  return failure("VoidDeserializer has nothing to print");
}

/// Five hexadecimal numbers. As in Java, each may be short, and a long one loses its start.
Status print_uuid(std::string_view text, std::string& out) {
  constexpr int widths[] = {8, 4, 4, 4, 12};
  const auto groups = split(text, '-');
  bool is_valid = groups.size() == std::size(widths) && text.size() <= 36;
  for (size_t i = 0; is_valid && i < groups.size(); ++i) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(groups[i].begin(), groups[i].end(), value, 16);
    is_valid = error == std::errc() && end == groups[i].end();
    out += fmt::format("{}{:0{}x}", i == 0 ? "" : "-", value % (int64_t{1} << (4 * widths[i])),
                       widths[i]);
  }
  return is_valid ? Status() : failure("it is not a UUID");
}

struct PlainType {
  std::string_view name;
  Status (*print)(ByteView, std::string&);
  /// In a list whose entries carry no lengths.
  int32_t size = 0;
};

constexpr PlainType plain_types[] = {
    {"Short", print_number<int16_t>, 2},
    {"Integer", print_number<int32_t>, 4},
    {"Long", print_number<int64_t>, 8},
    {"Float", print_number<float, uint32_t>, 4},
    {"Double", print_number<double, uint64_t>, 8},
    {"Boolean", print_boolean},
    {"Bytes", print_escaped},
    {"ByteBuffer", print_byte_buffer},
    {"ByteArray", print_byte_array},
    {"Void", print_void},
};

/// "Long" of PACKAGE + prefix + "Long" + suffix, or nothing.
std::string_view type_in(std::string_view name, std::string_view prefix, std::string_view suffix) {
  const std::string start = std::string(deserializer_package) + std::string(prefix);
  if (!name.starts_with(start) || !name.substr(start.size()).ends_with(suffix)) {
    return {};
  }
  return name.substr(start.size(), name.size() - start.size() - suffix.size());
}

/// Makes the deserializers that one property configures.
struct DeserializerFactory {
  PluginProperties& properties;
  const std::string& property;

  std::string_view role() const { return property.starts_with("key") ? "key" : "value"; }
  std::optional<std::string> setting(std::string_view name) const {
    return properties.find(fmt::format("{}.{}", property, name));
  }

  Result<Deserializer> make(std::string_view type, std::string_view class_name) const;
  Result<Deserializer> make_text(bool is_uuid) const;
  Result<Deserializer> make_list() const;
};

Result<Deserializer> DeserializerFactory::make(std::string_view type,
                                               std::string_view class_name) const {
  if (const auto* plain = std::ranges::find(plain_types, type, &PlainType::name);
      plain != std::end(plain_types)) {
    return Deserializer(
        [plain](ByteView bytes, std::string& out) { return plain->print(bytes, out); });
  }
  if (type == "String" || type == "UUID") {
    return make_text(type == "UUID");
  }
  return usage_error("{} {}: beck cannot load Java classes, and knows only those in {}", property,
                     class_name, deserializer_package.substr(0, deserializer_package.size() - 1));
}

Result<Deserializer> DeserializerFactory::make_text(bool is_uuid) const {
  const std::string name = setting(fmt::format("{}.deserializer.encoding", role()))
                               .value_or(setting("deserializer.encoding").value_or("UTF-8"));
  const std::optional<Charset> charset = charset_named(name);
  if (!charset) {
    return usage_error("{}: beck knows UTF-8, UTF-16, ISO-8859-1 and US-ASCII, but not {}",
                       property, name);
  }
  return Deserializer([is_uuid, charset = *charset](ByteView bytes, std::string& out) -> Status {
    std::string text;
    BECK_TRY(append_decoded(is_uuid ? text : out, bytes, charset));
    return is_uuid ? print_uuid(text, out) : Status();
  });
}

/// A first byte of 0 means entries of one size, with the indexes of the null ones in front; 1 means
/// that each entry has a length, which is -1 for null.
Status print_list(ByteView bytes, const Deserializer& print_entry, int32_t entry_size,
                  std::string& out) {
  ByteReader in(bytes);
  const auto layout = in.read<uint8_t>();
  std::set<int32_t> nulls;
  for (auto left = layout == 0 ? in.read<int32_t>() : 0; left > 0 && !in.failed(); --left) {
    nulls.insert(in.read<int32_t>());
  }
  const auto count = in.read<int32_t>();
  if (layout > 1 || (layout == 0 && entry_size == 0) || count < 0) {
    in.fail();
  }
  out += '[';
  for (int32_t i = 0; i < count && !in.failed(); ++i) {
    out += i == 0 ? "" : ", ";
    const int32_t size = layout == 1 ? in.read<int32_t>() : nulls.contains(i) ? -1 : entry_size;
    if (size == -1) {
      out += "null";
    } else if (const ByteView entry = in.read_bytes(size); !in.failed()) {
      BECK_TRY(print_entry(entry, out));
    }
  }
  out += ']';
  return in.failed() ? failure("it is not a list that ListSerializer wrote") : Status();
}

Result<Deserializer> DeserializerFactory::make_list() const {
  const std::string prefix = fmt::format("default.list.{}.serde.", role());
  const auto inner = setting(prefix + "inner");
  if (!setting(prefix + "type") || !inner) {
    return usage_error(
        "ListDeserializer needs the formatter properties {0}.{1}type and {0}.{1}inner", property,
        prefix);
  }
  const std::string_view type = type_in(*inner, "Serdes$", "Serde");
  BECK_ASSIGN(Deserializer print_entry, make(type, *inner));
  const auto* plain = std::ranges::find(plain_types, type, &PlainType::name);
  const int32_t size = plain != std::end(plain_types) ? plain->size : type == "UUID" ? 36 : 0;
  return Deserializer(
      [print_entry = std::move(print_entry), size](ByteView bytes, std::string& out) {
        return print_list(bytes, print_entry, size, out);
      });
}

} // namespace

Result<Deserializer> make_deserializer(PluginProperties& properties, const std::string& name) {
  const std::string class_name = properties.find(name).value_or("");
  if (class_name.empty()) {
    return Deserializer();
  }
  const DeserializerFactory maker{properties, name};
  const std::string_view type = type_in(class_name, "", "Deserializer");
  return type == "List" ? maker.make_list() : maker.make(type, class_name);
}

} // namespace beck::pipeline
