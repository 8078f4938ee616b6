# shellcheck shell=bash
# Completion for beck, and for the kafka-*.sh names that are links to it.
# What to offer is up to `beck __complete`; this file deals with bash's quoting.

# Splits the line into `words`, without quotes, and sets `index` to the one that ends at the cursor
# and `open_quote` to the quote that is open there. COMP_WORDS would break HOST:PORT and KEY=VALUE.
_beck_split_line() {
  local position letter word='' in_word='' quote='' escaped='' is_plain=yes
  for ((position = 0; position <= ${#COMP_LINE}; position++)); do
    if ((position == COMP_POINT)); then
      index=${#words[@]} open_quote=$quote in_word=yes
      [[ -z $escaped ]] || replaced=${replaced%\\}
      before_cursor=$word
    fi
    letter=${COMP_LINE:position:1}
    if [[ -z $letter || (-z $escaped$quote && $letter == [[:space:]]) ]]; then
      if [[ $is_plain && $word =~ ^\$\{?([A-Za-z_][A-Za-z0-9_]*)\}?$ ]]; then
        word=${!BASH_REMATCH[1]-}
      fi
      [[ -z $in_word ]] || words+=("$word")
      word='' in_word='' is_plain=yes
      continue
    fi
    in_word=yes
    if [[ $escaped ]]; then
      [[ -z $quote || $letter == [\$\`\"\\] ]] || word+=\\
      word+=$letter escaped='' is_plain=''
    elif [[ $letter == \\ && $quote != \' ]]; then
      escaped=yes
    elif [[ $letter == "$quote" ]]; then
      quote=''
    elif [[ -z $quote && $letter == [\'\"] ]]; then
      quote=$letter
      [[ $quote == \" ]] || is_plain=''
    else
      word+=$letter
    fi
  done
  words[index]=$before_cursor
}

# Quotes `rest` so that it stays text after `open_quote`.
_beck_quote_rest() {
  local special
  if [[ $open_quote == \' ]]; then
    rest=${rest//\'/"'\\''"}
  elif [[ $open_quote == \" ]]; then
    for special in \\ \$ \` \"; do
      rest=${rest//"$special"/"\\$special"}
    done
    rest=${rest//!/'"\!"'}
  elif [[ $rest ]]; then
    printf -v rest %q "$rest"
  fi
}

_beck() {
  local replaced=$2 words=() index open_quote before_cursor program=beck answer line rest
  _beck_split_line
  [[ ${words[0]##*/} != beck ]] || program=${words[0]/#\~\//$HOME/}
  mapfile -t answer < <("$program" __complete "$index" "${words[@]}" 2>/dev/null </dev/null)

  COMPREPLY=()
  case ${answer[0]-} in
  files) compopt -o default ;;
  directories) compopt -o dirnames ;;
  commands) mapfile -t COMPREPLY < <(compgen -c -- "$before_cursor") ;;
  words)
    for line in "${answer[@]:1}"; do
      line=${line%%$'\t'*}
      rest=${line#"$before_cursor"}
      _beck_quote_rest
      COMPREPLY+=("$replaced$rest")
      [[ $line != *= ]] || compopt -o nospace
    done
    ;;
  esac
}

# A real Kafka's scripts keep whatever completion they have.
_beck_register_links() {
  local beck script name
  beck=$(type -P beck) || return 0
  for script in $("$beck" __scripts 2>/dev/null); do
    for name in "$script" "${script%.sh}"; do
      [[ ! $(type -P "$name") -ef $beck ]] || complete -F _beck "$name"
    done
  done
}

complete -F _beck beck
_beck_register_links
[[ ${BASH_SOURCE[0]##*/} != kafka-* ]] || complete -F _beck "${BASH_SOURCE[0]##*/}"
