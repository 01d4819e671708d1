// How each token is spelled.
#include "ch1/Token.h"

#include <array>

namespace toy {

ArrayRef<Spelling> getSpellings() {
  using enum TokenKind;
  static constexpr auto Spellings = std::to_array<Spelling>(
      {{"...", Ellipsis},  {"<=", LessEqual},     {">=", GreaterEqual}, {"==", EqualEqual},
       {"!=", NotEqual},   {"&&", AndAnd},        {"||", OrOr},         {"+=", PlusEqual},
       {"-=", MinusEqual}, {"*=", StarEqual},     {"/=", SlashEqual},   {",", Comma},
       {"(", LeftParen},   {")", RightParen},     {"[", LeftBracket},   {"]", RightBracket},
       {"{", LeftBrace},   {"}", RightBrace},     {";", Semicolon},     {":", Colon},
       {".", Dot},         {"~", Tilde},          {"+", Plus},          {"-", Minus},
       {"*", Star},        {"/", Slash},          {"%", Percent},       {"@", At},
       {"!", Not},         {"<", Less},           {">", Greater},       {"=", Equal},
       {"def", Def},       {"var", Var},          {"return", Return},   {"struct", Struct},
       {"if", If},         {"else", Else},        {"for", For},         {"while", While},
       {"break", Break},   {"continue", Continue}});
  return Spellings;
}

StringRef getSpelling(TokenKind kind) {
  for (const Spelling &spelling : getSpellings())
    if (spelling.kind == kind)
      return spelling.text;
  return "";
}

std::string describe(const Token &token) {
  if (token.kind == TokenKind::EndOfFile)
    return "the end of the input";
  if (token.kind == TokenKind::String)
    return "a string";
  return ((token.isReserved() ? "the reserved word '" : "'") + token.text + "'").str();
}

} // namespace toy
