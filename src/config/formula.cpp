#include "config/formula.hpp"

#include <muParser.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

struct Function {
    const char* name;
    Operation operation;
};

constexpr auto functions = std::to_array<Function>({
    {"sin", Operation::sin},     {"cos", Operation::cos},     {"tan", Operation::tan},   {"asin", Operation::asin},
    {"acos", Operation::acos},   {"atan", Operation::atan},   {"sinh", Operation::sinh}, {"cosh", Operation::cosh},
    {"tanh", Operation::tanh},   {"exp", Operation::exp},     {"log", Operation::log},   {"ln", Operation::log},
    {"log10", Operation::log10}, {"sqrt", Operation::sqrt},   {"abs", Operation::abs},   {"sign", Operation::sign},
    {"floor", Operation::floor}, {"ceil", Operation::ceil},   {"erf", Operation::erf},   {"min", Operation::min},
    {"max", Operation::max},     {"atan2", Operation::atan2}, {"mod", Operation::mod},   {"pow", Operation::power},
    {"noise", Operation::noise},
});

/// In the order of muparser's codes cmLE to cmLOR.
constexpr std::array operators{Operation::less_equal, Operation::greater_equal, Operation::unequal, Operation::equal,
                               Operation::less,       Operation::greater,       Operation::add,     Operation::subtract,
                               Operation::multiply,   Operation::divide,        Operation::power,   Operation::both,
                               Operation::either};

int operand_count(Operation operation) {
    if (operation <= Operation::variable) return 0;
    if (operation <= Operation::interpolate) return 1;
    return operation < Operation::select ? 2 : 3;
}

// muparser only parses: the user data of these placeholders tells the functions apart.
template <class... Args>
double placeholder(void* /*function*/, Args... /*arguments*/) {
    return 0;
}

double negate(double value) { return -value; }

void define_language(mu::Parser& parser) {
    parser.EnableOptimizer(false);
    parser.ClearFun();
    parser.ClearConst();
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineInfixOprt("-", negate);
    for (const auto& function : functions) {
        auto* tag = const_cast<Function*>(&function);
        const int operands = operand_count(function.operation);
        if (function.operation == Operation::min || function.operation == Operation::max)
            parser.DefineFunUserData(function.name, placeholder<const double*, int>, tag);
        else if (operands == 1)
            parser.DefineFunUserData(function.name, placeholder<double>, tag);
        else if (operands == 2)
            parser.DefineFunUserData(function.name, placeholder<double, double>, tag);
        else
            parser.DefineFunUserData(function.name, placeholder<double, double, double>, tag);
    }
}

/// Appends an operation, or its result if all of its operands are numbers.
void append(std::vector<Instruction>& code, Operation operation) {
    const int operands = operand_count(operation);
    code.push_back({operation, 0, 0});
    const auto first = code.end() - 1 - operands;
    if (!std::all_of(first, code.end() - 1, [](const auto& step) { return step.operation == Operation::number; }))
        return;
    const double result = FormulaCode{&*first, operands + 1}(nullptr);
    code.erase(first, code.end());
    code.push_back({Operation::number, 0, result});
}

void append_call(std::vector<Instruction>& code, const mu::SToken& token) {
    if (const auto* function = static_cast<const Function*>(token.Fun.cb._pUserData)) {
        const int calls = token.Fun.argc < 0 ? -token.Fun.argc - 1 : 1;  // a negative count: min or max of many
        for (int call = 0; call < calls; ++call) append(code, function->operation);
    } else if (token.Fun.cb._pRawFun == reinterpret_cast<mu::erased_fun_type>(negate)) {
        append(code, Operation::negate);
    }
}

std::vector<Instruction> translate(const mu::ParserByteCode& bytecode, const double* first_variable) {
    std::vector<Instruction> code;
    for (const mu::SToken* token = bytecode.GetBase(); token->Cmd != mu::cmEND; ++token) {
        if (token->Cmd <= mu::cmLOR)
            append(code, operators.at(token->Cmd));
        else if (token->Cmd == mu::cmVAL)
            code.push_back({Operation::number, 0, token->Val.data2});
        else if (token->Cmd == mu::cmVAR)
            code.push_back({Operation::variable, static_cast<int>(token->Val.ptr - first_variable), 0});
        else if (token->Cmd == mu::cmENDIF)
            append(code, Operation::select);
        else if (token->Cmd == mu::cmFUNC)
            append_call(code, *token);
        else if (token->Cmd == mu::cmASSIGN)
            throw InputError(R"("=" assigns; to compare, write "==")");
    }
    int depth = 0;
    for (const auto& step : code) {
        depth += 1 - operand_count(step.operation);
        if (depth > formula_stack_depth) throw InputError("it nests more than {} deep", formula_stack_depth);
    }
    return code;
}

[[noreturn]] void explain(const mu::ParserError& error, const std::string& text, std::vector<std::string> known) {
    if (text.find("**") != std::string::npos) throw InputError("write a power as a^b");
    const std::string word = trimmed(error.GetToken());
    if (error.GetCode() != mu::ecUNASSIGNABLE_TOKEN || !is_identifier(word)) throw InputError("{}", error.GetMsg());
    known.emplace_back("pi");
    for (const auto& function : functions) known.emplace_back(function.name);
    throw InputError("unknown name \"{}\"{}", word, suggestion_or_list(word, known));
}

}  // namespace

Formula::Formula(double number) : instructions_{{Operation::number, 0, number}} {}

Formula::Formula(const std::string& text, const std::vector<std::string>& variables, const Constants& constants) {
    mu::Parser parser;
    define_language(parser);
    std::vector<double> storage(variables.size());
    std::vector<std::string> known = variables;
    const auto names = names_in(text);
    try {
        for (std::size_t i = 0; i < variables.size(); ++i) parser.DefineVar(variables[i], &storage[i]);
        for (const auto& [name, value] : constants) {
            const bool is_variable = std::ranges::count(variables, name) != 0;
            if (is_variable && std::ranges::count(names, name) != 0)
                throw InputError("\"{}\" is both a variable here and a constant; rename the constant", name);
            if (!is_variable) parser.DefineConst(name, value);
            known.push_back(name);
        }
        parser.SetExpr(text);
        parser.Eval();
    } catch (const mu::ParserError& error) {
        explain(error, text, known);
    }
    if (parser.GetNumResults() != 1) throw InputError("a comma parts it in two; the decimal mark is a point");
    instructions_ = translate(parser.GetByteCode(), storage.data());
}

void Formula::look_up_in(const std::vector<double>& abscissae, const std::vector<double>& values) {
    instructions_.push_back({Operation::interpolate, static_cast<int>(values.size()), 0});
    for (std::size_t row = 0; row < values.size(); ++row) {
        instructions_.push_back({Operation::number, 0, abscissae[row]});
        instructions_.push_back({Operation::number, 0, values[row]});
    }
}

int Formula::variables_used() const {
    int count = 0;
    for (const auto& step : instructions_)
        if (step.operation == Operation::variable) count = std::max(count, step.index + 1);
    return count;
}

std::string Formula::fingerprint() const {
    // Twelve digits, because another machine's library may round a constant part differently.
    if (instructions_.size() == 1 && instructions_[0].operation == Operation::number)
        return fmt::format("{:.12g}", instructions_[0].number);
    std::string text;
    for (const auto& step : instructions_)
        text += fmt::format("{} {} {:.12g};", static_cast<int>(step.operation), step.index, step.number);
    return fmt::format("formula {:016x}", XXH3_64bits(text.data(), text.size()));
}

std::vector<std::string> Formula::names_in(const std::string& text) {
    mu::Parser parser;
    define_language(parser);
    std::vector<std::string> names;
    try {
        parser.SetExpr(text);
        for (const auto& [name, address] : parser.GetUsedVar()) names.push_back(name);
    } catch (const mu::ParserError&) {
        return {};  // compiling it reports the error
    }
    return names;
}

}  // namespace flumen::config
