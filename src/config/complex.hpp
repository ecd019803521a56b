// Complex numbers that kernels can use. std::complex checks each product for NaN, which keeps loops scalar.
#pragma once

#include "config/portable.hpp"

namespace flumen {

/// `T` is a double, or a vector of them.
template <class T>
struct alignas(sizeof(T) < 16 ? 16 : sizeof(T)) ComplexOf {
    T re;
    T im;
};

using Complex = ComplexOf<double>;

template <class T>
FLUMEN_INLINE constexpr ComplexOf<T> operator+(const ComplexOf<T>& a, const ComplexOf<T>& b) {
    return {a.re + b.re, a.im + b.im};
}
template <class T>
FLUMEN_INLINE constexpr ComplexOf<T> operator-(const ComplexOf<T>& a, const ComplexOf<T>& b) {
    return {a.re - b.re, a.im - b.im};
}
template <class T>
FLUMEN_INLINE constexpr ComplexOf<T> operator*(double a, const ComplexOf<T>& b) {
    return {a * b.re, a * b.im};
}
template <class A, class T>
FLUMEN_INLINE constexpr ComplexOf<T> operator*(const ComplexOf<A>& a, const ComplexOf<T>& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class T>
FLUMEN_INLINE constexpr ComplexOf<T> times_i(const ComplexOf<T>& a) {
    return {-a.im, a.re};
}
template <class T>
FLUMEN_INLINE constexpr ComplexOf<T> conjugate(const ComplexOf<T>& a) {
    return {a.re, -a.im};
}
/// The real part of a times the conjugate of b.
FLUMEN_INLINE constexpr double dot(const Complex& a, const Complex& b) { return a.re * b.re + a.im * b.im; }

}  // namespace flumen
