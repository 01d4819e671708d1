// Each function moves its argument into a small range by some identity, sums a Taylor series there,
// and undoes the move. Every lane of a vector takes the same steps as a lone number would, so equal
// inputs give equal bits. Special values are picked with `where`, so they take no longer.
#include "ch6/math/Real.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace toy::formula {

//===--- All that is particular to an element type ---===//

namespace {
struct Format {
  /// From here up, all numbers are whole.
  double getUnit() const { return std::ldexp(1, fractionBits); }

  int fractionBits;
  uint64_t bias;
  // A constant is given in parts where one number has too few digits.
  double ln2[2];
  double halfPi[3];
  double expIsZeroBelow, expIsInfiniteAbove, tanhIsOneAbove;
  double largestReducedAngle; // halfPi has too few parts for more.
  // With this many terms, what a series leaves out is below the last place.
  size_t expTerms, sinTerms, logTerms;
};
} // namespace

constexpr Format F64 = {
    .fractionBits = 52,
    .bias = 1023,
    .ln2 = {std::numbers::ln2, 0x1.abc9e3b39803fp-56},
    .halfPi = {std::numbers::pi / 2, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
    .expIsZeroBelow = -746,
    .expIsInfiniteAbove = 710,
    .tanhIsOneAbove = 20,
    .largestReducedAngle = 0x1p45,
    .expTerms = 10,
    .sinTerms = 6,
    .logTerms = 7};

constexpr Format F32 = {.fractionBits = 23,
                        .bias = 127,
                        .ln2 = {std::numbers::ln2_v<float>, -0x1.05c61p-29},
                        .halfPi = {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50},
                        .expIsZeroBelow = -104,
                        .expIsInfiniteAbove = 89,
                        .tanhIsOneAbove = 10,
                        .largestReducedAngle = 0x1p17,
                        .expTerms = 5,
                        .sinTerms = 3,
                        .logTerms = 3};

static const Format &format() {
  return Formula::current->type->getScalarType()->isFloatTy() ? F32 : F64;
}

//===--- Shared steps ---===//

constexpr double Infinity = INFINITY;

static double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

using Series = std::vector<double>;

/// A Taylor series is most accurate at 0. This spreads its error from `low` to `high`, so that
/// fewer terms will do: it cancels each last term with a Chebyshev polynomial, which is tiny all
/// along.
static Series shorten(double (*coefficient)(int n), size_t count, double low, double high) {
  Series series(2 * count + 2);
  std::ranges::generate(series, [&, n = 0]() mutable { return coefficient(n++); });
  for (size_t degree = series.size() - 1; degree >= count; --degree) {
    Series chebyshev = {series[degree]};
    for (size_t i = 0; i < degree; ++i) {
      double root = std::lerp(
          low, high, (1 + std::cos(std::numbers::pi * (double(i) + 0.5) / double(degree))) / 2);
      chebyshev.insert(chebyshev.begin(), 0); // This and the loop multiply by (x - root).
      for (size_t n = 0; n <= i; ++n)
        chebyshev[n] -= root * chebyshev[n + 1];
    }
    std::ranges::transform(series, chebyshev, series.begin(), std::minus());
    series.pop_back();
  }
  return series;
}

/// The even and the odd terms do not wait for each other.
static Real sumSeries(const Series &series, Real x) {
  Real square = x * x;
  auto sumEveryOther = [&](int first) {
    int n = first + (int(series.size()) - 1 - first) / 2 * 2;
    Real sum = series[n];
    while ((n -= 2) >= first)
      sum = fma(sum, square, series[n]);
    return sum;
  };
  Real even = sumEveryOther(0);
  return fma(sumEveryOther(1), x, even);
}

namespace {
/// A whole number, and the same plus an offset as an integer in the low end of some bits.
struct Whole {
  Real number;
  Bits bits;
};

/// A number with twice the digits: a rounded one, and what the rounding left out.
struct Wide {
  Real high;
  Real low;
};
} // namespace

/// Adding a large constant rounds the fraction away.
static Whole roundProduct(Real a, Real b, uint64_t offset) {
  double large = 1.5 * format().getUnit() + double(offset);
  Real shifted = fma(a, b, large);
  return {shifted - large, toBits(shifted)};
}

/// `a` must be 0, or have no smaller an exponent than `b`.
static Wide addExactly(Real a, Real b) {
  Real sum = a + b;
  return {sum, (a - sum) + b};
}

static Wide operator+(Wide a, Wide b) {
  Wide sum = addExactly(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

static Wide operator*(Wide a, Wide b) {
  Real product = a.high * b.high;
  return {product, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -product)))};
}

//===--- exp(x) = 2^k * exp(r), where x = k * log(2) + r ---===//

/// (exp(r) - 1 - r) / r^2
static Series getExpSeries(size_t count) {
  return shorten([](int n) { return 1 / factorial(n + 2); }, count, -format().ln2[0] / 2,
                 format().ln2[0] / 2);
}

static Real getRest(Real x, Whole k) {
  return fma(k.number, -format().ln2[1], fma(k.number, -format().ln2[0], x));
}

/// A NaN passes through.
static Real clampExponent(Real x) {
  x = where(x < format().expIsZeroBelow, format().expIsZeroBelow, x);
  return where(x > format().expIsInfiniteAbove, format().expIsInfiniteAbove, x);
}

/// 2^k may be out of range though the result is not, so this multiplies by two halves of it. Some
/// processors are very slow to underflow, so a result that must be 0 is multiplied by 0.
static Real scale(Real value, Whole k, Real x) {
  Bits half = k.bits >> 1;
  Real first = value * fromBits(half << format().fractionBits);
  return first * where(x < format().expIsZeroBelow, 0.0,
                       fromBits((k.bits - half) << format().fractionBits));
}

Real exp(Real x) {
  Real clamped = clampExponent(x);
  Whole k = roundProduct(clamped, std::numbers::log2e, 2 * format().bias);
  Series series = getExpSeries(format().expTerms);
  series.insert(series.begin(), {1, 1});
  return scale(sumSeries(series, getRest(clamped, k)), k, x);
}

/// (e - 1) / (e + 1), where e = exp(2x). That cannot exceed 1.
Real tanh(Real x) {
  Real twice = 2 * where(abs(x) > format().tanhIsOneAbove, format().tanhIsOneAbove, abs(x));
  Whole k = roundProduct(twice, std::numbers::log2e, format().bias);
  Real power = fromBits(k.bits << format().fractionBits);
  Real r = getRest(twice, k);
  Real lessOne =
      fma(power, fma(r * r, sumSeries(getExpSeries(format().expTerms), r), r), power - 1);
  return copysign(lessOne / (lessOne + 2), x);
}

//===--- log(x) = k * log(2) + log(m), where x = 2^k * m and m is near 1 ---===//
//
// With s = (m - 1) / (m + 1), log(m) = 2 * (s + s^3 / 3 + s^5 / 5 + ...).

constexpr double LargestSquare = 0.0295; // Of s.

static std::pair<Real, Real> splitOffPowerOfTwo(Real x) {
  Truth isSubnormal = x < std::ldexp(1, 1 - int(format().bias));
  Bits bits = toBits(x * where(isSubnormal, format().getUnit(), 1));
  // This carries into the exponent from the square root of 2 up.
  Bits exponent = (bits + (toBits(1) - toBits(std::numbers::sqrt2 / 2))) >> format().fractionBits;
  Real k = fromBits(exponent + toBits(format().getUnit())) -
           where(isSubnormal, format().getUnit() + double(format().bias) + format().fractionBits,
                 format().getUnit() + double(format().bias));
  return {k, fromBits(bits - (exponent << format().fractionBits) + toBits(1))};
}

static Real withSpecialLogs(Real x, Real usual) {
  Real special = where(equal(x, 0.0), -Infinity, where(x < 0.0, NAN, x));
  return where(x > 0.0 && x < Infinity, usual, special);
}

Real log(Real x) {
  auto [k, m] = splitOffPowerOfTwo(x);
  Real f = m - 1;
  Real s = f / (m + 1);
  Real series = sumSeries(
      shorten([](int n) { return 2.0 / (2 * n + 3); }, format().logTerms, 0, LargestSquare), s * s);
  // 2s is f - s * f. Written so, the rounding of s touches only the smaller part.
  Real small = fma(s, fma(s * s, series, -f), k * format().ln2[1]);
  return withSpecialLogs(x, fma(k, format().ln2[0], f + small));
}

//===--- pow(x, y) = exp(y * log(x)) ---===//
//
// The product may be 700, and its error becomes the result's. So it needs ten more bits.

static Wide wideLog(Real x) {
  constexpr double TwoThirds[] = {0x1.5555555555555p-1, 0x1.5555555555555p-55};
  constexpr size_t WideLogTerms = 8;
  auto [k, m] = splitOffPowerOfTwo(x);
  Wide divisor = addExactly(1, m);
  Real inverse = 1 / divisor.high;
  Real quotient = (m - 1) * inverse;
  Wide s = {quotient, fma(-quotient, divisor.low, fma(-quotient, divisor.high, m - 1)) * inverse};
  Wide square = s * s;
  Real series =
      sumSeries(shorten([](int n) { return 2.0 / (2 * n + 5); }, WideLogTerms, 0, LargestSquare),
                square.high);
  Wide tail = Wide{TwoThirds[0], TwoThirds[1]} + Wide{square.high * series, square.low * series};
  Wide logOfM = Wide{2 * s.high, 2 * s.low} + square * s * tail;
  Real whole = k * format().ln2[0];
  return Wide{whole, fma(k, format().ln2[1], fma(k, format().ln2[0], -whole))} + logOfM;
}

/// Only its last addition rounds by much, so pow(10, 15) and its like are exact.
static Real wideExp(Wide x) {
  Real clamped = clampExponent(x.high);
  Whole k = roundProduct(clamped, std::numbers::log2e, 2 * format().bias);
  Wide r = {fma(k.number, -format().ln2[0], clamped),
            fma(k.number, -format().ln2[1], where(equal(clamped, x.high), x.low, 0.0))};
  Real rounded = r.high + r.low;
  Wide start = addExactly(1, r.high);
  Real rest = fma(rounded * rounded, sumSeries(getExpSeries(format().expTerms + 1), rounded),
                  start.low + r.low);
  return scale(start.high + rest, k, x.high);
}

/// For f32, plain f64 has those bits.
static Real powOfMagnitude(Real x, Real y) {
  if (llvm::Type *narrow = x.value->getType(); &format() == &F32) {
    llvm::Type *wide = narrow->getWithNewType(ir().getDoubleTy());
    Formula inF64(ir(), wide);
    Real power =
        exp(Real(ir().CreateFPExt(y.value, wide)) * log(Real(ir().CreateFPExt(x.value, wide))));
    return Real(ir().CreateFPTrunc(power.value, narrow));
  }
  Wide logarithm = wideLog(x);
  logarithm.high = withSpecialLogs(x, logarithm.high);
  Real high = y * logarithm.high;
  return wideExp({high, fma(y, logarithm.low, fma(y, logarithm.high, -high))});
}

Real pow(Real x, Real y) {
  Real result = powOfMagnitude(abs(x), y);

  Truth isWhole = equal(floor(y), y);
  result = where(equal(y, 0.0) || equal(abs(x), 1), 1, result);
  result = where(isWhole && floor(y * 0.5) < y * 0.5, copysign(result, x), result);
  result = where(x < 0.0 && x > -Infinity && !isWhole, NAN, result);
  // The optimiser multiplies these out where it knows them, and the bits have to agree.
  Real power = x;
  for (int exponent : {2, 3, 4}) {
    power = power * x;
    result = where(equal(y, exponent), power, result);
  }
  return result;
}

//===--- sin(x) is plus or minus sin(r) or cos(r), where x = k * pi / 2 + r ---===//

/// The sine of `angle`, which is not negative, plus so many quarters of a turn. Only the last
/// steps depend on those, so the sine and the cosine of one angle share the rest.
static Real sinOfTurned(Real angle, uint64_t quarters) {
  Whole k = roundProduct(angle, 1 / format().halfPi[0], 0);
  Real r = angle;
  for (double part : format().halfPi)
    r = fma(k.number, -part, r);
  Real z = -(r * r);
  constexpr double Reach = 0.63; // Of r^2: a little more than an eighth of a turn.
  Series sines =
      shorten([](int n) { return 1 / factorial(2 * n + 3); }, format().sinTerms, -Reach, 0);
  Series cosines =
      shorten([](int n) { return 1 / factorial(2 * n + 4); }, format().sinTerms, -Reach, 0);
  // Each is its first term less something, so neither can exceed 1.
  Real sine = fma(r * z, sumSeries(sines, z), r);
  Real cosine = fma(z, fma(z, sumSeries(cosines, z), 0.5), 1);
  Bits quadrant = k.bits + quarters;
  Real result = where(isBitSet(quadrant, 0), cosine, sine);
  return where(isBitSet(quadrant, 1), -result, result);
}

/// A huge angle needs a thousand bits of pi, which the C library has.
static Real leaveHugeAnglesTo(llvm::Intrinsic::ID library, Real x, Real usual) {
  Truth isHuge = abs(x) > format().largestReducedAngle;
  llvm::BasicBlock *otherwise = enterIfAny(isHuge);
  ir().CreateRet(where(isHuge, intrinsic(library, x), usual).value);
  ir().SetInsertPoint(otherwise);
  return usual;
}

Real sin(Real x) {
  return leaveHugeAnglesTo(llvm::Intrinsic::sin, x, sinOfTurned(abs(x), 0) * copysign(1, x));
}

Real cos(Real x) { return leaveHugeAnglesTo(llvm::Intrinsic::cos, x, sinOfTurned(abs(x), 1)); }

//===--- The remainder ---===//

/// Exact if x / y is at most the unit. The quotient may round up to one too many, but to no more.
static Real subtractMultiple(Real x, Real y) {
  Real rest = fma(-floor(x / y), where(equal(y, Infinity), 0.0, y), x);
  return where(rest < 0.0, rest + y, rest);
}

/// Long division: while the quotient is too large, it first takes out multiples of y * unit^n.
Real remainder(Real a, Real b) {
  Real start = abs(a);
  Real y = abs(b);
  llvm::BasicBlock *entry = ir().GetInsertBlock();
  auto *head = llvm::BasicBlock::Create(ir().getContext(), "divide", entry->getParent());
  ir().CreateBr(head);
  ir().SetInsertPoint(head);
  llvm::PHINode *rest = ir().CreatePHI(y.value->getType(), 2);
  llvm::PHINode *multiple = ir().CreatePHI(y.value->getType(), 2);
  rest->addIncoming(start.value, entry);
  multiple->addIncoming(y.value, entry);

  Real x(rest);
  Real divisor(multiple);
  llvm::BasicBlock *done = enterIfAny(x > y * format().getUnit() && y > 0.0);
  Truth isTooSmall = x > divisor * format().getUnit();
  rest->addIncoming(where(isTooSmall, x, subtractMultiple(x, divisor)).value,
                    ir().GetInsertBlock());
  multiple->addIncoming(where(isTooSmall, divisor * format().getUnit(), y).value,
                        ir().GetInsertBlock());
  ir().CreateBr(head);

  ir().SetInsertPoint(done);
  return copysign(subtractMultiple(x, y), a);
}

} // namespace toy::formula
