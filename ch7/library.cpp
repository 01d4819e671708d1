// libtoyc.so: the compiler with its tools, behind the C interface of ch6/python/.
#include "ch6/python/Program.h"
#include "ch7/Chapter7.h"
#include "ch7/tools/Tools7.h"

std::shared_ptr<toy::Chapter6> toy::createCompiler() {
  struct WithTools {
    Chapter7 compiler;
    Tools7 tools{compiler};
  };
  auto both = std::make_shared<WithTools>();
  return {both, &both->compiler};
}
