# shellcheck shell=bash
# Bash completion for recoflow. It asks the program, so it knows every command, option and pipeline.

# The names that start the indented or plain lines of a listing.
_recoflow_names() { "$@" 2>/dev/null | sed -nE 's/^ *([a-z][a-z0-9_-]*)(  .*)?$/\1/p'; }

_recoflow_words() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
  if ((COMP_CWORD == 1)); then
    _recoflow_names "$program" --help
  elif [[ $word == -* ]]; then
    "$program" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u
  elif [[ $previous == --* ]]; then
    # Help shows an option's choices as --backend=auto|cpu|cuda.
    "$program" "$command" --help 2>/dev/null | sed -nE "s/.* $previous=([a-z]+(\|[a-z]+)+).*/\1/p" |
      tr '|' '\n'
  elif ((COMP_CWORD == 2)) && [[ $command == modules ]]; then
    _recoflow_names "$program" modules
  elif ((COMP_CWORD == 2)) && "$program" "$command" --help 2>/dev/null | grep -q '^Usage:.* PIPELINE'; then
    _recoflow_names "$program" list
    compgen -f -X '!*.y*ml' -- "$word"
  fi
}

_recoflow() {
  local word
  COMPREPLY=()
  # Not compgen -W, which would expand whatever a file's name holds.
  while IFS= read -r word; do
    [[ $word == "$2"* ]] && COMPREPLY+=("$word")
  done < <(_recoflow_words "$@")
}

# Where nothing matches, bash completes file names.
complete -o default -o filenames -F _recoflow recoflow
