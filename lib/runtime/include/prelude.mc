// Nothing: while, for, += and their kin are part of the language.
