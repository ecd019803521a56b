// A compiled formula, and the stack machine that runs it on the host or in a kernel.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "config/portable.hpp"
#include "config/random.hpp"

namespace flumen::config {

// clang-format off
// Checkpoints hold hashes of these numbers: changing one changes the checkpoint format.
enum class Operation : std::uint8_t {
    number, variable,
    // of one value
    negate, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, log10, sqrt, abs, sign, floor, ceil, erf,
    interpolate,
    // of two
    add, subtract, multiply, divide, power, less, less_equal, greater, greater_equal, equal, unequal, both, either,
    min, max, atan2, mod,
    // of three
    select, noise
};
// clang-format on

struct Instruction {
    Operation operation;
    std::int32_t index;  // of a variable; for `interpolate`, the rows that follow as (abscissa, value) pairs
    double number;
};

inline constexpr int formula_stack_depth = 32;

/// Uniform in [-1, 1) and a function of its arguments alone, so that no rank count changes it.
FLUMEN_INLINE double position_noise(const double* position) {
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
        // Single precision, so that back ends that round a position differently still agree.
        const float rounded = static_cast<float>(position[axis]) + 0.0F;
        std::uint32_t bits = 0;
        memcpy(&bits, &rounded, sizeof bits);
        hash = mix_bits(hash ^ bits);
    }
    return uniform_of(hash);
}

/// Linear between rows, and constant beyond the first and the last.
FLUMEN_INLINE double interpolate_rows(const Instruction* rows, long count, double at) {
    long low = 0;
    for (long high = count - 1; high - low > 1;) {
        const long middle = (low + high) / 2;
        (rows[2 * middle].number <= at ? low : high) = middle;
    }
    const Instruction* row = rows + 2 * low;
    const double weight = (at - row[0].number) / (row[2].number - row[0].number);
    return row[1].number + smaller(1.0, larger(0.0, weight)) * (row[3].number - row[1].number);
}

FLUMEN_INLINE double apply(Operation operation, double a) {
    switch (operation) {
        case Operation::sin: return std::sin(a);
        case Operation::cos: return std::cos(a);
        case Operation::tan: return std::tan(a);
        case Operation::asin: return std::asin(a);
        case Operation::acos: return std::acos(a);
        case Operation::atan: return std::atan(a);
        case Operation::sinh: return std::sinh(a);
        case Operation::cosh: return std::cosh(a);
        case Operation::tanh: return std::tanh(a);
        case Operation::exp: return std::exp(a);
        case Operation::log: return std::log(a);
        case Operation::log10: return std::log10(a);
        case Operation::sqrt: return std::sqrt(a);
        case Operation::abs: return std::fabs(a);
        case Operation::sign: return a == 0 || a != a ? a : std::copysign(1.0, a);
        case Operation::floor: return std::floor(a);
        case Operation::ceil: return std::ceil(a);
        case Operation::erf: return std::erf(a);
        default: return -a;
    }
}

FLUMEN_INLINE double apply(Operation operation, double a, double b) {
    switch (operation) {
        case Operation::add: return a + b;
        case Operation::subtract: return a - b;
        case Operation::multiply: return a * b;
        case Operation::divide: return a / b;
        case Operation::power: return b == 2 ? a * a : std::pow(a, b);
        case Operation::less: return static_cast<double>(a < b);
        case Operation::less_equal: return static_cast<double>(a <= b);
        case Operation::greater: return static_cast<double>(a > b);
        case Operation::greater_equal: return static_cast<double>(a >= b);
        case Operation::equal: return static_cast<double>(a == b);
        case Operation::unequal: return static_cast<double>(a != b);
        case Operation::both: return static_cast<double>(a != 0 && b != 0);
        case Operation::either: return static_cast<double>(a != 0 || b != 0);
        case Operation::min: return a != a ? a : smaller(a, b);
        case Operation::max: return a != a ? a : larger(a, b);
        case Operation::atan2: return std::atan2(a, b);
        default: return a - b * std::floor(a / b);
    }
}

/// Refers to instructions that it does not own.
struct FormulaCode {
    const Instruction* instructions = nullptr;
    int length = 0;

    /// `variables` are in the order that the formula's key declares.
    FLUMEN_OUT_OF_LINE double operator()(const double* variables) const {
        double stack[formula_stack_depth];
        double* top = stack;  // one past the last value
        stack[0] = 0;
        for (const Instruction* step = instructions; step != instructions + length; ++step) {
            const Operation operation = step->operation;
            if (operation == Operation::number) {
                *top++ = step->number;
            } else if (operation == Operation::variable) {
                *top++ = variables[step->index];
            } else if (operation < Operation::interpolate) {
                top[-1] = apply(operation, top[-1]);
            } else if (operation == Operation::interpolate) {
                return interpolate_rows(step + 1, step->index, top[-1]);
            } else if (operation < Operation::select) {
                --top;
                top[-1] = apply(operation, top[-1], top[0]);
            } else {
                top -= 2;
                top[-1] = operation == Operation::noise ? position_noise(top - 1) : top[top[-1] != 0 ? 0 : 1];
            }
        }
        return stack[0];
    }
};

}  // namespace flumen::config
