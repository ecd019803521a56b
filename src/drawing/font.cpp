#include "drawing/font.hpp"

#include <algorithm>

namespace flumen::drawing {
namespace {

// Blanks part a letter's strokes. A point is two hexadecimal digits, x and y; the baseline is at 3, and the top at d.
// clang-format off
constexpr std::array<std::string_view, 95> letters{
    "", "0d06 0303", "0d0a 2d2a", "2c14 5c44 0a6a 0666",  // ' !"#'
    "5b4c1c0b0918485755441405 3e32", "035d 0d1d1b0b0d 4555534345", "632a2c3d4c4a0604133366", "0d0a",  // '$%&''
    "2e1c09061321", "0e1c29261301", "2d28 0c49 094c", "0868 3b35",  // '()*+'
    "141301", "0737", "0303", "024e",  // ',-./'
    "1d4d5b554313050b1d", "1b3d33 1353", "0c1d4d5c59040353", "0c1d4d5c5a4828 485754431304",  // '0123'
    "434d0656", "5d0d0819495854431304", "4d2d0a0413435457481807", "0d5d23",  // '4567'
    "180a0c1d4d5c5a481807041343545748", "1333565c4d1d0c09184859", "0909 0404", "1919 141301",  // '89:;'
    "5b0855", "0969 0666", "0b5805", "0c1d4d5c5a2826 2323",  // '<=>?'
    "493928263555 4945 55676b4d2d0b052353", "033d63 1656", "030d4d5c5a4808 4857544303", "6c5d2d0b05235364",  // '@ABC'
    "030d4d6b654303", "5d0d0353 0848", "5d0d03 0848", "6c5d2d0b052353646747",  // 'DEFG'
    "0d03 6d63 0868", "1d13 0d2d 0323", "4d44331304", "0d03 5d07 2853",  // 'HIJK'
    "0d0353", "030d478d83", "030d636d", "2d4d6b654323050b2d",  // 'LMNO'
    "030d4d5c594808", "2d4d6b654323050b2d 4562", "030d4d5c594808 3853", "5c4d1d0c0a18485754431304",  // 'PQRS'
    "0d6d 3d33", "0d052343656d", "0d336d", "0d234a638d",  // 'TUVW'
    "0d63 6d03", "0d386d 3833", "0d6d0363", "2e0e0121",  // 'XYZ['
    "0e42", "0e2e2101", "0a2d4a", "0151",  // '\]^_'
    "0d1b", "091a4a5953 57170604133355", "0d03 082a4a5855432305", "594a1a0805134354",  // '`abc'
    "5d53 583a1a0805133355", "0757584a1a0805134354", "3d2d1c13 0a3a", "5a51401001 583a1a0805133355",  // 'defg'
    "0d03 082a4a5953", "0a03 0d0d", "2a211000 2d2d", "0d03 4a06 2743",  // 'hijk'
    "0d03", "0a03 082a3a4943 486a7a8983", "0a03 082a4a5953", "1a4a5855431305081a",  // 'lmno'
    "0a00 082a4a5855432305", "5a50 583a1a0805133355", "0a03 082a3a", "594a1a090817465554431304",  // 'pqrs'
    "1c142333 0a3a", "0a04133355 5a53", "0a336a", "0a2349638a",  // 'tuvw'
    "0a53 5a03", "0a33 6a211000", "0a5a0353", "2e1d1908171221",  // 'xyz{'
    "0e01", "0e1d1928171201", "071828364657",  // '|}~'
};
// clang-format on

constexpr double unit = font_size * 0.07;

int digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }

}  // namespace

Lettering lettering_of(std::string_view text) {
    Lettering lettering;
    for (const char letter : text) {
        int width = letter == ' ' ? 2 : 0;
        std::string_view code = letters[(letter >= ' ' && letter <= '~' ? letter : '?') - ' '];
        while (!code.empty()) {
            Polyline& stroke = lettering.strokes.emplace_back();
            for (; !code.empty() && code[0] != ' '; code.remove_prefix(2)) {
                stroke.push_back({lettering.width + unit * digit(code[0]), unit * (digit(code[1]) - 3)});
                width = std::max(width, digit(code[0]));
            }
            code.remove_prefix(code.empty() ? 0 : 1);
        }
        lettering.width += unit * (width + 2.6);
    }
    return lettering;
}

}  // namespace flumen::drawing
