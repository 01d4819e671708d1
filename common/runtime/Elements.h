// What the compiler and the run-time library both know of a tensor: its element types, and sizes.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace toy {

enum class ElementType : uint8_t { F64, F32 };

/// Outside compiled code, an element of any type is handled as the double that equals it.
struct ElementInfo {
  const char *name;
  int64_t bytes;
  double (*round)(double);
  double (*load)(const void *elements, int64_t i);
  void (*store)(double number, void *elements, int64_t i);
};

template <typename Number> constexpr ElementInfo describeElement(const char *name) {
  return {name, sizeof(Number), [](double number) { return double(Number(number)); },
          [](const void *elements, int64_t i) {
            return double(static_cast<const Number *>(elements)[i]);
          },
          [](double number, void *elements, int64_t i) {
            static_cast<Number *>(elements)[i] = Number(number);
          }};
}

/// The widest comes first.
inline constexpr std::array ElementTypes = {describeElement<double>("f64"),
                                            describeElement<float>("f32")};

constexpr const ElementInfo &getInfo(ElementType type) { return ElementTypes[size_t(type)]; }

/// An f64 can count this far.
constexpr int64_t MaxElements = int64_t(1) << 53;

/// The size `?`, which is known only at run time. It is larger than any other, so whatever asks
/// whether a tensor is small gets the cautious answer.
constexpr int64_t Dynamic = MaxElements + 1;

/// Whether a size that is found can be one that is wanted.
constexpr bool fitsSize(int64_t found, int64_t wanted) {
  return found == wanted || wanted == Dynamic;
}

/// Gives `Dynamic` for a count that is not known, or is past the limit.
constexpr int64_t multiplySizes(int64_t a, int64_t b) {
  return b > 0 && a > MaxElements / b ? Dynamic : a * b;
}

namespace runtime {
/// A tensor in memory, in row-major order.
struct Buffer {
  int64_t count() const {
    int64_t product = 1;
    for (int64_t size : shape)
      product = multiplySizes(product, size);
    return product;
  }
  size_t countBytes() const { return count() * getInfo(type).bytes; }

  void *elements;
  std::span<const int64_t> shape;
  ElementType type = ElementType::F64;
};
} // namespace runtime

} // namespace toy
