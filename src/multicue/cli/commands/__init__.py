"""One module per command, with a function that configures its parser and a function that runs it.

A module may also define `preprocess_arguments`, to rewrite arguments that argparse would misparse as flags.
"""
