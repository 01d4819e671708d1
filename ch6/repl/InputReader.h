// Cuts a stream of lines into inputs. One goes on for as long as it cannot be complete.
#pragma once

#include "ch1/Token.h"

namespace toy {

class LineSource {
public:
  virtual ~LineSource() = default;

  enum class Status : uint8_t { Line, Cancelled, End };
  /// `continues` says that the line will not be the first of its input.
  virtual Status readLine(std::string &line, bool continues) = 0;
  /// Hears of each whole input, and of one that was dropped.
  virtual void remember(StringRef) {}
};

/// Standard input, when it is no terminal.
class PipedLines final : public LineSource {
public:
  Status readLine(std::string &line, bool continues) override;
};

class InputReader {
public:
  InputReader(LineSource &lines, SourceManager &sources) : lines(lines), sources(sources) {}

  /// The text of the next input, which the source manager owns, or nothing at the end.
  std::optional<StringRef> read();

private:
  bool isCutShort(StringRef text) const;
  void trackBrackets(StringRef line);
  void close(TokenKind opener);

  LineSource &lines;
  SourceManager &sources;
  std::vector<TokenKind> open;
  std::string command; // One that came where the rest of an input was expected.
  int64_t linesRead = 0;
};

} // namespace toy
