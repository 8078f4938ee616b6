#pragma once

#include <string>
#include <string_view>

namespace beck::cmd {

/// What is offered for the word at the cursor.
class Answer {
public:
  /// `lead` and `typed` make up the word at the cursor, and offers continue `typed`.
  Answer(std::string lead, std::string typed) : lead_(std::move(lead)), typed_(std::move(typed)) {}

  const std::string& typed() const { return typed_; }
  /// Takes what is typed up to and including this position as settled.
  void settle(size_t position);

  /// `kind` is a literal: "files", "directories" or "commands".
  void leave_to_shell(std::string_view kind) { kind_ = kind; }

  /// Passes over a word that does not continue what is typed, or that has a control character.
  void offer(std::string_view word, std::string_view description = "");
  /// The words of a list with commas between.
  void offer_each(std::string_view list);

  bool is_empty() const { return lines_.empty(); }
  /// In the form that complete() in cmd/subcommands.h describes.
  std::string text() const;

private:
  std::string lead_;
  std::string typed_;
  std::string_view kind_ = "words";
  std::string lines_;
};

} // namespace beck::cmd
