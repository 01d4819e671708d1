// Takes a format apart, and writes one number as one of its conversions says.
#include "common/runtime/Checks.h"
#include "common/runtime/Error.h"
#include "common/runtime/Print.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace toy::runtime {

/// The length of the conversion that `rest` starts with.
static size_t measureConversion(std::string_view rest) {
  constexpr size_t MaxDigits = 3;
  auto skip = [&](size_t from, const char *characters) {
    return std::min(rest.find_first_not_of(characters, from), rest.size());
  };
  size_t width = skip(1, "-+ #0");
  size_t point = skip(width, "0123456789");
  size_t letter = rest.substr(point).starts_with('.') ? skip(point + 1, "0123456789") : point;
  if (letter == rest.size() ||
      std::string_view("dfegc").find(rest[letter]) == std::string_view::npos)
    fail("a '%' in a format must start %d, %f, %e, %g, %c or %%");
  if (point - width > MaxDigits || letter - point > MaxDigits + 1)
    fail("a width or a precision in a format can be at most 999");
  if (rest[letter] == 'c' && letter > 1)
    fail("%c takes no flags, width or precision");
  return letter + 1;
}

std::vector<std::string> splitFormat(std::string_view format) {
  std::vector<std::string> pieces(1);
  for (size_t length = 0; !format.empty(); format.remove_prefix(length)) {
    if (format.starts_with('%') && !format.starts_with("%%")) {
      length = measureConversion(format);
      pieces.emplace_back(format.substr(0, length));
      pieces.emplace_back();
    } else {
      length = format.starts_with('%') ? 2 : 1;
      pieces.back() += format.front();
    }
  }
  return pieces;
}

void checkConvertible(std::string_view conversion, std::span<const double> elements) {
  for (double element : elements) {
    if (conversion.ends_with('d') && !isWhole(element))
      fail("%d needs a whole number, not " + formatNumber(element));
    if (conversion.ends_with('c') && (!isWhole(element) || element < 0 || element > 255))
      fail("%c needs a byte, from 0 to 255, not " + formatNumber(element));
  }
}

template <typename Number>
static void appendAsC(std::string &text, const std::string &format, Number number) {
  size_t start = text.size();
  text.resize(start + std::snprintf(nullptr, 0, format.c_str(), number));
  std::snprintf(&text[start], text.size() - start + 1, format.c_str(), number);
}

void appendConverted(std::string &text, std::string_view conversion, double element) {
  if (conversion.ends_with('c'))
    return text.push_back(char(int(element)));
  // The sign of a NaN differs between engines.
  if (!conversion.ends_with('d'))
    return appendAsC(text, std::string(conversion), std::isnan(element) ? NAN : element);
  std::string head(conversion.substr(0, conversion.size() - 1));
  std::erase(head, '#'); // It means nothing to an integer.
  if (std::abs(element) < 0x1p63)
    return appendAsC(text, head + "lld", static_cast<long long>(element));
  appendAsC(text, head.substr(0, head.find('.')) + ".0f", element);
}

} // namespace toy::runtime
