from tutor.engine.examples import forget_files, load, pick_columns
from tutor.protocol.problem import Source
from tutor.protocol.table_options import TableOptions


def read_columns(file, inputs=(), target="", **options):
    forget_files()
    return load(Source(file, inputs, target, options=TableOptions(**options)))


def numeric_columns(file):
    return pick_columns(Source(file))[0]
