# Completion for beck, and for a kafka-*.sh name if this file is loaded through a link of that name.
# What to offer is up to `beck __complete`; this file deals with fish's quoting.

function __beck_complete
    set -l current (commandline --current-token --cut-at-cursor)
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (string unescape -- "$current")
    set -l words
    for word in $before "$typed"
        if set -l variable (string match --regex -- '^\$(\w+)$' $word)
            set -l name $variable[2]
            set word "$$name"
        end
        set -a words $word
    end
    set -l program beck
    if string match --quiet -- '*/beck' $words[1]
        set program (string replace --regex -- '^~/' $HOME/ $words[1])
    end
    command --query $program; or return

    set -l answer (command $program __complete (count $before) $words 2>/dev/null </dev/null)
    switch "$answer[1]"
        case files directories
            set -l lead (string match --regex -- '^--[^=]*=' "$typed")
            set -l path (string replace --regex -- '^--[^=]*=' '' "$typed")
            for found in (__fish_complete_path "$path")
                if test $answer[1] = files; or string match --quiet --regex -- '/(\t|$)' $found
                    printf '%s%s\n' "$lead" $found
                end
            end
        case commands
            __fish_complete_command
        case words
            string join -- \n $answer[2..]
    end
end

for name in beck (status basename | string match --regex --groups-only -- '^(kafka-.*)\.fish$')
    complete --erase --command $name
    complete --command $name --no-files --arguments '(__beck_complete)'
end
