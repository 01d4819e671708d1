// Terminal, on libedit.
#include "ch6/repl/Terminal.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

#include <clocale>
#include <cwchar>
#include <histedit.h>
#include <unistd.h>

namespace toy {

Terminal::Terminal(WordLister listWords, bool hasColor)
    : listWords(std::move(listWords)), hasColor(hasColor), historyPath(findHistoryPath()),
      pastLines(history_init()) {
  HistEvent event;
  std::setlocale(LC_CTYPE, "C.UTF-8"); // Toy is UTF-8, and libedit drops what it cannot decode.
  history(pastLines, &event, H_SETSIZE, HistoryLength);
  history(pastLines, &event, H_SETUNIQUE, 1);
  history(pastLines, &event, H_LOAD, historyPath.c_str());

  editor = el_init("toyc", stdin, stdout, stderr);
  auto getPrompt = [](EditLine *editor) { return getOwner(editor).prompt.data(); };
  auto onTab = [](EditLine *editor, int) { return getOwner(editor).complete(); };
  auto onPaste = [](EditLine *editor, int) { return getOwner(editor).paste(); };
  auto getCharacter = [](EditLine *editor, wchar_t *c) {
    return getOwner(editor).readCharacter(*c);
  };
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_PROMPT_ESC, +getPrompt, '\1');
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_GETCFN, +getCharacter);
  el_set(editor, EL_HIST, history, pastLines);
  el_set(editor, EL_ADDFN, "toy-complete", "Complete a name", +onTab);
  el_set(editor, EL_BIND, "\t", "toy-complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\033[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
  el_set(editor, EL_ADDFN, "toy-paste", "Take pasted text as it is", +onPaste);
  el_set(editor, EL_BIND, "\033[200~", "toy-paste", nullptr);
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
  // Ctrl-C drops the rest of a paste too.
  if (isInterrupted())
    unreadLines.clear();
  InterruptCatcher catcher;
  if (unreadLines.empty()) {
    // What stands between two \1 takes no room on the screen.
    std::string word = continues ? "...>" : "toy>";
    prompt = hasColor ? "\1\033[1;32m\1" + word + "\1\033[0m\1 " : word + " ";
    TerminalModes::forgetEvents();
    el_resize(editor);
    int length = 0;
    const char *text = el_gets(editor, &length);
    if (!text) {
      llvm::outs() << "\n";
      llvm::outs().flush();
      return isInterrupted() ? Status::Cancelled : Status::End;
    }
    for (StringRef part : llvm::split(StringRef(text).rtrim('\n'), '\n'))
      unreadLines.push_back(part.str() + "\n");
  }
  line = unreadLines.front();
  unreadLines.pop_front();
  return Status::Line;
}

void Terminal::remember(StringRef input) {
  HistEvent event;
  std::string text = input.rtrim().str();
  // It gives 0 for a repeat of the latest.
  if (!text.empty() && history(pastLines, &event, H_ENTER, text.c_str()) != 0)
    addToHistoryFile(historyPath, text);
}

/// For libedit: gives 1 with a character, 0 at the end of the input, and -1 to drop the line.
int Terminal::readCharacter(wchar_t &character) {
  std::mbstate_t state{};
  while (!isInterrupted()) {
    TerminalModes::Event event = TerminalModes::waitForKey();
    if (event == TerminalModes::Event::Resized)
      el_resize(editor);
    if (event == TerminalModes::Event::Resumed) {
      std::fputs("\r", stdout);
      el_set(editor, EL_REFRESH);
    }
    if (event != TerminalModes::Event::Key)
      continue;
    char byte = 0;
    if (ssize_t count = read(STDIN_FILENO, &byte, 1); count != 1)
      return int(count);
    size_t length = std::mbrtowc(&character, &byte, 1, &state);
    if (length <= 1)
      return 1;
    if (length == size_t(-1)) // It is not UTF-8.
      state = {};
  }
  return -1;
}

/// Pasted text is only text: a tab in it completes nothing.
unsigned char Terminal::paste() {
  constexpr std::wstring_view End = L"\033[201~";
  std::wstring text;
  wchar_t lineBreak = 0; // The one just read. Its partner in a CRLF is dropped.
  for (wchar_t c = 0; !text.ends_with(End);) {
    if (el_wgetc(editor, &c) != 1)
      return CC_ERROR;
    bool isBreak = c == L'\r' || c == L'\n';
    bool isPartner = isBreak && lineBreak != 0 && c != lineBreak;
    lineBreak = isBreak && !isPartner ? c : 0;
    if (!isPartner)
      text += isBreak ? L'\n' : c;
  }
  text.resize(text.size() - End.size());
  if (text.ends_with(L'\n')) {
    text.pop_back();
    el_push(editor, "\n");
  }
  el_winsertstr(editor, text.c_str());
  return CC_REFRESH;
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
