add_chapter(ch4 ch3
  Chapter4.cpp
  Explore.cpp
  cloning/Cloning.cpp
  explore/IncrementalPrinter.cpp
  explore/Recorder.cpp
  passes/CSE.cpp
  passes/Canonicalize.cpp
  passes/Inline.cpp
  passes/PassManager.cpp
  passes/RemoveEarlyReturns.cpp
  rewrite/RewritePattern.cpp
  rewrite/Rewriter.cpp
  specialize/InferShapes.cpp
  specialize/Specializer.cpp
  specialize/StaticParameters.cpp
)
