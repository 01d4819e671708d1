// `exp` and its kin, as plain arithmetic. Each builds the body of a function, and gives its result.
#pragma once

#include "ch6/math/Real.h"

namespace toy::formula {

Real exp(Real x);
Real log(Real x);
Real sin(Real x);
Real cos(Real x);
Real tanh(Real x);
Real pow(Real x, Real y);
/// As C's `fmod`: exact, and with the sign of `a`.
Real remainder(Real a, Real b);

} // namespace toy::formula
