"""The few names from `typing` that the hook's modules use, without importing it, which is an eighth of a hook's time.

A type checker sees the real ones. At run time only `NamedTuple` has a job to do.
"""

__all__ = ["TYPE_CHECKING", "Any", "Literal", "NamedTuple", "Self"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import Any, Literal, NamedTuple, Self
else:
    from collections import namedtuple

    Any = Self = object

    class Literal:
        def __class_getitem__(cls, _):
            return str

    class _Named(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = type(name, (), body).__annotations__
            made = namedtuple(name, fields, defaults=[body[field] for field in fields if field in body])
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            return made

    class NamedTuple(metaclass=_Named):
        pass
