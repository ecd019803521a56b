"""translate.py FOLDER FORM...: writes the point functions, their tables and the listing of terms into FOLDER."""

import sys
from pathlib import Path

from emit import Translation
from linearise import routines
from reader import Form
from scalars import FormError

NOTICE = "// Written by the translator from the form files. Edit those.\n"


def in_namespace(includes: str, text: str) -> str:
    return f"{NOTICE}{includes}\nnamespace flumen::xmhd {{\n\n{text}}}  // namespace flumen::xmhd\n"


def translate(paths: list[Path]) -> dict[str, str]:
    translations: list[Translation] = []
    count = 0
    for path in paths:
        form = Form(path)
        translations.append(Translation(form, routines(form), count))
        count += len(translations[-1].routines)
    cases = "".join(f"        case {n}: return routine_{n}(at);\n" for n in range(count))
    dispatch = f"FLUMEN_KERNEL void run_routine(int id, const Point& at) {{\n    switch (id) {{\n{cases}    }}\n}}\n\n"
    return {
        "routines.hpp": in_namespace(
            '#include "solvers/xmhd/forms/point.hpp"\n', "".join(item.code() for item in translations) + dispatch
        ),
        "tables.cpp": in_namespace(
            '#include "solvers/xmhd/forms/form.hpp"\n', "".join(item.tables() for item in translations)
        ),
        "terms.txt": "".join(item.listing() for item in translations),
    }


def main() -> int:
    folder, *forms = map(Path, sys.argv[1:])
    try:
        files = translate(forms)
    except FormError as error:
        print(error, file=sys.stderr)
        return 1
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        if not (folder / name).exists() or (folder / name).read_text(encoding="utf-8") != text:
            (folder / name).write_text(text, encoding="utf-8")  # else nothing need be compiled again
    return 0


if __name__ == "__main__":
    sys.exit(main())
