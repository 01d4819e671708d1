add_chapter(ch1 common
  AST.cpp
  Chapter1.cpp
  DumpAST.cpp
  DumpTokens.cpp
  Explore.cpp
  Habits.cpp
  Lexer.cpp
  ParseDeclarations.cpp
  ParseExpressions.cpp
  ParseStatements.cpp
  Parser.cpp
  Recovery.cpp
  Token.cpp
)
