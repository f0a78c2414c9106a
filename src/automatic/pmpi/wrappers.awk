# Makes the wrappers of calls.table, as C.

function extend(list, item) {
    return list == "" ? item : list ", " item
}

function keep_in_fortran(name, how) {
    if (how == "value")
        return "*" name
    return how ~ /^[A-Z]/ ? "PMPI_" how "_f2c(*" name ")" : "(void *)" name
}

# Sets the lists for the call on this line.
function read_parameters(    i, kind, name, typed, is_kept) {
    c_declared = c_passed = c_replaced = c_kept = ""
    f_declared = f_passed = f_replaced = f_kept = ""
    for (i = 5; i <= NF; i++) {
        kind = $i
        if (!(kind in how)) {
            print FILENAME ": there is no parameter " kind | "cat >&2"
            exit 1
        }
        is_kept = how[kind] != "-" && how[kind] != "c-only"
        name = kind "_" i
        typed = "(" type[kind] ")" name
        c_declared = extend(c_declared, "uintptr_t " name)
        c_passed = extend(c_passed, name)
        c_replaced = extend(c_replaced, how[kind] == "status" ? "call." kind : typed)
        c_kept = c_kept (is_kept ? ", ." kind " = " typed : "")
        if (how[kind] == "c-only")
            continue
        f_declared = f_declared "MPI_Fint *" name ", "
        f_passed = f_passed name ", "
        f_replaced = f_replaced (how[kind] == "status" ? "call." kind : name) ", "
        f_kept = f_kept (is_kept ? ", ." kind " = " keep_in_fortran(name, how[kind]) : "")
    }
}

BEGIN {
    print "#include \"automatic/pmpi/shapes.h\""
}

/^#/ || NF == 0 {
    next
}

$1 == "=" {
    how[$2] = $3
    type[$2] = $4
    for (word = 5; word <= NF; word++)
        type[$2] = type[$2] " " $word
    next
}

{
    read_parameters()
    printf "\nPPAML_MPI_KIND(%s, %s, %s, %s)\n", $1, $2, $3, $4 == "-" ? "PPAML_NO_OPERATION" : "OTF2_COLLECTIVE_OP_" $4
    printf "PPAML_MPI_IN_C(%s, (%s), (%s), (%s)%s)\n", $1, NF == 4 ? "void" : c_declared, c_passed, c_replaced, c_kept
    printf "PPAML_MPI_IN_FORTRAN(%s, mpi_%s_, (%sMPI_Fint *result), (%sresult), (%sresult)%s)\n", \
        $1, tolower($1), f_declared, f_passed, f_replaced, f_kept
}
