#!/bin/sh
# embed.sh FOLDER MODULE...: writes the page in FOLDER as the C arrays of template.h.
# The modules become one script, in the order given. So each import is one line with no `as`, and
# no two modules use the same top-level name.
set -eu
page=$1
shift

# Reads bytes. An array, because compilers may limit the length of a string.
c_array() {
    echo "const unsigned char $1[] = {"
    od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
}

before=$(cd "$page" && cat head.html && echo '<style>' && cat style.css && echo '</style>' &&
    cat body.html)
script=$(LC_ALL=C sed -e '/^import /d' -e 's/^export //' "$@")

echo '#include "output/html/template.h"'
printf '%s\n<script id="trace" type="application/json">' "$before" | c_array ppaml_page_before_data
printf '</script>\n<script type="module">\n%s\n</script>\n</body>\n</html>\n' "$script" |
    c_array ppaml_page_after_data
