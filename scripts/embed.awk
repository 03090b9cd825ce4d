# Turns a file into a C header. The lines after `-- name: x` become the string `sql_x`; with
# `-v name=y`, the whole file becomes the string `y`.
function begin(new_name) {
    if (open)
        print "    ;"
    print "static const char " new_name "[] ="
    open = 1
}

BEGIN { if (name) begin(name) }
!name && /^-- name: / { begin("sql_" $3); next }
(!name && /^--/) || !open { next }
{
    line = ""
    for (i = 1; i <= length($0); i++) {
        c = substr($0, i, 1)
        line = line (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
    }
    print "    \"" line "\\n\""
}
END { if (open) print "    ;" }
