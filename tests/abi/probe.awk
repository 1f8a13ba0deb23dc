# Reads frozen headers after the preprocessor, and writes a program that states what they promise.
# It declares each function and callback type again, so it compiles only where their types are
# the same. It uses each function, so it links only where all are exported. And it prints each
# constant and the layout of each struct.

function show(expression)
{
    body = body "printf(\"" expression " = %lld\\n\", (long long)" expression ");\n"
}

function finish(statement, name)
{
    if (statement ~ /visibility/ && match(statement, /pare_[a-z0-9_]+\(/)) {
        name = substr(statement, RSTART, RLENGTH - 1)
        body = body "used = (void (*)(void))" name ";\n"
        print statement
    } else if (statement ~ /typedef .*pare_[a-z_]+_fn\(/) {
        print statement
    }
}

/^typedef struct pare_[a-z_]+ \{/ { struct = $3; next }

struct && /^\}/ {
    # A descriptor carries its size, so that it can grow.
    if (struct != "pare_descriptor")
        show("sizeof(" struct ")")
    struct = ""
    next
}

struct && match($0, /[a-z_0-9]+(;|\)\(|\[)/) {
    field = substr($0, RSTART, RLENGTH)
    sub(/[^a-z_0-9]+$/, "", field)
    show("offsetof(" struct ", " field ")")
    show("sizeof(((" struct " *)0)->" field ")")
    next
}

{
    for (rest = $0; match(rest, /PARE_[A-Z0-9_]+/); rest = substr(rest, RSTART + RLENGTH))
        show(substr(rest, RSTART, RLENGTH))
    pending = pending " " $0
    if (/;$/) {
        finish(pending)
        pending = ""
    }
}

END {
    # Limits that a plugin has compiled in.
    show("PARE_MAX_RANK")
    show("PARE_MAX_CONTENTS")
    show("PARE_MAX_SIZE")
    print "#include <stdio.h>\nvoid (*volatile used)(void);\nint main(void) {\n" body "}"
}
