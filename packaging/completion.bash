# Bash completion for fovea. Flags, back ends, models and metrics come from the program itself.

_fovea_listed() {
    "$1" --list "$2" 2>/dev/null | sed -n 's/^  \([a-z][^ ,]*\).*/\1/p'
}

_fovea() {
    local program=$1 word=$2 previous=$3 choices
    # Bash cuts words at "=".
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    case $previous in
    -m | --model)
        choices="version= path="
        compopt -o nospace 2>/dev/null
        ;;
    version) choices=$(_fovea_listed "$program" models) ;;
    --feature) choices=$(_fovea_listed "$program" metrics) ;;
    --list) choices="models metrics options devices $(_fovea_listed "$program" metrics)" ;;
    --backend) choices=$("$program" --help | sed -n '/^ *--backend NAME/{n;s/,//gp;}') ;;
    --bd-curve) choices="pareto hull" ;;
    --align) choices="auto index time content" ;;
    --missing) choices="auto skip hold" ;;
    -p | --pixel_format) choices="420 422 444 400" ;;
    *)
        [[ $word == -* ]] || return 0
        choices=$("$program" --help | grep -ow -- '--[a-z][a-z_-]*' | sort -u)
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _fovea fovea
