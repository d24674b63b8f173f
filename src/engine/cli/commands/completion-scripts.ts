/** Each asks `vis --complete`, as the types and the numbers are those of the folder that it is in. */
export const COMPLETION_SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_vis() {
  local word help line="\${COMP_LINE:0:COMP_POINT}" words
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=('')
  local current=\${words[\${#words[@]}-1]}
  COMPREPLY=()
  while IFS=$'\\t' read -r word help; do
    [[ $current == *=* ]] && word=\${word#"\${current%=*}="}
    COMPREPLY+=("$word")
  done < <(vis --complete -- "\${words[@]:1}" 2>/dev/null)
  [[ \${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _vis vis`,
  zsh: `#compdef vis
_vis() {
  local -a found fields
  found=(\${(f)"$(vis --complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  fields=(\${(M)found:#*=:*})
  if (( $#fields )); then _describe vis fields -S ''
  elif (( $#found )); then _describe vis found
  else _files
  fi
}
compdef _vis vis`,
  fish: `function __vis_complete
  set -l current (commandline -ct)
  set -l before (commandline -opc)
  set -e before[1]
  set -l found (vis --complete -- $before "$current" 2>/dev/null)
  string join \\n -- $found
  set -q found[1]; or __fish_complete_path "$current"
end
complete -c vis -f -a '(__vis_complete)'`,
};
