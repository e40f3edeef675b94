"""Writes down the class of an exception that gets away, unless the hand-in's code raised it."""

# Python 2 loads this too, so it has no annotations.
# mypy: allow-untyped-defs, allow-untyped-calls

import os
import sys


def last_step(trace):
    while trace.tb_next:
        trace = trace.tb_next
    code = trace.tb_frame.f_code
    return code.co_code[trace.tb_lasti], code.co_filename


def note(kind, trace):
    try:
        raise KeyError
    except KeyError:
        raising = last_step(sys.exc_info()[2])[0]
    step, file = last_step(trace)
    is_library = file.startswith(("<frozen", os.path.dirname(os.__file__))) or "-packages/" in file
    if step != raising or is_library:
        with open(NOTES, "a") as notes:
            notes.write(kind.__name__ + "\n")


def in_main(kind, error, trace, show=sys.excepthook):
    show(kind, error, trace)
    # A program may call this hook itself, to show an exception that it caught.
    if trace and getattr(sys, "last_value", None) is error:
        note(kind, trace)


def in_thread(event):
    show_for_thread(event)
    note(event.exc_type, event.exc_traceback)


NOTES = os.environ.get("CMINUS_UNCAUGHT", os.devnull)
sys.excepthook = in_main
# `threading` takes its hook from `_thread` when it is first imported.
for module, hook in ("threading", "excepthook"), ("_thread", "_excepthook"):
    if hasattr(sys.modules.get(module), hook):
        show_for_thread = getattr(sys.modules[module], hook)
        setattr(sys.modules[module], hook, in_thread)
        break
