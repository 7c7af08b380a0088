"""Reads the models that Codex offers. `codex exec` itself checks nothing against them."""

from collections.abc import Sequence

import msgspec

from mandatemarshal.base.host_specs import SPECS
from mandatemarshal.hosts import models, readiness


class _Level(msgspec.Struct):
    effort: str


class _Upgrade(msgspec.Struct):
    model: str


class Model(msgspec.Struct):
    slug: str
    """As the provider in use spells it."""
    supported_reasoning_levels: list[_Level]
    visibility: str = "list"
    priority: int = 0
    upgrade: _Upgrade | None = None

    @property
    def efforts(self) -> list[str]:
        return [level.effort for level in self.supported_reasoning_levels]


class Catalogue(msgspec.Struct):
    models: list[Model]

    def find(self, name: str) -> Model | None:
        """The model of this name, in any spelling."""
        same = [model for model in self.models if models.is_same(model.slug, name)]
        return min(same, key=lambda model: model.slug != name, default=None)

    def listed(self) -> list[str]:
        """The models in Codex's own picker. A session starts on the first, unless a setting chooses another."""
        return [model.slug for model in sorted(self.models, key=lambda it: it.priority) if model.visibility == "list"]


def read(program: Sequence[str]) -> Catalogue:
    """The catalogue, which is empty if Codex does not give one that we can read."""
    printed = readiness.ask(SPECS["codex"], [*program, "debug", "models"]).stdout
    try:
        return msgspec.json.decode(printed, type=Catalogue)
    except msgspec.DecodeError:
        return Catalogue([])
