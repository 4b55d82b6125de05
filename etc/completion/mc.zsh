#compdef mc-lower mc-as mc-ar mc-ld mc-readelf mc-run
# Options come from the tool's own --help.
_gnu_generic
