// Chapter 3: structs, and their destructors.
#pragma once

#include "ch2/Chapter2.h"
#include "ch3/Structs.h"

namespace toy {

class Chapter3 : public Chapter2 {
public:
  Chapter3();

private:
  Structs structs;
};

} // namespace toy
