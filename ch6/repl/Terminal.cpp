// Terminal, on libedit.
#include "ch6/repl/Terminal.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <clocale>
#include <histedit.h>

namespace toy {

static std::string findHistoryPath() {
  llvm::SmallString<128> home;
  return llvm::sys::path::home_directory(home) ? (home + "/.toy_history").str() : "";
}

Terminal::Terminal(WordLister listWords, bool hasColor)
    : listWords(std::move(listWords)), hasColor(hasColor), historyPath(findHistoryPath()),
      pastLines(history_init()) {
  constexpr int HistoryLength = 1000;
  HistEvent event;
  std::setlocale(LC_CTYPE, "C.UTF-8"); // Toy is UTF-8, and libedit drops what it cannot decode.
  history(pastLines, &event, H_SETSIZE, HistoryLength);
  history(pastLines, &event, H_SETUNIQUE, 1);
  history(pastLines, &event, H_LOAD, historyPath.c_str());

  editor = el_init("toyc", stdin, stdout, stderr);
  auto getPrompt = [](EditLine *editor) { return getOwner(editor).prompt.data(); };
  auto onTab = [](EditLine *editor, int) { return getOwner(editor).complete(); };
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_PROMPT_ESC, +getPrompt, '\1');
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, pastLines);
  el_set(editor, EL_ADDFN, "toy-complete", "Complete a name", +onTab);
  el_set(editor, EL_BIND, "\t", "toy-complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\033[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

Terminal::~Terminal() {
  el_end(editor);
  history_end(pastLines);
}

Terminal &Terminal::getOwner(EditLine *editor) {
  Terminal *owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *owner;
}

LineSource::Status Terminal::readLine(std::string &line, bool continues) {
  // What stands between two \1 takes no room on the screen.
  std::string word = continues ? "...>" : "toy>";
  prompt = hasColor ? "\1\033[1;32m\1" + word + "\1\033[0m\1 " : word + " ";
  InterruptCatcher catcher(InterruptCatcher::Waits::End);
  int length = 0;
  const char *text = el_gets(editor, &length);
  if (!text) {
    llvm::outs() << "\n";
    llvm::outs().flush();
    return isInterrupted() ? Status::Cancelled : Status::End;
  }
  line = text;
  remember(StringRef(line).rtrim().str());
  return Status::Line;
}

/// Saved at once, so that nothing is lost however the process ends.
void Terminal::remember(const std::string &line) {
  if (line.empty())
    return;
  HistEvent event;
  history(pastLines, &event, H_ENTER, line.c_str());
  history(pastLines, &event, H_SAVE, historyPath.c_str());
}

/// The name or the command that the text ends in.
static StringRef getLastWord(StringRef text) {
  size_t length = 0;
  while (length < text.size() &&
         (llvm::isAlnum(text.rbegin()[length]) || text.rbegin()[length] == '_'))
    ++length;
  bool isCommand = text.drop_back(length).ltrim() == ":";
  return text.take_back(isCommand ? length + 1 : length);
}

/// Adds as much as all the candidates agree on. If that is nothing, lists them.
unsigned char Terminal::complete() {
  const LineInfo *line = el_line(editor);
  std::string word = getLastWord(StringRef(line->buffer, line->cursor - line->buffer)).str();
  if (word.empty()) {
    el_insertstr(editor, "  ");
    return CC_REFRESH;
  }
  std::vector<std::string> candidates = listWords();
  llvm::erase_if(candidates, [&](StringRef candidate) { return !candidate.starts_with(word); });
  llvm::sort(candidates);
  candidates.erase(llvm::unique(candidates), candidates.end());
  if (candidates.empty())
    return CC_ERROR;

  const std::string &first = candidates.front();
  std::string shared(first.begin(), std::ranges::mismatch(first, candidates.back()).in1);
  if (shared == word && candidates.size() > 1) {
    llvm::outs() << "\n" << llvm::join(candidates, "  ") << "\n";
    llvm::outs().flush();
    return CC_REDISPLAY;
  }
  el_insertstr(editor, shared.substr(word.size()).c_str());
  return CC_REFRESH;
}

} // namespace toy
