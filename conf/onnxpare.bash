# Bash completion for onnxpare. Flags and passes come from the command itself.

# Prints the passes, with those of the --plugin-dir and --pipeline flags typed so far.
_onnxpare_passes() {
    local index flags=()
    for ((index = 1; index + 1 < COMP_CWORD; index++)); do
        case ${COMP_WORDS[index]} in
        --plugin-dir | --pipeline) flags+=("${COMP_WORDS[@]:index:2}") ;;
        esac
    done
    "$1" --list-passes --quiet "${flags[@]}" 2>/dev/null
}

_onnxpare_flags() {
    "$1" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p'
}

_onnxpare() {
    local command=$1 current=$2 previous=$3 word words
    case $previous in
    --enable | --disable | --explain) words=$(_onnxpare_passes "$command") ;;
    --set)
        words=$(_onnxpare_passes "$command" | sed 's/$/./')
        compopt -o nospace 2>/dev/null
        ;;
    --pipeline)
        words=$(printf '%s\n' default minimal mnn ncnn none onnxruntime opencv openvino \
            pre-quantize tract)
        ;;
    --dtype) words=$(printf '%s\n' fp16 fp32) ;;
    *) [[ $current != -* ]] || words=$(_onnxpare_flags "$command") ;;
    esac

    # Not compgen -W, which would expand the names of files in a plugin folder.
    COMPREPLY=()
    while IFS= read -r word; do
        [[ -z $word || $word != "$current"* ]] || COMPREPLY+=("$word")
    done <<<"$words"
}

complete -o default -F _onnxpare onnxpare
