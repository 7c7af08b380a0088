"""The programs that play roles: how each is launched, hooked and installed. Model names live only here.

A host is one folder here and one name in `base/host_specs.py`. `registry.py` says what the folder must hold.
"""
