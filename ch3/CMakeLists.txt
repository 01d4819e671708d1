add_chapter(ch3 ch2
  Chapter3.cpp
  DeclareStructs.cpp
  Ownership.cpp
  StructHandlers.cpp
  StructIRGen.cpp
  StructKinds.cpp
  StructOps.cpp
  StructTypes.cpp
)
