#compdef mc-lower mc-as mc-ar mc-ld mc-readelf mc-run
# Options come from the tool's own --help; anything else is a file.
if [[ $PREFIX == -* ]]; then
	compadd -- $(${~words[1]} --help | grep -oE '(^| )--?[[:alpha:]][[:alnum:]_-]*')
else
	_files
fi
