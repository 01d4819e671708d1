// A signal may reach any thread, so its handler tells the one that waits for keys through a pipe.
#include "ch6/repl/TerminalModes.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <poll.h>
#include <string_view>
#include <tuple>
#include <unistd.h>

namespace toy {

static termios modesOfShell, modesOfEditor;
static bool marksPastes = false;
static std::array<int, 2> events = {-1, -1}; // The two ends of the pipe.

static void setPasteMarks(bool isOn) {
  std::string_view request = isOn ? "\033[?2004h" : "\033[?2004l";
  if (marksPastes)
    std::ignore = write(STDOUT_FILENO, request.data(), request.size());
}

static void handBack() {
  // A job in the background has handed the terminal back already.
  if (pid_t owner = tcgetpgrp(STDIN_FILENO); owner > 0 && owner != getpgrp())
    return;
  tcsetattr(STDIN_FILENO, TCSANOW, &modesOfShell);
  setPasteMarks(false);
}

static void post(TerminalModes::Event event) { std::ignore = write(events[1], &event, 1); }

static void suspend(int) {
  handBack();
  std::signal(SIGTSTP, SIG_DFL);
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
  std::raise(SIGTSTP);
  std::signal(SIGTSTP, suspend);
  setPasteMarks(true);
  post(TerminalModes::Event::Resumed);
}

TerminalModes::TerminalModes() : restoration(handBack) {
  const char *kind = std::getenv("TERM");
  marksPastes = isatty(STDOUT_FILENO) && kind && std::string_view(kind) != "dumb";
  tcgetattr(STDIN_FILENO, &modesOfShell);
  std::ignore = pipe2(events.data(), O_CLOEXEC | O_NONBLOCK);
  std::signal(SIGTSTP, suspend);
  std::signal(SIGWINCH, [](int) { post(Event::Resized); });
  setPasteMarks(true);
}

TerminalModes::~TerminalModes() {
  std::signal(SIGTSTP, SIG_DFL);
  std::signal(SIGWINCH, SIG_DFL);
  handBack();
  for (int end : events)
    close(end);
}

TerminalModes::Event TerminalModes::waitForKey() {
  if (termios now{}; tcgetattr(STDIN_FILENO, &now) == 0 && !(now.c_lflag & ICANON))
    modesOfEditor = now;
  std::array<pollfd, 2> sources = {{{STDIN_FILENO, POLLIN}, {events[0], POLLIN}}};
  Event event = poll(sources.data(), sources.size(), -1) < 0 ? Event::OtherSignal : Event::Key;
  if (read(events[0], &event, 1) == 1 && event == Event::Resumed)
    tcsetattr(STDIN_FILENO, TCSANOW, &modesOfEditor);
  return event;
}

void TerminalModes::forgetEvents() {
  for (Event event{}; read(events[0], &event, 1) == 1;)
    continue;
}

} // namespace toy
