"""Turn a Python-Markdown conversion into a Page. Knowledge of the parser and its extensions belongs here.

Start with `recorder.py`, which calls most of the other modules. Python-Markdown records no positions, so source lines
are found in four steps: `origins.py`, `align.py`, `trace.py` and `assembling/place.py`.
"""
