#pragma once

#include "base/callback.h"
#include "base/result.h"

#include <memory>

namespace beck::pipeline {

/// The code of an item's error if the items after it would fare no better, so that it is not
/// skipped.
constexpr ErrorCode unreadable_input = ErrorCode::invalid_request;

/// The text of one record.
struct InputItem {
  std::string_view text;
  /// That of its first line, or of the piece where there are no lines. From 1.
  int64_t number = 0;
  /// Why there is no text, if so. The items after it can still be read, unless it is
  /// `unreadable_input`.
  Status status;
};

/// Cuts a stream into items. It does no I/O. `max_bytes` bounds the memory: an unfinished item that
/// has outgrown it is reported at once, and the rest of that item is dropped as it comes.
class Splitter {
public:
  explicit Splitter(size_t max_bytes) : max_bytes_(max_bytes) {}
  virtual ~Splitter() = default;

  /// Takes the next item off the front of `rest`. Nothing means that it needs more of the stream,
  /// after what it has left in `rest`, or with `is_last` that there are no more.
  virtual std::optional<InputItem> next(std::string_view& rest, bool is_last) = 0;

  /// The number of the line or piece that it has come to.
  int64_t number() const { return number_; }

protected:
  InputItem oversized() const {
    return {{},
            number_,
            failure("it is over {} bytes long, more than max.request.size allows", max_bytes_)};
  }

  const size_t max_bytes_;
  int64_t number_ = 1;
};

/// Splits at `delimiter`, or if that is empty, as Java does, at LF, CR or CRLF. The last item needs
/// no ending.
std::unique_ptr<Splitter> make_delimiter_splitter(std::string delimiter, size_t max_bytes);

/// The whole stream is one item, even if it is empty.
std::unique_ptr<Splitter> make_whole_splitter(size_t max_bytes);

struct JsonSplitting {
  /// A record needs four levels: itself, its headers, a header, and base64.
  size_t max_nesting = 32;
  /// It need not be set. It is asked whether a line is exactly one value, which then needs no scan.
  Callback<bool(std::string_view line)> is_one_value;
};

/// JSON objects, however they are laid out in lines, alone or in an array. It only finds where each
/// ends, and leaves the rest of the syntax to a parser.
std::unique_ptr<Splitter> make_json_splitter(size_t max_bytes, JsonSplitting options = {});

} // namespace beck::pipeline
